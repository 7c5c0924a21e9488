#pragma once

#include <boost/json/object.hpp>
#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "model/placement.h"

namespace assay {

enum class Level : std::uint8_t { kInfo, kWarning, kError };

// One line of JSON on standard error. Safe to call from any thread.
void Log(Level level, std::string_view event, const boost::json::object& fields = {});

void LogClusterTrouble(const std::string& cluster, const Error& error);
void LogClusterEvent(const std::string& cluster, const ClusterEvent& event);

}  // namespace assay
