#pragma once

#include <boost/json/value.hpp>

#include "model/config.h"
#include "store/store.h"

namespace assay {

// Call it in the transaction of the change itself.
Result<> Audit(Store& store, const Author& author, const std::string& tenant, std::string action,
               const std::string& subject,
               const boost::json::value& details = boost::json::object());

// Records the tenant's policy, quarantine rules and, if `with_quotas`, quotas, where they are not
// as they were last seen. Returns the version of its policy.
Result<std::int64_t> AuditSettings(Store& store, const Tenant& tenant, bool with_quotas,
                                   const Author& author);

}  // namespace assay
