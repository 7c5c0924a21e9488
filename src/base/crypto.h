#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/result.h"

struct evp_md_ctx_st;

namespace assay {

// Digests are given as 64 lower-case hex digits.
class Sha256 {
 public:
  Sha256();
  void Add(std::string_view bytes);
  std::string Finish();

  static std::string Of(std::string_view bytes);
  static Result<std::string> OfFile(const Path& path);

 private:
  std::shared_ptr<evp_md_ctx_st> context_;
};

// It may be broken into lines.
std::optional<std::string> FromBase64(std::string_view text);
std::string ToBase64(std::string_view bytes);

// AES-256-GCM, under the digest of `key`. What is sealed opens only with the same `label`, so it
// cannot be moved to another owner.
std::string Seal(std::string_view key, std::string_view label, std::string_view plain);
Result<std::string> Unseal(std::string_view key, std::string_view label, std::string_view sealed);

}  // namespace assay
