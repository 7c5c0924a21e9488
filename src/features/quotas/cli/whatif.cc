#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/quotas/admission_case.h"
#include "features/quotas/placement_case.h"
#include "features/registry.h"
#include "scheduler/cluster_filter.h"
#include "scheduler/quota/admission_pass.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

struct AdmissionOptions : CommonOptions {
  std::string file;

  Arguments Declare() override {
    return {{"FILE", &file, "Queues, running workloads and a pending one, in YAML or JSON", true}};
  }
};

struct PlacementOptions : CommonOptions {
  std::string file;

  Arguments Declare() override {
    return {{"FILE", &file, "Clusters and a placement, in YAML or JSON", true}};
  }
};

std::string Describe(const QuotaSnapshot& snapshot, const AdmissionDecision& decision) {
  std::vector<std::string> lacking;
  for (std::size_t kind = 0; kind < snapshot.resources.size(); ++kind) {
    if (decision.lacking[kind]) lacking.push_back(snapshot.resources[kind]);
  }
  switch (decision.admission) {
    case Admission::kAdmitted:
      return "starts now";
    case Admission::kAwaitsEviction:
      return "starts once the preempted workloads have gone";
    case Admission::kNeverFits:
      return Format("can never start: it asks for more {} than its queue could ever have",
                    Join(lacking, " and "));
    case Admission::kNoQuota:
      return Format("waits: too little {} is available, and it may not preempt enough",
                    Join(lacking, " and "));
    case Admission::kBehindHead:
      break;
  }
  return "waits behind the head of its queue";
}

Result<ExitCode> TryAdmission(const AdmissionOptions& options) {
  const auto read = ASSAY_TRY(AsInputError(ReadAdmissionCase(options.file)));
  const AdmissionPass pass = Admit(read.snapshot);
  const AdmissionDecision& decision = pass.decisions.front();
  const std::string reason = Describe(read.snapshot, decision);
  std::map<std::string_view, std::string_view> victims;
  for (const Victim& victim : pass.victims)
    victims[read.names[victim.demand->uid]] = Name(victim.reason);

  const Console out = Console::Out();
  if (options.json) {
    json::object preempted;
    for (const auto& [name, why] : victims) preempted[name] = why;
    PrintJson(json::object{{"admitted", decision.shards > 0},
                           {"preempted", std::move(preempted)},
                           {"reason", reason}});
    return ExitCode::kDone;
  }
  out.Line(PrintableLine(Format("{} {}", read.names[read.snapshot.waiting.front().uid], reason)));
  for (const auto& [name, why] : victims)
    out.Line(PrintableLine(Format("  preempts {} ({})", name, why)));
  return ExitCode::kDone;
}

Result<ExitCode> TryPlacement(const PlacementOptions& options) {
  const auto read = ASSAY_TRY(AsInputError(ReadPlacementCase(options.file)));
  std::map<std::string, std::optional<std::string>> objections;
  for (const Cluster& cluster : read.clusters) {
    std::optional<std::string>& objection = objections[cluster.name] =
        AgainstAffinity(read.placement.affinity, cluster.name, cluster.labels);
    if (!objection && std::ranges::count(read.already_on, cluster.name) == 0)
      objection = AgainstTaints(read.placement, cluster.taints);
  }
  json::array feasible;
  json::object reasons;
  for (const auto& [name, objection] : objections) {
    if (objection) {
      reasons[name] = *objection;
    } else {
      feasible.emplace_back(name);
    }
    if (!options.json)
      Console::Out().Line(PrintableLine(Format("{}: {}", name, objection.value_or("feasible"))));
  }
  if (options.json)
    Console::Out().Line(
        JsonText({{"feasible", std::move(feasible)}, {"reasons", std::move(reasons)}}));
  return ExitCode::kDone;
}

}  // namespace

Commands WhatIfCommands() {
  return {{"whatif", "Try a decision, with no stored state", {"admission release-morning.yaml"}},
          MakeCommand("whatif admission",
                      "Say whether a workload would start under quotas, and whom it would preempt",
                      {"release-morning.yaml"}, TryAdmission),
          MakeCommand("whatif placement",
                      "Say which clusters could take a run, and why the others could not",
                      {"clusters.yaml"}, TryPlacement)};
}

}  // namespace assay
