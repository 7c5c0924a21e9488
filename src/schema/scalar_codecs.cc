// The codecs of booleans, numbers, texts, enums and times.

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "schema/bounds.h"
#include "schema/codecs.h"
#include "schema/json.h"

namespace assay::schema {
namespace {

namespace json = boost::json;
using untyped::As;

class BoolType final : public Type {
  void Write(const void* value, Form /*form*/, json::value& out) const override {
    out = As<bool>(value);
  }
  void Read(const json::value& in, Form /*form*/, void* value) const override {
    As<bool>(value) = in.as_bool();
  }
  Result<> Parse(const yaml::Entry& in, void* value) const override {
    As<bool>(value) = ASSAY_TRY(yaml::Flag(in));
    return {};
  }
  json::object Describe(Definitions& /*definitions*/) const override {
    return {{"type", "boolean"}};
  }
  bool IsOmitted(const void* value, const void* fresh) const override {
    return !As<bool>(value) && !As<bool>(fresh);
  }
};

class IntegerType final : public Type {
 public:
  IntegerType(untyped::Number access, std::int64_t least, std::int64_t most)
      : access_(access), least_(least), most_(most) {}

  void Write(const void* value, Form /*form*/, json::value& out) const override {
    out = access_.get(value);
  }
  void Read(const json::value& in, Form /*form*/, void* value) const override {
    if (!access_.set(value, in.to_number<std::int64_t>()))
      throw std::out_of_range("a number is out of range");
  }
  Result<> Parse(const yaml::Entry& in, void* value) const override {
    const std::string text = ASSAY_TRY(yaml::Scalar(in));
    std::optional<std::int64_t> number = ParseInteger(text);
    // A whole number may also be spelt 2.0 or 1e3.
    if (const double real = ParseNumber(text).value_or(0.5);
        !number && real == std::trunc(real) && std::abs(real) < 1e18)
      number = static_cast<std::int64_t>(real);
    if (number && *number >= least_ && *number <= most_ && access_.set(value, *number)) return {};
    return in.Refuse(Format("'{}' is not a whole number{}{}", Clip(text, 100),
                            least_ == INT64_MIN ? "" : Format(" from {}", least_),
                            most_ == INT64_MAX ? "" : Format(" to {}", most_)));
  }
  json::object Describe(Definitions& /*definitions*/) const override {
    json::object schema = {{"type", "integer"}};
    if (least_ != INT64_MIN) schema["minimum"] = least_;
    if (most_ != INT64_MAX) schema["maximum"] = most_;
    return schema;
  }

 private:
  untyped::Number access_;
  std::int64_t least_;
  std::int64_t most_;
};

class NumberType final : public Type {
 public:
  NumberType(double least, double most) : least_(least), most_(most) {}

  void Write(const void* value, Form form, json::value& out) const override {
    const double number = As<double>(value);
    out = number;
    // Boost would write 120 as 1.2E2.
    if (form == Form::kPublic && number == std::round(number) && std::abs(number) < 1e15)
      out = std::llround(number);
  }
  void Read(const json::value& in, Form /*form*/, void* value) const override {
    As<double>(value) = in.to_number<double>();
  }
  Result<> Parse(const yaml::Entry& in, void* value) const override {
    As<double>(value) = ASSAY_TRY(yaml::Number(in, least_, most_));
    return {};
  }
  json::object Describe(Definitions& /*definitions*/) const override {
    json::object schema = {{"type", "number"}};
    if (least_ > -1e18) schema["minimum"] = least_;
    if (most_ < 1e18) schema["maximum"] = most_;
    return schema;
  }

 private:
  double least_;
  double most_;
};

class TextType final : public Type {
 public:
  explicit TextType(TextRules rules) : rules_(rules) {}

  void Write(const void* value, Form /*form*/, json::value& out) const override {
    out = As<std::string>(value);
  }
  void Read(const json::value& in, Form /*form*/, void* value) const override {
    As<std::string>(value) = std::string_view(in.as_string());
  }
  // The error does not repeat the text, which may be a secret.
  Result<> Parse(const yaml::Entry& in, void* value) const override {
    const std::string& text = As<std::string>(value) = ASSAY_TRY(yaml::Scalar(in));
    const auto starts_a_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    ASSAY_TRY(CheckCount(in, std::ranges::count_if(text, starts_a_character), rules_.least,
                         rules_.most, "character"));
    if (rules_.pattern.empty() || RE2::PartialMatch(text, Pattern())) return {};
    return in.Refuse(rules_.expected.empty() ? Format("it must match {}", rules_.pattern)
                                             : Format("expected {}", rules_.expected));
  }
  json::object Describe(Definitions& definitions) const override {
    json::object schema = {{"type", "string"}};
    if (definitions.as_typed) schema["type"] = json::array{"string", "number", "boolean"};
    AddBounds(schema, "Length", rules_.least, rules_.most);
    SetIfNotEmpty(schema, "pattern", rules_.pattern);
    return schema;
  }
  bool IsOmitted(const void* value, const void* /*fresh*/) const override {
    return As<std::string>(value).empty();
  }

