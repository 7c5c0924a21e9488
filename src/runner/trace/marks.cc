#include "runner/trace/marks.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"

namespace assay::trace {
namespace {

using reuse::EventKind;
using reuse::InputKind;

constexpr std::string_view kMarkPrefix = "/.assay-trace";

// What follows a mark's word.
enum class Operand : std::uint8_t { kNothing, kText, kInput, kPath, kNumber, kUnit };

struct MarkSyntax {
  std::string_view word;
  Operand operand = Operand::kNothing;
  EventKind event = EventKind::kInput;
  InputKind input = InputKind::kContent;
};

// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kMarks = std::to_array<MarkSyntax>({
    {"symbol", Operand::kText, EventKind::kInput, InputKind::kSymbol},
    {"never", Operand::kText, EventKind::kInput, InputKind::kNever},
    {"read", Operand::kInput, EventKind::kDeclared},
    {"probe", Operand::kInput, EventKind::kDeclared, InputKind::kPresence},
    {"source", Operand::kInput, EventKind::kSource},
    {"waive", Operand::kPath, EventKind::kWaive},
    {"overlook", Operand::kPath, EventKind::kOverlook},
    {"unit", Operand::kUnit, EventKind::kUnit},
    {"shared", Operand::kNothing, EventKind::kShared},
    {"ignore", Operand::kNothing, EventKind::kIgnore},
    {"heed", Operand::kNothing, EventKind::kHeed},
    {"keep", Operand::kNothing, EventKind::kKeep},
    {"unkeep", Operand::kNothing, EventKind::kUnkeep},
    {"together", Operand::kNothing, EventKind::kTogether},
    {"record", Operand::kNumber, EventKind::kRecord},
    {"recorded", Operand::kNumber, EventKind::kRecorded},
    {"recall", Operand::kNumber, EventKind::kRecall},
});
// NOLINTEND(modernize-use-designated-initializers)

// Returns false if the operand is not what the mark takes.
bool LogMark(const MarkSyntax& mark, std::string_view operand, const Caller& caller,
             TraceLog& log) {
  const std::size_t blank = std::min(operand.find(' '), operand.size());
  switch (mark.operand) {
    case Operand::kNothing:
      log.Add(caller, mark.event);
      return true;
    case Operand::kText:
      log.AddInput(caller, mark.input, ToValidUtf8(operand));
      return true;
    case Operand::kInput:
      if (operand.starts_with('/')) log.Read(caller, operand, mark.input, mark.event);
      return operand.starts_with('/');
    case Operand::kPath:
      if (operand.starts_with('/')) log.Waive(caller, operand, mark.event);
      return operand.starts_with('/');
    case Operand::kNumber: {
      const std::optional<std::int64_t> number = ParseInteger(operand);
      if (number) log.Add(caller, mark.event, static_cast<Id>(*number));
      return number.has_value();
    }
    case Operand::kUnit: {
      const std::optional<std::int64_t> list = ParseInteger(operand.substr(0, blank));
      const std::optional<std::int64_t> position = ParseInteger(Trim(operand.substr(blank)));
      if (!list || !position) return false;
      std::vector<reuse::UnitMark>& marks = log.trace().marks;
      marks.push_back(
          {.list = static_cast<int>(*list), .position = static_cast<UnitIndex>(*position)});
      log.Add(caller, mark.event, marks.size() - 1);
      return true;
    }
  }
  return false;
}

}  // namespace

bool HoldsMarks(std::string_view path) { return path.starts_with(kMarkPrefix); }

void TakeMarks(std::string_view path, Caller caller, int& mutes, TraceLog& log) {
  caller.muted = false;
  for (const std::string_view line : Split(path.substr(kMarkPrefix.size()), '\n')) {
    const std::string_view word = line.substr(0, line.find(' '));
    const std::string_view operand = line.substr(std::min(word.size() + 1, line.size()));
    const auto* mark = std::ranges::find(kMarks, word, &MarkSyntax::word);
    if (word == "mute" || word == "unmute") {
      mutes = std::max(mutes + (word == "mute" ? 1 : -1), 0);
    } else if (!line.empty() && (mark == kMarks.end() || !LogMark(*mark, operand, caller, log))) {
      log.AddInput(caller, InputKind::kNever,
                   "has an adapter that sends the unknown mark " + Clip(line, 100));
    }
  }
}

}  // namespace assay::trace
