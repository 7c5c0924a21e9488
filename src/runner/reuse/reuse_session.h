#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "features/reuse/rules/variables.h"
#include "runner/attempt.h"
#include "runner/reuse/file_values.h"
#include "runner/reuse/pack_exchange.h"
#include "runner/reuse/recorder.h"
#include "runner/trace/tracer.h"

namespace assay::reuse {

// Reuse for one shard attempt: the tracer, the entries that it may reuse, and those that it makes.
class ReuseSession {
 public:
  // Returns null if the suite does not use reuse. Where it cannot, a note says why.
  static std::unique_ptr<ReuseSession> Begin(const Attempt& attempt);
  ReuseSession(const ReuseSession&) = delete;
  ReuseSession& operator=(const ReuseSession&) = delete;
  ~ReuseSession() = default;

  [[nodiscard]] const Attempt& attempt() const { return attempt_; }
  [[nodiscard]] const Places& places() const { return places_; }
  [[nodiscard]] TimePoint began() const { return began_; }
  // Those that hold for every unit.
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const Pack& pack() const { return fetched_.pack; }
  Pack& made() { return made_; }
  Leftovers& leftovers() { return leftovers_; }
  trace::Tracer& tracer() { return *tracer_; }
  FileValues& values() { return values_; }
  // Returns what a traced process was last started with.
  std::optional<Execution> ExecutionOf(pid_t pid);

  // Each of these takes an entry of `pack`. `snapshot` is a set of `made`.
  void Rebase(std::size_t entry, Id snapshot) { rebased_[entry] = snapshot; }
  void Revoke(std::size_t entry) { revoked_.insert(entry); }
  void Suspend(std::size_t entry, std::string_view file);

  // Uploads what has changed.
  void Store();

  [[nodiscard]] bool debugging() const { return debug_.get() >= 0; }
  void Debug(std::string_view line) const;
  void DebugEntries(std::size_t first) const;

 private:
  ReuseSession(const Attempt& attempt, Places places, FetchedPacks fetched);

  // Returns the fetched pack with this run's changes to it.
  Pack Merged();

  const Attempt& attempt_;
  Places places_;
  TimePoint began_ = SystemClock().Now();
  std::string definition_;
  FetchedPacks fetched_;
  Pack made_;
  Leftovers leftovers_;
  FileValues values_{places_, fetched_.pack.digests};
  Facts facts_;
  std::unique_ptr<trace::Tracer> tracer_;
  std::map<std::size_t, Id> rebased_;
  std::set<std::size_t> revoked_;
  FileDescriptor debug_;
};

}  // namespace assay::reuse
