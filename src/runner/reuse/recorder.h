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

struct Recording {
  std::string run_id;
  TimePoint now;
  const trace::TraceLog& log;
  const StartSite& site;
  const SecretMask& mask;
  FileValues& values;
  // The value of each source. It gains those that the new entries depend on.
  std::map<std::string, std::string>& sources;
};

// Adds an entry to `pack` for each group of the listings that has passed here. The entries have no
// snapshot yet.
void RecordEntries(const Recording& recording, std::span<const ListingReuse* const> listings,
                   Pack& pack);

}  // namespace assay::reuse
