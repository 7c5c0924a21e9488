#include "frameworks/script_line.h"

#include <fcntl.h>

#include <boost/json/value_to.hpp>

namespace assay {

Result<ScriptLine> ScriptLine::Open(const Path& folder) {
  ASSAY_TRY(MakeFolder(folder));
  ASSAY_TRY(WriteFile(folder / "reply", ""));
  for (const char* pipe : {"events", "bell"}) ASSAY_TRY(MakeNamedPipe(folder / pipe));
  ScriptLine line;
  line.folder_ = folder;
  line.bell_ = ASSAY_TRY(OpenFile(folder / "bell", O_RDWR));
  return line;
}

Result<> ScriptLine::Reply(std::string_view text) const {
  ASSAY_TRY(WriteFile(folder_ / "reply", text));
  return WriteAll(bell_, "!", folder_ / "bell");
}

std::string EventText(const boost::json::object& event, std::string_view key) {
  const auto* value = event.if_contains(key);
  return value == nullptr ? std::string() : std::string(value->as_string());
}

std::vector<std::string> EventTexts(const boost::json::object& event, std::string_view key) {
  const auto* value = event.if_contains(key);
  if (value == nullptr) return {};
  return boost::json::value_to<std::vector<std::string>>(*value);
}

bool EventFlag(const boost::json::object& event, std::string_view key) {
  const auto* value = event.if_contains(key);
  return value != nullptr && value->as_bool();
}

}  // namespace assay