 private:
  // It is compiled at its first use, since most commands use few of the tables that they make.
  const RE2& Pattern() const {
    std::call_once(compiled_,
                   [this] { pattern_ = std::make_unique<RE2>(std::string(rules_.pattern)); });
    return *pattern_;
  }

  TextRules rules_;
  mutable std::once_flag compiled_;
  mutable std::unique_ptr<const RE2> pattern_;
};

class EnumType final : public Type {
 public:
  EnumType(untyped::Number access, std::vector<std::string> names)
      : access_(access), names_(std::move(names)) {}

  void Write(const void* value, Form /*form*/, json::value& out) const override {
    out = names_.at(access_.get(value));
  }
  void Read(const json::value& in, Form /*form*/, void* value) const override {
    const auto found = std::ranges::find(names_, std::string_view(in.as_string()));
    if (found == names_.end()) throw std::invalid_argument("unknown name " + JsonText(in));
    access_.set(value, found - names_.begin());
  }
  Result<> Parse(const yaml::Entry& in, void* value) const override {
    Read(json::value(ASSAY_TRY(yaml::OneOf(in, names_))), Form::kPublic, value);
    return {};
  }
  json::object Describe(Definitions& /*definitions*/) const override {
    return {{"type", "string"}, {"enum", ArrayOf(names_)}};
  }

 private:
  untyped::Number access_;
  std::vector<std::string> names_;
};

// A type that users do not type in files, so that it is parsed as JSON.
class MachineType : public Type {
  Result<> Parse(const yaml::Entry& in, void* value) const override try {
    Read(ASSAY_TRY(yaml::AsJson(in)), Form::kPublic, value);
    return {};
  } catch (const std::exception& error) {
    return in.Refuse(error.what());
  }
};

class DurationType final : public MachineType {
  void Write(const void* value, Form form, json::value& out) const override {
    out = form == Form::kStored ? As<Duration>(value).count() : Milliseconds(As<Duration>(value));
  }
  void Read(const json::value& in, Form form, void* value) const override {
    // Bounded, so that no sum of a run's durations overflows.
    constexpr Duration kLongest = std::chrono::days(40);
    As<Duration>(value) = form == Form::kStored
                              ? std::clamp(Duration(in.as_int64()), -kLongest, kLongest)
                              : std::chrono::milliseconds(in.to_number<std::int64_t>());
  }
  json::object Describe(Definitions& /*definitions*/) const override {
    return {{"type", "integer"}};
  }
};

class TimeType final : public MachineType {
  void Write(const void* value, Form form, json::value& out) const override {
    if (form == Form::kStored) {
      out = As<TimePoint>(value).time_since_epoch().count();
    } else {
      out = FormatTime(As<TimePoint>(value));
    }
  }
  void Read(const json::value& in, Form form, void* value) const override {
    const std::optional<TimePoint> time = form == Form::kStored
                                              ? TimePoint(Duration(in.as_int64()))
                                              : ParseTime(std::string(in.as_string()));
    if (!time) throw std::invalid_argument("expected a time such as 2026-01-31T09:30:00Z");
    As<TimePoint>(value) = *time;
  }
  json::object Describe(Definitions& definitions) const override {
    return Reference("Time", {{"type", "string"}, {"format", "date-time"}}, definitions);
  }
};

class JsonType final : public MachineType {
  void Write(const void* value, Form /*form*/, json::value& out) const override {
    out = As<json::value>(value);
  }
  void Read(const json::value& in, Form /*form*/, void* value) const override {
    As<json::value>(value) = in;
  }
  json::object Describe(Definitions& /*definitions*/) const override { return {}; }
};

}  // namespace

Codec<std::string> Text(TextRules rules) { return {std::make_shared<TextType>(rules)}; }

Codec<double> Number(double least, double most) {
  return {std::make_shared<NumberType>(least, most)};
}

namespace untyped {

TypePointer MakeBool() { return std::make_shared<BoolType>(); }
TypePointer MakeDuration() { return std::make_shared<DurationType>(); }
TypePointer MakeTime() { return std::make_shared<TimeType>(); }
TypePointer MakeJson() { return std::make_shared<JsonType>(); }

TypePointer MakeInteger(Number access, std::int64_t least, std::int64_t most) {
  return std::make_shared<IntegerType>(access, least, most);
}
TypePointer MakeEnum(Number access, std::vector<std::string> names) {
  return std::make_shared<EnumType>(access, std::move(names));
}

Result<> ParseScalar(const yaml::Entry& in,
                     const std::function<Result<>(std::string_view)>& parse) {
  return in.Locate(parse(ASSAY_TRY(yaml::Scalar(in))));
}

}  // namespace untyped
}  // namespace assay::schema
