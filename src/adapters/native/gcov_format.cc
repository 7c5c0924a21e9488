#include "adapters/native/gcov_format.h"

#include <cstring>
#include <map>

namespace assay {
namespace {

constexpr std::size_t kWord = 4;
constexpr std::size_t kStampAt = 2 * kWord;
constexpr std::uint32_t kFunctionTag = 0x01000000;
// From this version a length counts bytes, not words, and the header has a checksum.
constexpr int kCountsBytes = 12;

std::uint32_t WordAt(std::string_view file, std::size_t at) {
  std::uint32_t word = 0;
  if (at + kWord <= file.size()) std::memcpy(&word, file.data() + at, kWord);
  return word;
}

void PutWord(std::string& file, std::size_t at, std::uint32_t word) {
  if (at + kWord <= file.size()) std::memcpy(file.data() + at, &word, kWord);
}

// The size of what follows the length at `at`. A negative one stands for counts that are all zero.
std::size_t LengthAt(std::string_view file, std::size_t at) {
  const auto length = static_cast<std::int32_t>(WordAt(file, at));
  const std::size_t unit = GccVersionOf(file) >= kCountsBytes ? 1 : kWord;
  return length < 0 ? 0 : static_cast<std::size_t>(length) * unit;
}

std::size_t HeaderSize(std::string_view file) {
  return (GccVersionOf(file) >= kCountsBytes ? 4 : 3) * kWord;
}

// Where each function's identity is, going through the records from `at`.
std::vector<std::size_t> FunctionsFrom(std::string_view file, std::size_t at) {
  std::vector<std::size_t> places;
  while (at + (2 * kWord) <= file.size()) {
    const std::size_t length = LengthAt(file, at + kWord);
    if (WordAt(file, at) == kFunctionTag && length >= 3 * kWord) places.push_back(at + (2 * kWord));
    at += (2 * kWord) + length;
  }
  return places;
}

}  // namespace

int GccVersionOf(std::string_view file) {
  // "B22*" is 12.2, and "408*" is 4.8.
  const std::uint32_t version = WordAt(file, kWord);
  const auto first = static_cast<int>(version >> 24U);
  const auto second = static_cast<int>((version >> 16U) & 0xFFU);
  return first >= 'A' ? ((first - 'A') * 10) + (second - '0') : first - '0';
}

GcovNotes ReadGcovNotes(std::string_view notes) {
  std::size_t at = HeaderSize(notes);
  if (GccVersionOf(notes) >= 9) at += kWord + LengthAt(notes, at);  // The build's folder.
  if (GccVersionOf(notes) >= 8) at += kWord;                        // A flag.
  GcovNotes read{.stamp = WordAt(notes, kStampAt)};
  for (const std::size_t place : FunctionsFrom(notes, at)) {
    read.functions.push_back({.ident = WordAt(notes, place),
                              .line_checksum = WordAt(notes, place + kWord),
                              .graph_checksum = WordAt(notes, place + (2 * kWord))});
  }
  return read;
}

bool IsSameGcovBuild(std::string_view counts, std::string_view others) {
  return WordAt(counts, kStampAt) == WordAt(others, kStampAt);
}

std::string DetachFromBuild(std::string counts, const GcovNotes& notes) {
  std::map<std::uint32_t, std::uint32_t> places;
  for (std::uint32_t place = 0; const GcovNotes::Function& function : notes.functions) {
    places.emplace(function.ident, place++);
  }
  for (const std::size_t at : FunctionsFrom(counts, HeaderSize(counts))) {
    const auto place = places.find(WordAt(counts, at));
    PutWord(counts, at, place == places.end() ? UINT32_MAX : place->second);
  }
  return counts;
}

Result<std::string> AttachToBuild(std::string counts, const GcovNotes& notes) {
  PutWord(counts, kStampAt, notes.stamp);
  for (const std::size_t at : FunctionsFrom(counts, HeaderSize(counts))) {
    const std::uint32_t place = WordAt(counts, at);
    if (place >= notes.functions.size() ||
        notes.functions[place].graph_checksum != WordAt(counts, at + (2 * kWord)))
      return Invalid("the shards built different code");
    PutWord(counts, at, notes.functions[place].ident);
    PutWord(counts, at + kWord, notes.functions[place].line_checksum);
  }
  return counts;
}

}  // namespace assay
