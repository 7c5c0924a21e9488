#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/autoscaling/cluster_objects.h"
#include "features/autoscaling/rules/planner.h"
#include "features/autoscaling/settings.h"
#include "features/registry.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

struct WhatIfOptions : CommonOptions {
  std::string file;
  std::vector<std::string> node_groups;

  Arguments Declare() override {
    return {{"FILE", &file, "What `kubectl get nodes,pods,pdb -A -o json` prints", true},
            {.spelling = "--nodes MIN:MAX:GROUP",
             .target = &node_groups,
             .help = "A node group and its bounds; it may be repeated",
             .required = true,
             .takes_several = true}};
  }
};

Result<std::vector<NodeGroup>> GroupsOf(const WhatIfOptions& options) {
  std::vector<NodeGroup> groups;
  for (const std::string& text : options.node_groups) {
    const Result<NodeGroup> group = ParseNodeGroup(text);
    if (!group) return Invalid("--nodes: {}", group.error().message);
    if (std::ranges::count(groups, group->name, &NodeGroup::name) > 0)
      return Invalid("--nodes: the group '{}' is given twice", group->name);
    groups.push_back(*group);
  }
  return groups;
}

void PrintPlanJson(const CapacityPlan& plan, const std::vector<NodeGroup>& groups, Duration took) {
  json::object add;
  json::object why_add;
  for (const Order& order : plan.orders) {
    add[groups[order.group].name] = order.nodes;
    why_add[groups[order.group].name] = order.reason;
  }
  json::array remove;
  json::object why_remove;
  for (const auto& [node, reason] : plan.unneeded) {
    remove.emplace_back(node->name);
    why_remove[node->name] = reason;
  }
  json::object why_keep;
  for (const auto& [node, reason] : plan.kept) why_keep[node->name] = reason;
  json::object why_unplaced;
  int unplaced = 0;
  for (const Unplaced& some : plan.unplaced) {
    unplaced += some.pods;
    why_unplaced[some.pod] = some.reason;
  }
  PrintJson({{"add", std::move(add)},
             {"remove", std::move(remove)},
             {"unplaceablePods", unplaced},
             {"planSeconds", Seconds(took)},
             {"reasons",
              {{"add", std::move(why_add)},
               {"remove", std::move(why_remove)},
               {"keep", std::move(why_keep)},
               {"unplaceable", std::move(why_unplaced)}}}});
}

void PrintRulings(std::string_view verb, const std::vector<NodeDecision>& rulings) {
  constexpr std::size_t kMostLines = 20;
  const Console out = Console::Out();
  for (const auto& [node, reason] : std::span(rulings).first(std::min(rulings.size(), kMostLines)))
    out.Line(PrintableLine(Format("{} {}: {}", verb, node->name, reason)));
  if (rulings.size() > kMostLines)
    out.Line(Format("{} {} more, which --json lists", verb, rulings.size() - kMostLines));
}

void PrintPlan(const CapacityPlan& plan, const std::vector<NodeGroup>& groups) {
  const Console out = Console::Out();
  for (const Order& order : plan.orders)
    out.Line(Format("add {} to {}, {}", Plural(order.nodes, "node"), groups[order.group].name,
                    order.reason));
  PrintRulings("remove", plan.unneeded);
  PrintRulings("keep", plan.kept);
  for (const Unplaced& some : plan.unplaced) {
    out.Line(PrintableLine(Format("cannot place {}, such as {}: {}", Plural(some.pods, "pod"),
                                  some.pod, some.reason)));
  }
  if (plan.orders.empty() && plan.unneeded.empty()) out.Line("no node would be added or removed");
}

Result<ExitCode> TryCapacity(const WhatIfOptions& options) {
  const std::vector<NodeGroup> groups = ASSAY_TRY(GroupsOf(options));
  const ClusterView cluster = ASSAY_TRY(AsInputError(ReadClusterFile(options.file)));

  const SteadyClock clock;
  const TimePoint began = clock.Now();
  std::vector<GroupState> states;
  for (const NodeGroup& group : groups) {
    const auto size = static_cast<int>(std::ranges::count(cluster.nodes, group.name, &Node::group));
    states.push_back({.group = &group, .fresh = FreshNodeOf(group, cluster), .target = size});
    if (size > 0) continue;
    Console::Err().Line(
        Format("assay: no node has the label {}={}, so no pod is planned onto that group",
               kNodeGroupLabel, group.name));
  }
  const CapacityPlan plan =
      PlanCapacity({.cluster = cluster,
                    .groups = states,
                    .starting_since = began - ClusterCapacity().provision_timeout});
  if (options.json) {
    PrintPlanJson(plan, groups, clock.Now() - began);
  } else {
    PrintPlan(plan, groups);
  }
  return ExitCode::kDone;
}

}  // namespace

Commands WhatIfCapacityCommands() {
  return {MakeCommand("whatif capacity",
                      "Say which nodes a cluster lacks, and which it can do without",
                      {"cluster.json --nodes 1:200:shards"}, TryCapacity)};
}

}  // namespace assay
