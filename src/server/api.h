#pragma once

#include <map>
#include <mutex>

#include "control/rate_limit.h"
#include "server/api_document.h"
#include "server/call.h"
#include "server/leader.h"

namespace assay {

// The one way in. A request meets its route, its token, its rate and its role, in that order,
// before its body is read or anything is looked up for it.
class Api {
 public:
  Api(const Services& services, Leader& leader);

  RequestHandler Handler();

 private:
  using Proceed = std::function<void(Intake)>;

  void Receive(const Request& head, Proceed proceed);
  void Screen(const Operation& operation, const Request& head, Proceed proceed);
  Result<Token> Admit(Store& store, const Operation& operation, const std::string& token);
  Intake IntakeFor(const Operation& operation, const Token& caller);
  Result<Reply> Perform(const Operation& operation, const Token& caller, const Request& request,
                        Store& store);
  [[nodiscard]] Reply MetricsReply() const;
  void CheckHealth(Proceed proceed);

  const Services& services_;
  Leader& leader_;
  const ApiDocument document_;
  Routes routes_;
  Streams streams_;
  std::mutex mutex_;                        // Guards rates_.
  std::map<std::string, RateLimit> rates_;  // By token.
};

}  // namespace assay
