#pragma once

#include <boost/json/value.hpp>
#include <span>

#include "base/result.h"
#include "model/schedule.h"

// A submission as the API takes it. Its suite has the keys of a suite file, and a `name`.
namespace assay {

// `body` has passed the API's schema. The tenant is empty if it names none.
Result<Submission> ReadSubmission(const boost::json::value& body,
                                  std::span<const std::string> frameworks);
boost::json::object SubmissionObject(const Submission& submission);

// Whole where it can be, since Boost writes 25.0 as 2.5E1.
boost::json::value PercentValue(int per_mille);
boost::json::object SourceObject(const Source& source);
void DescribeOrigin(const Origin& origin, boost::json::object& object);
boost::json::object ScheduleObject(const Schedule& schedule);

// What decides which tests run and how they are judged, as JSON, and not how fast or where.
// Policies pin its digest, so a key that is added later must be left out while it has its default.
std::string SuiteDefinition(const Run& run);
std::string SuiteDigest(const Run& run);

void SetCommand(boost::json::object& object, std::string_view key, const Command& command);
// Those that are declared, as a suite file or Kubernetes spells them.
boost::json::object ResourcesObject(const Resources& resources);

}  // namespace assay
