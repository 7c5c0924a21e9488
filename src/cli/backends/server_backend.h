#pragma once

#include "cli/backends/backend.h"
#include "cli/backends/server_link.h"

namespace assay {

class ServerBackend final : public Backend {
 public:
  explicit ServerBackend(ServerLink link) : link_(std::move(link)) {}

  ServerLink& link() { return link_; }

  Result<std::vector<Run>> ListRuns(const RunFilter& filter) override;
  Result<RunRecord> Record(const std::string& run_id, ResultRange range, bool with_plan) override;
  Result<std::string> Output(const std::string& run_id, std::int64_t sequence) override;
  Result<std::string> Log(const Run& run, int attempt, std::int64_t offset) override;
  Result<std::vector<StoredFile>> Artifacts(const Run& run) override;
  Result<> SaveArtifact(const FileName& name, const Path& to) override;
  Result<boost::json::object> Triage(const Run& run, const TriageQuery& query) override;
  Result<boost::json::array> Queues(const std::string& tenant) override;
  Result<> Cancel(const std::string& run_id) override;

 private:
  ServerLink link_;
};

}  // namespace assay
