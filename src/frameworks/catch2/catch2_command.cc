#include "frameworks/catch2/catch2_command.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "base/text.h"
#include "base/words.h"

namespace assay {
namespace {

struct CommandWord {
  std::string typed;  // With the blanks before it.
  std::string plain;
  bool is_operator = false;
};

std::vector<CommandWord> CutIntoWords(const Command& command) {
  static const RE2 kWord(
      R"re((?s)((?:[ \t]|\\\n)*(?:(\d*[<>]+&?|[;&|()\n]+)|)re"
      R"re(((?:\$\([^)]*\)|`[^`]*`|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ \t\n<>;&|()])+))))re");
  std::vector<CommandWord> words;
  words.reserve(command.words.size());
  for (const std::string& word : command.words) words.push_back({.typed = word, .plain = word});
  re2::StringPiece rest = command.shell;
  std::string sign;
  for (CommandWord word; RE2::Consume(&rest, kWord, &word.typed, &sign, &word.plain);) {
    std::erase_if(word.plain, [](char letter) { return letter == '\'' || letter == '"'; });
    word.is_operator = !sign.empty();
    words.push_back(word);
  }
  return words;
}

Command WithoutWords(const Command& command, const std::vector<CommandWord>& words,
                     const std::set<std::size_t>& dropped) {
  if (dropped.empty()) return command;
  Command kept;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (dropped.contains(index)) continue;
    if (command.shell.empty()) {
      kept.words.push_back(words[index].typed);
    } else {
      kept.shell += words[index].typed;
    }
  }
  return kept;
}

// Any other option, the program's own included, is taken to have a value.
bool IsCatch2Flag(std::string_view name) {
  static const RE2 kShortFlags("-[sbeia#]+");
  return RE2::FullMatch(std::string(name), kShortFlags) ||
         IsAmong(name, {"--success", "--break", "--nothrow", "--invisibles", "--abort",
                        "--filenames-as-tags", "--skip-benchmarks", "--benchmark-no-analysis",
                        "--allow-running-no-tests"});
}

struct Catch2Argument {
  std::string option;  // Empty for a choice of tests.
  std::string value;
  std::size_t words = 1;
};

Catch2Argument ArgumentAt(const std::vector<CommandWord>& words, std::size_t index) {
  const std::string& word = words[index].plain;
  if (!word.starts_with('-')) return {.value = word};
  if (const std::size_t cut = word.find_first_of("=:"); cut != std::string::npos)
    return {.option = word.substr(0, cut), .value = word.substr(cut + 1)};
  if (IsCatch2Flag(word) || index + 1 == words.size() || words[index + 1].is_operator ||
      words[index + 1].plain.starts_with('-'))
    return {.option = word};
  return {.option = word, .value = words[index + 1].plain, .words = 2};
}

}  // namespace

std::vector<std::string> PlainWordsOf(const Command& command) {
  std::vector<std::string> plain;
  for (CommandWord& word : CutIntoWords(command)) plain.push_back(std::move(word.plain));
  return plain;
}

Catch2Command ReadCatch2Command(const Command& command, std::optional<std::size_t> program) {
  const std::vector<CommandWord> words = CutIntoWords(command);
  Catch2Command read;
  std::set<std::size_t> ours;
  std::set<std::size_t> choices;
  for (std::size_t at = program.value_or(words.size()) + 1;
       at < words.size() && !words[at].is_operator;) {
    const auto [option, value, count] = ArgumentAt(words, at);
    const std::array<std::size_t, 2> places = {at, at + count - 1};
    at += count;
    if (option == "--order") read.order = value;
    if (IsAmong(option, {"-a", "--abort", "-x", "--abortx"}))
      read.abort_after = static_cast<int>(ParseInteger(value).value_or(1));
    if (IsAmong(option, {"-r", "--reporter", "-o", "--out", "-v", "--verbosity", "-d",
                         "--durations", "-a", "--abort", "-x", "--abortx", "--order"}))
      ours.insert(places.begin(), places.end());
    // A variable may hold options.
    if (IsAmong(option, {"-f", "--input-file"}) || (option.empty() && !value.starts_with('$')))
      choices.insert(places.begin(), places.end());
  }
  choices.insert(ours.begin(), ours.end());
  read.listing = WithoutWords(command, words, ours);
  read.running = WithoutWords(command, words, choices);
  return read;
}

}  // namespace assay
