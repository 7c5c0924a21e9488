#pragma once

#include <vector>

#include "formats/yaml_reading.h"
#include "model/suite.h"

// A suite's `services` and `data`.

namespace assay {

Result<std::vector<Service>> ReadServices(const yaml::Entry& entry);
Result<std::vector<DataFile>> ReadDataFiles(const yaml::Entry& entry);

}  // namespace assay
