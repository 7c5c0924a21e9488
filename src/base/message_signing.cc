#include "base/message_signing.h"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

namespace assay {

std::string HmacSha256(std::string_view key, std::string_view bytes) {
  std::array<unsigned char, 32> code{};
  if (EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(),
                reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), code.data(),
                code.size(), nullptr) == nullptr)
    throw std::runtime_error("OpenSSL refused an HMAC");
  return {code.begin(), code.end()};
}

std::optional<std::string> SignWithRsa(const std::string& private_pem, std::string_view bytes) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> in(
      BIO_new_mem_buf(private_pem.data(), static_cast<int>(private_pem.size())), BIO_free);
  // Given none, OpenSSL would ask for a password at the terminal.
  std::string no_password;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(in.get(), nullptr, nullptr, no_password.data()), EVP_PKEY_free);
  if (!key || EVP_PKEY_get_id(key.get()) != EVP_PKEY_RSA) return std::nullopt;
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  std::vector<unsigned char> signature(EVP_PKEY_get_size(key.get()));
  std::size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), signature.data(), &size,
                     reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()) != 1)
    return std::nullopt;
  return std::string(signature.begin(), signature.end());
}

}  // namespace assay
