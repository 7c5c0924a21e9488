#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// Takes time linear in the text, and keeps valid UTF-8 valid. Cheap to copy, and safe to call from
// any thread.
class SecretMask {
 public:
  SecretMask() = default;
  explicit SecretMask(const std::vector<std::string>& secrets);

  // With *** for each secret, its common encodings, and any long piece of one.
  [[nodiscard]] std::string Apply(std::string_view text) const;
  // A place near the end of a text that is still growing, where a cut divides no secret.
  [[nodiscard]] std::size_t SafeCut(std::string_view text) const;
  [[nodiscard]] bool empty() const { return index_ == nullptr; }

 private:
  friend class MaskingStream;
  struct Index;

  // For each byte, whether Apply hides it. Empty when it hides none.
  [[nodiscard]] std::vector<bool> Hidden(std::string_view text) const;

  std::shared_ptr<const Index> index_;
};

// Hides what SecretMask::Apply does, in a file that comes in chunks. Each byte becomes one *, so
// that the offsets in a binary file stay right.
class MaskingStream {
 public:
  explicit MaskingStream(SecretMask mask) : mask_(std::move(mask)) {}

  // Returns what no later chunk can change.
  std::string Add(std::string_view chunk);
  // Returns the rest.
  std::string Finish() { return Release(window_.size()); }
  [[nodiscard]] bool hid_something() const { return hid_something_; }

 private:
  std::string Release(std::size_t end);

  SecretMask mask_;
  std::string window_;
  std::size_t released_ = 0;  // This much of the window is only context.
  bool hid_something_ = false;
};

}  // namespace assay
