#include "api/route.h"

#include "api/call.h"
#include "api/common_fields.h"
#include "base/text.h"
#include "schema/json.h"
#include "schema/yaml_reading.h"

namespace assay {

schema::Table NoInput::Fields() { return {"", {}}; }

schema::Codec<std::int64_t> CursorText() {
  const auto parse = [](std::string_view text) -> Result<std::int64_t> {
    return ParseInteger(text).value_or(0);
  };
  const auto write = [](const std::int64_t& cursor) {
    return cursor == 0 ? boost::json::value() : boost::json::value(std::to_string(cursor));
  };
  return schema::Parsed(+parse, write, R"({"type": "string", "pattern": "^[0-9]{1,18}$"})");
}

schema::Codec<std::string> UnparsedCursor() { return schema::Text({.pattern = "^[0-9]{1,18}$"}); }

bool IsInPath(const RouteSpec& spec, const schema::Field& field) {
  return spec.path.contains(Format("{{{}}}", field.name));
}

schema::Place PlaceOf(const RouteSpec& spec, const schema::Field& field) {
  if (field.place != schema::Place::kDefault || IsInPath(spec, field)) return field.place;
  const bool has_json_body =
      (spec.method == "POST" || spec.method == "PUT") && !spec.options.takes_file;
  return has_json_body ? schema::Place::kDefault : schema::Place::kQuery;
}

Result<> ParseInput(const schema::Table& table, const boost::json::value& fields, void* input) {
  return table.Parse({.line = 0, .value = YamlFromJson(fields)}, input);
}

Result<> ParseInput(const schema::Table& table, const Call& call, void* input) {
  return ParseInput(table, call.input, input);
}

Reply ReplyTo(const Call& call, const RouteSpec& spec, const schema::Type& type,
              const void* answer) {
  boost::json::value written;
  type.Write(answer, spec.options.stored_form ? schema::Form::kStored : schema::Form::kPublic,
             written);
  Reply reply = JsonReply(written, call.status);
  reply.headers.insert(reply.headers.end(), call.headers.begin(), call.headers.end());
  return reply;
}

}  // namespace assay
