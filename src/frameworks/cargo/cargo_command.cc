#include "frameworks/cargo/cargo_command.h"

#include <re2/re2.h>

#include <vector>

#include "base/text.h"

namespace assay {

std::optional<CargoCall> FindCargoCall(const Command& command) {
  static const RE2 kCargo("(?:.*/)?cargo(?:-nextest)?");
  static const RE2 kWithValue("--color|--config|-Z|-C");
  const std::vector<std::string> words = command.RoughWords();
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (!RE2::FullMatch(words[index], kCargo)) continue;
    std::size_t verb = index + 1;
    while (verb < words.size() && (words[verb].starts_with('-') || words[verb].starts_with('+')))
      verb += RE2::FullMatch(words[verb], kWithValue) ? 2 : 1;
    if (verb >= words.size()) break;
    if (words[verb] == "test" || words[verb] == "t") return CargoCall{.word = index};
    if (words[verb] == "nextest" && verb + 1 < words.size() &&
        (words[verb + 1] == "run" || words[verb + 1] == "r")) {
      return CargoCall{.word = index, .nextest = true};
    }
  }
  return std::nullopt;
}

std::string NarrowCargoTest(const Command& command, const std::string& selection,
                            const std::string& for_harness) {
  static const RE2 kCall(
      R"(^((?:[^'"(]|'[^']*'|"[^"]*")*?cargo(?: +[-+]\S+)* +t(?:est)?)((?: [^;&|\n]*)?)(?:$|[;&|\n]))");
  static const RE2 kBuildOption(
      R"( (--(?:release|all-features|no-default-features|locked|offline|frozen)\b|-r\b|)"
      R"((?:--(?:features|profile|target|target-dir|manifest-path|config)[ =]|-F ?))"
      R"((?:'[^']*'|"[^"]*"|[^\s'"])+))");
  std::string line = "cargo test";
  std::string options;
  RE2::PartialMatch(command.Text(), kCall, &line, &options);
  options = options.substr(0, options.find(" -- "));
  re2::StringPiece rest(options);
  for (std::string option; RE2::FindAndConsume(&rest, kBuildOption, &option);) line += " " + option;
  return Format("{} {} -- {}", line, selection, for_harness);
}

}  // namespace assay
