#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"

namespace assay {

// Splits at blanks as Go does for GOFLAGS and -exec: a word may be quoted, but only as a whole.
std::vector<std::string> SplitGoWords(std::string_view text);
// Reads a duration such as "1h30m" or "1.5s".
std::optional<Duration> ParseGoDuration(std::string_view text);

// A command line of the go program. Its flags are read as `go test` reads them.
class GoCommand {
 public:
  // `goflags` is the value of GOFLAGS that is in force.
  GoCommand(std::vector<std::string> argv, std::string goflags);

  [[nodiscard]] const std::vector<std::string>& argv() const { return argv_; }
  [[nodiscard]] const std::string& goflags() const { return goflags_; }
  [[nodiscard]] const std::string& verb() const { return verb_; }
  [[nodiscard]] const std::vector<std::string>& packages() const { return packages_; }
  // Whether it is a `go test` that runs tests, and does not only build or list them.
  [[nodiscard]] bool RunsTests() const;

  // The last value of a flag on the command line, or else in GOFLAGS.
  [[nodiscard]] std::optional<std::string> Value(std::string_view name) const;
  [[nodiscard]] bool IsOn(std::string_view name) const;

  // The command line with these values in place of the user's.
  [[nodiscard]] std::vector<std::string> With(
      const std::map<std::string, std::string, std::less<>>& values) const;
  // The words after `go test` that run one package with this -run and with no cached result.
  [[nodiscard]] std::vector<std::string> Narrowed(const std::string& package,
                                                  const std::string& run, int seed) const;

 private:
  struct Flag {
    std::string name;  // Without dashes and "test.".
    std::string value;
    std::size_t begin = 0;  // Its place in the words.
    std::size_t end = 0;
    bool known = true;  // Go gives any other to the test program.
  };

  static Flag ReadFlag(std::span<const std::string> words, std::size_t at);
  void ReadArguments();

  std::vector<std::string> argv_;
  std::string goflags_;
  std::string verb_;
  std::size_t flags_begin_ = 0;  // After the verb, and after -C, which must come first.
  std::size_t flags_end_ = 0;    // The rest goes to the test program as it is.
  std::vector<Flag> flags_;
  std::vector<std::string> packages_;
};

}  // namespace assay
