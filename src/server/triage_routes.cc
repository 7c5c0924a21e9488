// A run's failures, clustered by likely cause.

#include "platform/triage/run_triage.h"
#include "server/call.h"
#include "store/files.h"

namespace assay {
namespace {

// A server has the code only if it was uploaded. Without it a cluster has no owner.
Result<CodeOwners> OwnersInBundle(const Call& call, const Run& run) {
  constexpr std::int64_t kMostBundleBytes = 256U << 20U;
  if (call.embedded()) return CodeOwners(run.folder);
  const FileName name{.tenant = run.tenant, .kind = FileKind::kBundle, .name = run.source.bundle};
  const std::optional<StoredFile> stored = ASSAY_TRY(call.store.files().Find(name));
  if (!stored || stored->bytes > kMostBundleBytes) return CodeOwners();
  return CodeOwners::InBundle(
      ASSAY_TRY(OpenKeptFile(call.store, call.services->storage.blobs(), name)), run.source.folder);
}

Result<Reply> GetTriage(const Call& call) {
  const Run run = ASSAY_TRY(call.NamedRun());
  const TriageQuery query{.run_id = run.id,
                          .main_branch = call.Text("mainBranch"),
                          .describe = FlagAt(call.parameters, "describe")};
  return JsonReply(ASSAY_TRY(TriageOfRun(PastRuns(call.store), query, call.config, [&] {
    return OwnersInBundle(call, run).value_or(CodeOwners());
  })));
}

}  // namespace

Routes TriageRoutes() { return {{"getTriage", GetTriage}}; }

}  // namespace assay
