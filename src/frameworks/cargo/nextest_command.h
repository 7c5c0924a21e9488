#pragma once

#include <span>
#include <string>
#include <vector>

namespace assay {

// The words of a `cargo nextest run`, sorted by where they may be given again.
class NextestCommand {
 public:
  explicit NextestCommand(std::span<const std::string> argv);

  // Each is without the program.
  [[nodiscard]] std::vector<std::string> List() const;
  // `ours` replaces the user's filtersets, partition, and settings for output and stopping.
  [[nodiscard]] std::vector<std::string> Run(const std::vector<std::string>& ours) const;

  // From --fail-fast or --max-fail. Zero for neither.
  [[nodiscard]] int stop_after_failures() const { return stop_after_failures_; }
  // An option with which it would not run each test once. Empty for none.
  [[nodiscard]] const std::string& unsupported() const { return unsupported_; }

 private:
  void NoteStopping(const std::string& name, const std::string& value);

  std::vector<std::string> launcher_;  // Up to `nextest`.
  std::vector<std::string> for_list_;
  std::vector<std::string> for_run_;
  std::vector<std::string> after_dashes_;
  int stop_after_failures_ = 0;
  std::string unsupported_;
};

// A filterset for exactly one test.
std::string NextestFilter(std::string_view binary_id, std::string_view test);

}  // namespace assay
