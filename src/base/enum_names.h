#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay {

// An enum gets its spellings from an overload `NamesOf(E)`, which lists them in declaration order.
template <typename E>
concept NamedEnum = requires(E value) { NamesOf(value); };

template <NamedEnum E>
constexpr std::string_view Name(E value) {
  return NamesOf(value).at(std::to_underlying(value));
}

template <NamedEnum E>
std::optional<E> FromName(std::string_view name) {
  const auto names = NamesOf(E{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<E>(found - names.begin());
}

template <NamedEnum E>
std::vector<std::string> AllNames() {
  const auto names = NamesOf(E{});
  return {names.begin(), names.end()};
}

}  // namespace assay
