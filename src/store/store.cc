#include "store/store.h"

#include "store/migrations.h"

namespace assay {

Result<std::unique_ptr<Store>> Store::Open(const std::string& location) {
  auto database = ASSAY_TRY(Database::Open(location));
  ASSAY_TRY(Migrate(*database));
  return std::make_unique<Store>(std::move(database));
}

Store::Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

Result<> Store::Transaction(const std::function<Result<>()>& write) {
  return database_->Write(write);
}

Result<> Store::Snapshot(const std::function<Result<>()>& read) { return database_->Read(read); }

Result<bool> Store::TryToLead() { return database_->TryToLead(); }

bool Store::Alive() { return database_->Alive(); }

Result<std::int64_t> Store::NumberOf(const std::string& run_id) {
  const auto number = ASSAY_TRY(database_->Scalar("SELECT key FROM runs WHERE id = ?", {run_id}));
  if (number) return *number;
  return Fail(ErrorCode::kNotFound, "there is no run '{}'", run_id);
}

Result<> Store::ReadRun(const std::string& run_id,
                        const std::function<Result<>(std::int64_t)>& read) {
  return Snapshot([&]() -> Result<> { return read(ASSAY_TRY(NumberOf(run_id))); });
}

}  // namespace assay
