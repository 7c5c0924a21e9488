#pragma once

#include "base/process.h"

namespace assay {

// Runs git in one folder.
class Git {
 public:
  explicit Git(Path folder, Environment environment = CurrentEnvironment())
      : folder_(std::move(folder)), environment_(std::move(environment)) {}

  // What it prints. The error is what git said, or else `if_silent`.
  [[nodiscard]] Result<std::string> Ask(std::vector<std::string> words,
                                        std::string_view if_silent = "git failed") const;
  // The same, trimmed. Empty when it fails, as it does outside a repository.
  [[nodiscard]] std::string AnswerOrNothing(std::vector<std::string> words) const;

 private:
  Path folder_;
  Environment environment_;
};

inline constexpr std::string_view kHowToFetchHistory =
    "`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab";

}  // namespace assay
