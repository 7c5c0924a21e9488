#pragma once

#include <string>
#include <vector>

#include "runner/source_tree.h"

// A part is a bundle that carries one runner's work to another: native results, the files that were
// written in the source tree, and the names of those that were deleted. It is only ever data.
namespace assay {

// Packs a part, with secrets masked, and stores it as this attempt's. `natives` is a file of lines,
// or empty.
Result<> UploadPart(const Attempt& attempt, int number, const Path& root,
                    const TreeChanges& changes, const Path& natives = {});

// A part, unpacked in the scratch folder.
struct FetchedPart {
  Path natives;  // It may not exist.
  Path files;    // Holds those of `changes.written`.
  TreeChanges changes;
  Path origin;  // The root of the tree that it came from.
};

// Fails with kInvalid if it names a path that leaves the tree.
Result<FetchedPart> FetchPart(const Attempt& attempt, int owner, int number);

// Fails with kInvalid unless `path` stays in the tree, and no link leads to its folder.
Result<> CheckWritable(const Path& root, const std::string& path);

// Makes `path` in the tree what the part has, or deletes it. It never goes through a link.
Result<> InstallFile(const FetchedPart& part, const std::string& path, const Path& root);

}  // namespace assay
