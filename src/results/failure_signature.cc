#include "results/failure_signature.h"

#include <re2/re2.h>

#include "base/crypto.h"
#include "base/format.h"
#include "base/text.h"

namespace assay {
namespace {

// What is cut off still counts.
std::string Short(const std::string& text) {
  constexpr std::size_t kShownBytes = 500;
  return text.size() <= kShownBytes
             ? text
             : Format("{} [{}]", Clip(text, kShownBytes), Sha256::Of(text).substr(0, 32));
}

std::string KindOf(const Observation& failure) {
  static const RE2 kEnding(
      R"(^the (?:process|command) (?:was killed by (SIG\w+|signal \d+)|exited with (code \d+)))");
  static const RE2 kException(R"(^(?:in \w+: )?([\w.$]*[A-Z][\w$]*)(?::|$))");
  static const RE2 kAssertion(R"(^(?:in \w+: )?assert\b)");
  const std::string first(FirstLine(failure.message));
  std::string kind;
  std::string code;
  if (!failure.kind.empty()) return failure.kind;
  if (RE2::PartialMatch(first, kEnding, &kind, &code)) return kind + code;
  if (first.starts_with("timed out")) return "timeout";
  if (RE2::PartialMatch(first, kAssertion)) return "AssertionError";
  if (RE2::PartialMatch(first, kException, &kind) ||
      RE2::PartialMatch(std::string(FirstLine(failure.output)), kException, &kind))
    return kind;
  return "failure";
}

// Where an adapter has no more than text, a file and a line stand for the statement.
std::string StatementOf(const Observation& failure) {
  if (!failure.statement.empty()) return failure.statement;
  static const RE2 kPlace(R"re(([\w.-]+\.\w+)(?::(\d+)|", line (\d+)|\((\d+)\):))re");
  static const RE2 kOwnFrame(R"(^\s*(?:at |File "|#\d+ )|^\s*\S+:\d+(?::\d+)?: )");
  static const RE2 kLibrary(
      R"(org\.junit|org\.opentest4j|org\.assertj|org\.testng|java\.base|jdk\.internal|node_modules|node:|site-packages|dist-packages|/lib/python)");
  constexpr std::size_t kMostPlaces = 8;
  std::vector<std::string> places;
  for (const std::string_view view : Split(failure.output, '\n')) {
    const std::string line(view);
    std::array<std::string, 4> parts;
    if (places.size() == kMostPlaces || !RE2::PartialMatch(line, kOwnFrame) ||
        RE2::PartialMatch(line, kLibrary) ||
        !RE2::PartialMatch(line, kPlace, parts.data(), &parts[1], &parts[2], &parts[3])) {
      continue;
    }
    const std::string place = Format("{}:{}{}{}", parts[0], parts[1], parts[2], parts[3]);
    if (std::ranges::count(places, place) == 0) places.push_back(place);
  }
  return Join(places, ", ");
}

}  // namespace

std::string MaskNumbers(std::string text) {
  static const RE2 kVarying(
      R"((?i)\b0x[0-9a-f]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{8,}\b|\d+(?:\.\d+)?)");
  RE2::GlobalReplace(&text, kVarying, "#");
  return text;
}

Signature SignatureOf(const Observation& failure) {
  const std::string kind = KindOf(failure);
  std::string message(Trim(failure.message));
  // An exit code says nothing of what went wrong, and some reports say no more than "Failed".
  static const RE2 kEmptyWords(R"((?i)(test )?(failed|failure|error)?\.?)");
  if (kind.starts_with("code ") || RE2::FullMatch(message, kEmptyWords))
    message += Format("\n{}", LastLines(Trim(failure.output), 3));
  // A hang is caught wherever it happens to be.
  const std::string statement = kind == "timeout" ? "" : StatementOf(failure);
  return {.kind = Short(kind),
          .statement = Short(statement),
          .message = Short(MaskNumbers(std::string(Trim(message))))};
}

}  // namespace assay
