#include "base/crypto.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

namespace assay {
namespace {

using Bytes = std::vector<unsigned char>;
using Cipher = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

constexpr int kNonceBytes = 12;
constexpr int kTagBytes = 16;

// With valid arguments these calls fail only when OpenSSL itself is broken.
void Must(int outcome) {
  if (outcome != 1) throw std::runtime_error("OpenSSL refused a digest or a cipher");
}

// Turns `text` into its ciphertext or back, in place.
Cipher Transform(bool seal, std::string_view key, std::string_view label, const Bytes& nonce,
                 Bytes& text) {
  std::array<unsigned char, 32> digest{};
  Must(EVP_Digest(key.data(), key.size(), digest.data(), nullptr, EVP_sha256(), nullptr));
  Cipher cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Must(EVP_CipherInit(cipher.get(), EVP_aes_256_gcm(), digest.data(), nonce.data(), seal ? 1 : 0));
  const Bytes bound(label.begin(), label.end());
  int size = 0;
  Must(
      EVP_CipherUpdate(cipher.get(), nullptr, &size, bound.data(), static_cast<int>(bound.size())));
  if (!text.empty()) {
    Must(EVP_CipherUpdate(cipher.get(), text.data(), &size, text.data(),
                          static_cast<int>(text.size())));
  }
  return cipher;
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  Must(EVP_DigestInit(context_.get(), EVP_sha256()));
}

void Sha256::Add(std::string_view bytes) {
  Must(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string Sha256::Finish() {
  std::array<unsigned char, 32> digest{};
  Must(EVP_DigestFinal(context_.get(), digest.data(), nullptr));
  std::string hex;
  for (const unsigned char byte : digest) hex += Format("{:02x}", byte);
  return hex;
}

std::string Sha256::Of(std::string_view bytes) {
  Sha256 hash;
  hash.Add(bytes);
  return hash.Finish();
}

Result<std::string> Sha256::OfFile(const Path& path) {
  Sha256 hash;
  ASSAY_TRY(ReadChunks(path, [&](std::string_view chunk) {
    hash.Add(chunk);
    return Result<>();
  }));
  return hash.Finish();
}

std::optional<std::string> FromBase64(std::string_view text) {
  std::vector<unsigned char> letters(text.begin(), text.end());
  std::erase_if(letters, [](unsigned char letter) { return letter <= ' '; });
  std::vector<unsigned char> bytes(letters.size() + 1);
  const int size = EVP_DecodeBlock(bytes.data(), letters.data(), static_cast<int>(letters.size()));
  const auto padding = std::ranges::count(letters, '=');
  if (size < padding) return std::nullopt;
  return std::string(bytes.begin(), bytes.begin() + size - padding);
}

std::string ToBase64(std::string_view bytes) {
  const std::vector<unsigned char> plain(bytes.begin(), bytes.end());
  std::vector<unsigned char> letters((2 * plain.size()) + 4);
  return {letters.begin(), letters.begin() + EVP_EncodeBlock(letters.data(), plain.data(),
                                                             static_cast<int>(plain.size()))};
}

// The nonce, the tag, then the ciphertext.
std::string Seal(std::string_view key, std::string_view label, std::string_view plain) {
  Bytes nonce(kNonceBytes);
  Bytes tag(kTagBytes);
  Bytes text(plain.begin(), plain.end());
  Must(RAND_bytes(nonce.data(), kNonceBytes));
  const Cipher cipher = Transform(true, key, label, nonce, text);
  int size = 0;
  Must(EVP_CipherFinal(cipher.get(), nullptr, &size));
  Must(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag.data()));
  std::string sealed;
  for (const Bytes* part : {&nonce, &tag, &text}) sealed.append(part->begin(), part->end());
  return sealed;
}

Result<std::string> Unseal(std::string_view key, std::string_view label, std::string_view sealed) {
  if (sealed.size() < kNonceBytes + kTagBytes) return Invalid("it is damaged");
  const Bytes nonce(sealed.begin(), sealed.begin() + kNonceBytes);
  Bytes tag(sealed.begin() + kNonceBytes, sealed.begin() + kNonceBytes + kTagBytes);
  Bytes text(sealed.begin() + kNonceBytes + kTagBytes, sealed.end());
  const Cipher cipher = Transform(false, key, label, nonce, text);
  Must(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()));
  int size = 0;
  if (EVP_CipherFinal(cipher.get(), nullptr, &size) != 1) {
    return Invalid("it was encrypted with another key, or is damaged");
  }
  return std::string(text.begin(), text.end());
}

}  // namespace assay
