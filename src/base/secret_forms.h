#pragma once

#include <set>
#include <string>
#include <string_view>

namespace assay {

// The ways in which programs write a secret: as it is, line by line, in base64, in a URL, in a JSON
// or Python string, and quoted for a shell. None is empty.
std::set<std::string> FormsOfSecret(std::string_view secret);

}  // namespace assay
