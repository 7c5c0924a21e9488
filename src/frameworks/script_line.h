#pragma once

#include <boost/json/object.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace assay {

// The line to a script inside a framework's process. The script writes events to the named pipe
// `events`. A reply can be larger than a pipe holds, so it goes in the file `reply`, and a byte on
// the pipe `bell` says that it is there.
class ScriptLine {
 public:
  // Makes all three in `folder`.
  static Result<ScriptLine> Open(const Path& folder);

  [[nodiscard]] Path events() const { return folder_ / "events"; }
  [[nodiscard]] Result<> Reply(std::string_view text) const;

 private:
  Path folder_;
  Descriptor bell_;
};

// Fields of an event. An absent one is empty; one of another type throws.
std::string EventText(const boost::json::object& event, std::string_view key);
std::vector<std::string> EventTexts(const boost::json::object& event, std::string_view key);
bool EventFlag(const boost::json::object& event, std::string_view key);

}  // namespace assay
