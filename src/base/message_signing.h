#pragma once

#include <optional>
#include <string>
#include <string_view>

// Signatures that other services ask for. Each is given as raw bytes.
namespace assay {

std::string HmacSha256(std::string_view key, std::string_view bytes);
// RS256. Nothing, if the key is not a private RSA key in PEM with no password.
std::optional<std::string> SignWithRsa(const std::string& private_pem, std::string_view bytes);

}  // namespace assay
