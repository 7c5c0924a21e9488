#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay {

// Where a server's shards get the code: from a bundle, from git, or from nowhere.
struct Source {
  std::string bundle;  // "sha256:HEX" of the uploaded archive.
  std::string git_url;
  std::string git_ref;  // A whole commit id, or else a branch or tag.
  std::string folder;   // Where in it the commands run.
};

inline bool IsCommitId(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// What a run is evidence for.
struct Candidate {
  std::string release;
  std::string subject;  // "sha256:HEX" of the artifact.
};

// What the submitter says that the code is.
struct Origin {
  std::string repository;
  std::string commit;
  std::string branch;
  std::int64_t pull_request = 0;  // Zero when it is none.
};

}  // namespace assay
