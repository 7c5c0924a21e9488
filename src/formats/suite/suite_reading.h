#pragma once

#include <span>
#include <string>

#include "formats/suite/suite_settings.h"
#include "formats/yaml_reading.h"
#include "model/suite.h"

namespace assay {

// One suite, from a suite file or a request. The entry's key is its name.
Result<Suite> ReadSuite(const yaml::Entry& entry, std::span<const std::string> frameworks);

Result<Command> ReadCommand(const yaml::Entry& entry);
Result<int> ReadUserId(const yaml::Entry& entry);
Result<Resources> ReadResources(const yaml::Entry& entry);
Result<std::string> ReadSecretName(const yaml::Entry& entry);

}  // namespace assay
