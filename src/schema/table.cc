#include "schema/table.h"

#include <algorithm>
#include <stdexcept>

#include "schema/json.h"
#include "schema/yaml_reading.h"

namespace assay::schema {
namespace {

namespace json = boost::json;

const void* MemberOf(const void* owner, const Field& field) {
  return static_cast<const char*>(owner) + field.offset;
}

void* MemberOf(void* owner, const Field& field) { return static_cast<char*>(owner) + field.offset; }

json::value PublicValue(const Field& field, const void* owner) {
  json::value value;
  field.type->Write(MemberOf(owner, field), Form::kPublic, value);
  return value;
}

bool IsEmpty(const json::value& value) {
  return value.is_null() || value == false || value == 0 || value == "" || value == json::array() ||
         value == json::object();
}

bool IsLeftOut(const Field& field, const json::value& written) {
  if (field.always_written) return false;
  if (!field.computed) return written == PublicValue(field, field.owner);
  return field.zero_is_a_value ? written.is_null() : IsEmpty(written);
}

class ComputedType final : public Type {
 public:
  ComputedType(untyped::Getter get, TypePointer type)
      : get_(std::move(get)), type_(std::move(type)) {}

  void Write(const void* owner, Form form, json::value& out) const override {
    get_(owner, [&](const void* value) { type_->Write(value, form, out); });
  }
  void Read(const json::value& /*in*/, Form /*form*/, void* /*owner*/) const override {}
  Result<> Parse(const yaml::Entry& /*in*/, void* /*owner*/) const override { return {}; }
  json::object Describe(Definitions& definitions) const override {
    return type_->Describe(definitions);
  }

