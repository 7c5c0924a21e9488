#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/installation.h"

namespace assay {

struct ServerSettings {
  Whereabouts where;
  std::string listen;
  std::string admin_token;
  bool no_sandbox = false;
  // Called once it listens. `first_token` is set if one had to be made.
  std::function<void(const std::string& url, const std::optional<std::string>& first_token)>
      announce;
};

// Until SIGTERM or SIGINT. Shards go on meanwhile, and the next server takes them up.
Result<> Serve(const ServerSettings& settings);

}  // namespace assay
