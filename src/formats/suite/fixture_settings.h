#pragma once

#include <boost/json/value.hpp>

#include "formats/yaml_reading.h"
#include "model/suite.h"

// A suite's `services` and `data`. Each writer gives what its reader reads back.

namespace assay {

Result<std::vector<Service>> ReadServices(const yaml::Entry& entry);
boost::json::object ServicesObject(const std::vector<Service>& services);

Result<std::vector<DataFile>> ReadDataFiles(const yaml::Entry& entry);
boost::json::array DataFilesArray(const std::vector<DataFile>& files);

}  // namespace assay
