#pragma once

#include <string>

#include "features/runs/rules/explanation.h"
#include "model/run.h"
#include "reports/count_wording.h"

// Phrases that several views share. Each is safe to print.
namespace assay {

inline constexpr std::size_t kMessageLines = 12;

std::string TestLabel(std::string_view test, int occurrence);
// As much of a message as a summary shows.
std::string FirstLines(std::string_view text);
// "2,165 pytest tests on 2 shards; 12 durations guessed"
std::string DescribePlan(const Run& run);
// "a shard is waiting for quota ...; it is number 3 in the queue"
std::string DescribeWait(const Run& run);
std::string_view StateOf(const Run& run);
// "12 of 40 tests, from unit-3f2a; they took 3.1s".
std::string DescribeReuse(const Run& run);
std::string DescribeLongest(const Explanation::Longest& longest);

}  // namespace assay
