#pragma once

// A field table lists the keys of a struct once. Its stored JSON, its public JSON, its YAML reader,
// its checks and its JSON Schema all come from that list:
//
//   schema::Table Secret::Fields() {
//     using T = Secret;
//     return {"Secret",
//             {Required("name", &T::name, Text({.most = 100})).Doc("The name of its variable."),
//              Optional("repository", &T::repository),
//              Required("updatedAt", &T::updated).StoredAs("updated"),
//              Stored("sealed", &T::sealed)}};
//   }
//
// The stored form has the keys in the table's order. Digests and signatures cover it, so put a new
// field last.

#include "schema/codecs.h"

namespace assay::schema {

// Returns a default value of T, which gives each member's place and default.
template <typename T>
const T& Fresh() {
  static const T kFresh{};
  return kFresh;
}

// A member of T, which may lie inside other members.
template <typename M>
struct Member {
  const void* owner;  // Fresh<T>.
  const M* fresh;
};

template <typename T, typename M>
Member<M> At(M T::* member) {
  return {&Fresh<T>(), &(Fresh<T>().*member)};
}

// At(&Run::suite, &Suite::name) is `run.suite.name`.
template <typename T, typename Inner, typename M>
Member<M> At(Inner T::* outer, M Inner::* member) {
  return {&Fresh<T>(), &(Fresh<T>().*outer.*member)};
}

template <typename M>
Member<M> At(Member<M> member) {
  return member;
}

// Where a field of a request travels. By default it is in the path if the route's path names it.
// Otherwise it is in the body of a POST or a PUT, and in the query of any other method.
enum class Place : std::uint8_t { kDefault, kQuery, kHeader };

struct Field {
  std::string_view name;         // Empty if it has no public form.
  std::string_view stored_name;  // Empty if it is not stored.
  TypePointer type;
  const void* owner = nullptr;
  std::ptrdiff_t offset = 0;
  bool required = false;
  bool always_written = false;
  bool nullable = false;
  bool computed = false;
  bool zero_is_a_value = false;  // It is computed as an optional, so only null is left out.
  bool flattened = false;
  bool inherited = false;  // Flattened in the stored form too.
  Place place = Place::kDefault;
  std::string_view doc;
  std::string_view flag_value;  // What --help shows after its flag. Empty for a switch.
  bool has_flag = false;

  // Each of these returns the field with one thing changed.
  Field Doc(std::string_view text) &&;
  Field StoredAs(std::string_view key) &&;
  // An optional field is written even when it has its default.
  Field AlwaysWritten() &&;
  // A computed field is left out when it is false, zero or empty. An optional one is left out only
  // when it has no value.
  Field OmittedIfEmpty() &&;
  Field In(Place where) &&;
  // The command line can set it, with a flag that is named after it.
  Field WithFlag(std::string_view value = {}) &&;
};

// Returns the public form of a field's default, or null if that is empty.
boost::json::value DefaultOf(const Field& field);

class Table final : public Type {
 public:
  // With a `name`, schemas refer to it by that. Without one it is described in place.
  Table(std::string_view name, std::vector<Field> fields);
  Table(std::initializer_list<Field> fields) : Table({}, fields) {}

  // Each of these returns the table with one thing changed.
  Table Doc(std::string_view text) &&;
  // What an error shows to a user who gave no mapping, such as "{command: pytest}".
  Table Example(std::string_view text) &&;
  // Even in a request it is described with YAML's liberties, and a key with no value is an error.
  Table AsInSuiteFiles() &&;
  // `check` is called once a user's value has been read. It can refuse it or complete it.
  template <typename T>
  Table Then(Result<> (*check)(T&, const yaml::Entry&)) && {
    checks_.emplace_back(
        [check](void* value, const yaml::Entry& in) { return check(untyped::As<T>(value), in); });
    return std::move(*this);
  }
  // Users may write one word in place of the mapping, which `parse` reads.
  template <typename T>
  Table OrText(Result<T> (*parse)(std::string_view)) && {
    from_text_ = [parse](std::string_view text, void* value) -> Result<> {
      untyped::As<T>(value) = ASSAY_TRY(parse(text));
      return {};
    };
    return std::move(*this);
  }

  // Users may write true or false in place of the mapping, which sets the key `enabled` alone. A
  // mapping without that key stands for true.
  Table OrSwitch() &&;

  // The fields of the public form, with those of flattened members in their place.
  [[nodiscard]] const std::vector<Field>& fields() const { return public_; }
  // Returns the JSON Schema of one of them, and of an object that has only some.
  static boost::json::object Describe(const Field& field, Definitions& definitions);
  [[nodiscard]] boost::json::object Describe(std::span<const Field> fields,
                                             Definitions& definitions) const;
  // Sets one field from a flag's text. The error does not name the field.
  Result<> ParseText(std::string_view name, std::string_view text, void* value) const;

