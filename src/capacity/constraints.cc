#include "capacity/constraints.h"

#include <algorithm>

#include "base/text.h"

namespace assay {
namespace {

bool Holds(const LabelMatch& match, const Labels& labels) {
  const auto label = labels.find(match.key);
  if (label == labels.end())
    return match.test == MatchOperator::kNotIn || match.test == MatchOperator::kDoesNotExist;
  const bool listed = std::ranges::count(match.values, label->second) > 0;
  switch (match.test) {
    case MatchOperator::kIn:
      return listed;
    case MatchOperator::kNotIn:
      return !listed;
    case MatchOperator::kExists:
      return true;
    case MatchOperator::kDoesNotExist:
      return false;
    case MatchOperator::kAbove:
    case MatchOperator::kBelow:
      break;
  }
  const auto value = ParseInteger(label->second);
  const auto bound = match.values.size() == 1 ? ParseInteger(match.values.front()) : std::nullopt;
  if (!value || !bound) return false;
  return match.test == MatchOperator::kAbove ? *value > *bound : *value < *bound;
}

bool Tolerates(const PodNeeds& needs, const NodeTaint& taint) {
  return taint.effect == "PreferNoSchedule" ||
         std::ranges::any_of(needs.tolerations, [&](const NodeToleration& one) {
           return (one.key.empty() || one.key == taint.key) &&
                  (!one.value || one.value == taint.value) &&
                  (one.effect.empty() || one.effect == taint.effect);
         });
}

}  // namespace

bool Selects(const Selector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const LabelMatch& one) { return Holds(one, labels); });
}

bool Suits(const NodeKind& node, const PodNeeds& needs) {
  // An empty term of an affinity matches no node.
  const auto matches = [&](const Selector& term) {
    return !term.empty() && Selects(term, node.labels);
  };
  return Selects(needs.selector, node.labels) &&
         (needs.affinity.empty() || std::ranges::any_of(needs.affinity, matches)) &&
         std::ranges::all_of(node.taints,
                             [&](const NodeTaint& taint) { return Tolerates(needs, taint); });
}

bool Clash(std::span<const HostPort> some, std::span<const HostPort> others) {
  return std::ranges::any_of(some, [&](const HostPort& one) {
    return std::ranges::any_of(others, [&](const HostPort& other) {
      return one.number == other.number && one.protocol == other.protocol &&
             (one.address.empty() || other.address.empty() || one.address == other.address);
    });
  });
}

}  // namespace assay
