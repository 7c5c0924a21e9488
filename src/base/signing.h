#pragma once

#include <string>
#include <vector>

#include "base/result.h"

// Ed25519. Keys are PEM, as OpenSSL writes them.

namespace assay {

std::string NewSigningKey();
Result<std::string> PublicKeyOf(const std::string& private_pem);
// Each key in the text, written afresh.
Result<std::vector<std::string>> PublicKeysIn(const std::string& text);
// The SHA-256 of its DER form.
std::string KeyId(const std::string& public_pem);

Result<std::string> Sign(const std::string& private_pem, std::string_view bytes);
bool IsSignedBy(const std::string& public_pem, std::string_view bytes, std::string_view signature);

}  // namespace assay
