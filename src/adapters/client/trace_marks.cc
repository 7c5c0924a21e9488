#include "adapters/client/trace_marks.h"

#include <unistd.h>

#include "base/crypto.h"
#include "base/text.h"

namespace assay::client {

std::string MarkPath(std::string_view marks) { return Format("/.assay-trace\n{}", marks); }

void Mark(const Start& start, std::string_view marks) {
  if (start.reuse) static_cast<void>(access(MarkPath(marks).c_str(), F_OK));
}

void MarkUnrun(const Start& start, const Listing& listing, Position unit) {
  Mark(start, Format("unit {} {}\nshared", listing.number, unit));
}

std::string PortableDigest(std::string text, const Start& start) {
  constexpr std::string_view kPlace = "{folder}";
  const std::string& folder = start.folder.native();
  for (std::size_t at = 0; (at = text.find(folder, at)) != std::string::npos; at += kPlace.size())
    text.replace(at, folder.size(), kPlace);
  return Sha256::Of(text);
}

std::string VariablesChanged(const Environment& original, const Environment& changed) {
  std::string lines;
  for (const auto& [name, value] : changed) {
    const auto earlier = original.find(name);
    if (earlier == original.end() || earlier->second != value)
      lines += Format("{}={}\n", name, ShellQuote(value));
  }
  for (const auto& [name, value] : original) {
    if (!changed.contains(name)) lines += Format("unset {}\n", name);
  }
  return lines;
}

}  // namespace assay::client
