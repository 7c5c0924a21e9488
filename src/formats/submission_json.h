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

boost::json::object SourceObject(const Source& source);
void DescribeOrigin(const Origin& origin, boost::json::object& object);
boost::json::object ScheduleObject(const Schedule& schedule);

void SetCommand(boost::json::object& object, std::string_view key, const Command& command);
// Those that are declared, as a suite file or Kubernetes spells them.
boost::json::object ResourcesObject(const Resources& resources);

}  // namespace assay