 private:
  untyped::Getter get_;
  TypePointer type_;
};

}  // namespace

Field untyped::MakeField(std::string_view name, const void* owner, const void* fresh,
                         TypePointer type) {
  if (!type) throw std::logic_error(Format("the field '{}' needs a codec", name));
  return {.name = name,
          .stored_name = name,
          .type = std::move(type),
          .owner = owner,
          .offset = static_cast<const char*>(fresh) - static_cast<const char*>(owner)};
}

Field untyped::MakeComputed(std::string_view name, Getter get, TypePointer type, bool is_optional) {
  return {.name = name,
          .type = std::make_shared<ComputedType>(std::move(get), std::move(type)),
          .always_written = true,
          .nullable = is_optional,
          .computed = true,
          .zero_is_a_value = is_optional};
}

json::value DefaultOf(const Field& field) {
  json::value usual = PublicValue(field, field.owner);
  if (IsEmpty(usual)) return nullptr;
  return usual;
}

Field Field::Doc(std::string_view text) && {
  doc = text;
  return std::move(*this);
}

Field Field::StoredAs(std::string_view key) && {
  stored_name = key;
  return std::move(*this);
}

Field Field::AlwaysWritten() && {
  always_written = true;
  return std::move(*this);
}

Field Field::OmittedIfEmpty() && {
  always_written = nullable = false;
  return std::move(*this);
}

Field Field::In(Place where) && {
  place = where;
  return std::move(*this);
}

Field Field::WithFlag(std::string_view value) && {
  has_flag = true;
  flag_value = value;
  return std::move(*this);
}

Field Group(std::string_view name, Table members) {
  const void* owner = members.fields().front().owner;
  return {.name = name, .type = std::make_shared<Table>(std::move(members)), .owner = owner};
}

Table::Table(std::string_view name, std::vector<Field> fields) : name_(name) {
  const void* owner = nullptr;
  for (Field& field : fields) {
    if (owner == nullptr) owner = field.owner;
    if (field.owner != nullptr && field.owner != owner)
      throw std::logic_error(
          Format("'{}' is a member of another struct; see Inherited", field.name));
    if (!field.stored_name.empty()) stored_.push_back(field);
    if (field.flattened) {
      Flatten(field);
    } else if (!field.name.empty()) {
      public_.push_back(std::move(field));
    }
  }
}

void Table::Flatten(const Field& member) {
  const auto& table = dynamic_cast<const Table&>(*member.type);
  const auto add = [&](const std::vector<Field>& fields, std::vector<Field>& own) {
    for (Field field : fields) {
      field.owner = member.owner;
      field.offset += member.offset;
      own.push_back(std::move(field));
    }
  };
  add(table.public_, public_);
  if (member.inherited) add(table.stored_, stored_);
  for (const auto& check : table.checks_) {
    checks_.emplace_back([check, member](void* value, const yaml::Entry& in) {
      return check(MemberOf(value, member), in);
    });
  }
}

Table Table::Doc(std::string_view text) && {
  doc_ = text;
  return std::move(*this);
}

Table Table::OrSwitch() && {
  is_switch_ = true;
  return std::move(*this);
}

Table Table::Example(std::string_view text) && {
  example_ = text;
  return std::move(*this);
}

Table Table::AsInSuiteFiles() && {
  as_in_suite_files_ = true;
  return std::move(*this);
}

void Table::Write(const void* value, Form form, json::value& out) const {
  json::object& object = out.emplace_object();
  if (form == Form::kStored) {
    for (const Field& field : stored_) {
      if (!field.type->IsOmitted(MemberOf(value, field), MemberOf(field.owner, field)))
        field.type->Write(MemberOf(value, field), form, object[field.stored_name]);
    }
    return;
  }
  for (const Field& field : public_) {
    json::value written = PublicValue(field, value);
    if (!IsLeftOut(field, written)) object[field.name] = std::move(written);
  }
}

void Table::Read(const json::value& in, Form form, void* value) const {
  const json::object& object = in.as_object();
  const bool is_stored = form == Form::kStored;
  for (const Field& field : is_stored ? stored_ : public_) {
    const json::value* member = object.if_contains(is_stored ? field.stored_name : field.name);
    if (member == nullptr && field.required && !is_stored)
      throw std::invalid_argument(Format("the key '{}' is missing", field.name));
    if (member != nullptr && !member->is_null())
      field.type->Read(*member, form, MemberOf(value, field));
  }
}

Result<> Table::Parse(const yaml::Entry& in, void* value) const {
  if (from_text_ && in.value.IsScalar())
    return in.Locate(from_text_(ASSAY_TRY(yaml::Scalar(in)), value));
  if (is_switch_) {
    const std::string on = in.value.IsScalar() ? in.value.Scalar() : "true";
    ASSAY_TRY(in.Locate(ParseText("enabled", on, value)));
    if (in.value.IsScalar()) return {};
  }
  std::vector<std::string> keys;
  for (const Field& field : public_) {
    if (!field.computed) keys.emplace_back(field.name);
  }
  const std::string example =
      example_.empty() && !keys.empty() ? Format("{{{}: ...}}", keys[0]) : std::string(example_);
  const std::vector<yaml::Entry> members = ASSAY_TRY(yaml::Mapping(in, example, keys));
  // In the table's order, so that a field's reader may rely on those before it.
  for (const Field& field : public_) {
    const auto member = std::ranges::find(members, field.name, &yaml::Entry::key);
    if (member != members.end() && (as_in_suite_files_ || !member->value.IsNull())) {
      ASSAY_TRY(field.type->Parse(*member, MemberOf(value, field)));
    } else if (field.required) {
      return in.Refuse(
          Format("it needs `{}`{}{}", field.name, example_.empty() ? "" : ", as in ", example_));
    }
  }
  for (const auto& check : checks_) ASSAY_TRY(check(value, in));
  return {};
}

Result<> Table::ParseText(std::string_view name, std::string_view text, void* value) const {
  const auto field = std::ranges::find(public_, name, &Field::name);
  if (field == public_.end()) return Invalid("there is no setting '{}'", name);
  return field->type->Parse({.line = 0, .value = YAML::Node(std::string(text))},
                            MemberOf(value, *field));
}

json::object Table::Describe(const Field& field, Definitions& definitions) {
  json::object schema = field.type->Describe(definitions);
  if (field.nullable) schema = {{"anyOf", json::array{schema, json::object{{"type", "null"}}}}};
  SetIfNotEmpty(schema, "description", field.doc);
  return schema;
}

json::object Table::Describe(std::span<const Field> fields, Definitions& definitions) const {
  const bool outer =
      std::exchange(definitions.as_typed, definitions.as_typed || as_in_suite_files_);
  json::object properties;
  json::array required;
  for (const Field& field : fields) {
    if (field.computed && definitions.input) continue;
    properties[field.name] = Describe(field, definitions);
    if (definitions.input ? field.required : field.always_written)
      required.emplace_back(field.name);
  }
  json::object schema = {{"type", "object"}};
  SetIfNotEmpty(schema, "description", doc_);
  if (definitions.input) schema["additionalProperties"] = false;
  // A file may hold anchors under keys that start with "x-", and may merge mappings.
  if (outer) schema["patternProperties"] = {{"^(x-|<<$)", json::object()}};
  if (!required.empty()) schema["required"] = std::move(required);
  schema["properties"] = std::move(properties);
  definitions.as_typed = outer;
  return schema;
}

json::object Table::Describe(Definitions& definitions) const {
  json::object schema = Describe(public_, definitions);
  if ((from_text_ || is_switch_) && definitions.input) {
    const json::object word = {{"type", is_switch_ ? "boolean" : "string"}};
    schema = {{"anyOf", json::array{schema, word}}};
  }
  return name_.empty() ? schema : Reference(name_, std::move(schema), definitions);
}

}  // namespace assay::schema
