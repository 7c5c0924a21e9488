#pragma once

#include <string>
#include <string_view>

// A build stamps each entry of a jar with its time, so the same classes give other bytes each time.
namespace assay::reuse {

// Whether an input's name is that of a jar in the source tree.
bool IsBuiltJar(std::string_view name);

// Returns a zip archive with zeros for the times of its entries. All other bytes stay.
std::string WithoutEntryTimes(std::string zip);

}  // namespace assay::reuse
