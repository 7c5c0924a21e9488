#pragma once

#include <optional>
#include <string_view>

namespace assay {

// A file that the build made of web/, such as "index.html". Defined by cmake/EmbedPages.cmake.
std::optional<std::string_view> PageFile(std::string_view name);

}  // namespace assay