  void Write(const void* value, Form form, boost::json::value& out) const override;
  void Read(const boost::json::value& in, Form form, void* value) const override;
  Result<> Parse(const yaml::Entry& in, void* value) const override;
  boost::json::object Describe(Definitions& definitions) const override;

 private:
  void Flatten(const Field& member);

  std::string_view name_;
  std::string_view doc_;
  std::string_view example_;
  bool as_in_suite_files_ = false;
  bool is_switch_ = false;
  std::vector<std::function<Result<>(void*, const yaml::Entry&)>> checks_;
  std::function<Result<>(std::string_view, void*)> from_text_;
  std::vector<Field> stored_;
  std::vector<Field> public_;
};

template <HasFields T>
const std::shared_ptr<const Table>& TableOf() {
  static const auto kTable = std::make_shared<const Table>(T::Fields());
  return kTable;
}

// Returns the codec of a mapping with these keys, for a type that has no table of its own, or whose
// keys depend on something else.
template <typename T>
Codec<T> Mapping(Table table) {
  return {std::make_shared<Table>(std::move(table))};
}

// Returns `codec` for a member of type M, which may also be an optional or a list of its type.
template <typename M, typename T>
TypePointer Fit(Codec<T> codec) {
  if constexpr (std::same_as<M, T>) {
    return std::move(codec.type);
  } else if constexpr (OptionalLike<M>) {
    using Item = std::remove_cvref_t<decltype(*std::declval<M>())>;
    return OptionalOf<M>(Fit<Item>(std::move(codec))).type;
  } else {
    static_assert(std::same_as<M, std::vector<T>>, "the codec is for another type");
    return ListOf(std::move(codec)).type;
  }
}

namespace untyped {

Field MakeField(std::string_view name, const void* owner, const void* fresh, TypePointer type);
// `get` passes the value that it has computed to its second argument.
using Getter = std::function<void(const void*, const std::function<void(const void*)>&)>;
Field MakeComputed(std::string_view name, Getter get, TypePointer type, bool is_optional);

template <typename M, typename... C>
TypePointer TypeFor(C... codec) {
  if constexpr (sizeof...(C) == 0) {
    return Default<M>().type;
  } else {
    return Fit<M>(std::move(codec)...);
  }
}

template <typename M, typename... C>
Field FieldAt(std::string_view name, Member<M> member, bool required, C... codec) {
  Field field = MakeField(name, member.owner, member.fresh, TypeFor<M>(std::move(codec)...));
  field.required = field.always_written = required;
  field.nullable = required && OptionalLike<M>;
  return field;
}

template <typename T, typename R, typename... C>
Field ComputedBy(std::string_view name, R (*get)(const T&), C... codec) {
  using Value = std::conditional_t<std::convertible_to<R, std::string_view> &&
                                       !std::same_as<R, boost::json::value>,
                                   std::string, std::remove_cvref_t<R>>;
  const auto compute = [get](const void* owner, const std::function<void(const void*)>& use) {
    const Value value(get(As<T>(owner)));
    use(&value);
  };
  return MakeComputed(name, compute, TypeFor<Value>(std::move(codec)...), OptionalLike<Value>);
}

}  // namespace untyped

// In each of these, `member` is a pointer to a member or comes from At, and a codec may follow.

// A key that users must give, and that is always written. An empty optional is written as null.
template <typename P, typename... C>
Field Required(std::string_view name, P member, C... codec) {
  return untyped::FieldAt(name, At(member), true, std::move(codec)...);
}

// A key that users may leave out, and that is not written while it has its default.
template <typename P, typename... C>
Field Optional(std::string_view name, P member, C... codec) {
  return untyped::FieldAt(name, At(member), false, std::move(codec)...);
}

// A key of the stored form alone.
template <typename P>
Field Stored(std::string_view name, P member) {
  return untyped::FieldAt({}, At(member), false).StoredAs(name);
}

// A member whose own keys stand among its owner's in the public form. It is stored under
// `stored_name`, if that is given.
template <typename P>
Field Flattened(P member, std::string_view stored_name = {}) {
  Field field = Stored(stored_name, member);
  field.flattened = true;
  return field;
}

// The keys of T's base class, which stand among T's own in both forms.
template <typename T, typename Base>
Field Inherited() {
  Field field = Flattened(Member<Base>{&Fresh<T>(), &Fresh<T>()});
  field.inherited = true;
  return field;
}

// A key of the public form alone, whose object holds some members of the same struct.
Field Group(std::string_view name, Table members);

// A key that is written from a function of the whole struct, and is never read or stored.
template <typename F, typename... C>
Field Computed(std::string_view name, F get, C... codec) {
  return untyped::ComputedBy(name, +get, std::move(codec)...);
}

// Returns the value of a computed key that is there only on some condition.
template <typename T>
std::optional<T> OnlyIf(bool condition, T value) {
  return condition ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace assay::schema

namespace assay {

using schema::Computed;
using schema::Flattened;
using schema::Group;
using schema::Inherited;
using schema::OnlyIf;
using schema::Optional;
using schema::Required;
using schema::Stored;

}  // namespace assay
