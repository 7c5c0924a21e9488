#pragma once

#include <span>

#include "base/secret_mask.h"
#include "runner/reuse/file_values.h"
#include "runner/reuse/listing_reuse.h"
#include "runner/trace/trace_log.h"

namespace assay::reuse {

// What is the same for all listings of one start.
struct StartSite {
  int main_pid = 0;
  CachePaths caches;
  std::string folder;         // The suite's.
  std::vector<Glob> scratch;  // From that folder.
};

// A temporary file that an entry's units have left.
struct Leftover {
  std::size_t entry = 0;
  Id since = 0;  // The time of the trace at which its start was closed.
};
using Leftovers = std::unordered_multimap<Id, Leftover>;  // By path.

struct Recording {
  std::string run_id;
  TimePoint now;
  const trace::TraceLog& log;
  const StartSite& site;
  const SecretMask& mask;
  FileValues& values;
  // The value of each source. It gains those that the new entries depend on.
  std::map<std::string, std::string>& sources;
  Leftovers& leftovers;
};

// Adds an entry to `pack` for each group of the listings that has passed here. The entries have no
// snapshot yet.
void RecordEntries(const Recording& recording, std::span<const ListingReuse* const> listings,
                   Pack& pack);

// Forbids the reuse of each entry whose leftovers a later step has read.
void ForbidWhatLaterStepsNeed(const trace::TraceLog& log, const Leftovers& leftovers, Pack& pack);

}  // namespace assay::reuse
