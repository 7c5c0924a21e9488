#pragma once

#include "server/sign_in/issuers.h"
#include "server/sign_in/session_routes.h"

namespace assay {

// /auth/token. It may wait for the job's issuer.
Reply ExchangeToken(const AuthCall& call, Issuers& issuers);

}  // namespace assay
