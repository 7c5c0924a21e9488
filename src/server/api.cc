#include "server/api.h"

#include "base/enum_names.h"
#include "base/text.h"
#include "model/limits.h"
#include "platform/tokens.h"
#include "server/log.h"
#include "server/pages.h"

namespace assay {
namespace {

constexpr std::string_view kMetrics = "getMetrics";

Reply NoRoute(const std::vector<const Operation*>& at_path) {
  if (at_path.empty()) return Problem(404, "there is no such route; /openapi.json lists them");
  std::vector<std::string> methods;
  methods.reserve(at_path.size());
  for (const Operation* operation : at_path) methods.push_back(operation->method);
  Reply reply = Problem(405, "this route takes " + Join(methods, " and "));
  reply.headers.emplace_back("Allow", Join(methods, ", "));
  return reply;
}

}  // namespace

Api::Api(const Services& services, Leader& leader)
    : services_(services), leader_(leader), routes_(AllRoutes()), streams_(services) {}

RequestHandler Api::Handler() {
  return [this](const Request& head, Proceed proceed) { Receive(head, std::move(proceed)); };
}

void Api::Receive(const Request& head, Proceed proceed) {
  const std::vector<const Operation*> at_path = document_.At(head);
  const auto found = std::ranges::find(at_path, head.method, &Operation::method);
  if (found == at_path.end()) {
    std::optional<Reply> page = at_path.empty() ? PageFor(head) : std::nullopt;
    proceed({.answer = page ? std::move(*page) : NoRoute(at_path)});
    return;
  }
  const Operation& operation = **found;
  if (operation.for_runners) {
    proceed(leader_.routes().Receive(head));
  } else if (operation.id == "getOpenApi") {
    proceed({.answer = Reply{.body = document_.Text()}});
  } else if (operation.id == "getHealth") {
    CheckHealth(std::move(proceed));
  } else if (operation.id == kMetrics && !services_.config.Get()->metrics_need_token) {
    proceed({.answer = MetricsReply()});
  } else {
    Screen(operation, head, std::move(proceed));
  }
}

void Api::Screen(const Operation& operation, const Request& head, Proceed proceed) {
  const auto done = [this, &operation, proceed = std::move(proceed)](const Result<Token>& caller) {
    Intake intake =
        caller ? IntakeFor(operation, *caller) : Intake{.answer = ProblemFor(caller.error())};
    if (intake.answer) services_.metrics.CountResponse(intake.answer->status);
    proceed(std::move(intake));
  };
  const std::string token = head.BearerToken();
  if (token.empty()) {
    done(Fail(ErrorCode::kUnknownCaller, "a token is needed, as `Authorization: Bearer TOKEN`"));
    return;
  }
  services_.storage.Ask<Token>(
      Lane::kQueries,
      [this, &operation, token](Store& store) { return Admit(store, operation, token); }, done);
}

Result<Token> Api::Admit(Store& store, const Operation& operation, const std::string& token) {
  const TimePoint now = services_.clock.Now();
  Token caller = ASSAY_TRY(Authenticate(store, token, now));
  const int rate = services_.config.Get()->limits.requests_per_second;
  if (const std::lock_guard lock(mutex_); !rates_[caller.id].Allow(rate, now)) {
    return Fail(ErrorCode::kTooMany, "a token may make {} a second", Plural(rate, "request"));
  }
  if (const Role needed = operation.role.value_or(Role::kViewer); caller.role < needed) {
    return Fail(ErrorCode::kForbidden, "this needs the role {}, and the token has {}", Name(needed),
                Name(caller.role));
  }
  if (operation.for_operators && caller.tenant != kEveryTenant) {
    return Fail(ErrorCode::kForbidden,
                "this concerns every tenant, so it needs a token for every tenant");
  }
  return caller;
}

Intake Api::IntakeFor(const Operation& operation, const Token& caller) {
  if (operation.id == kMetrics) return {.answer = MetricsReply()};
  const auto handle = [this, &operation, caller](Request request, const Respond& respond) {
    const auto finish = [this, &operation, caller, path = request.path, respond](Reply reply) {
      services_.metrics.CountResponse(reply.status);
      if (operation.method != "GET") {
        Log(Level::kInfo, "request",
            {{"method", operation.method},
             {"path", path},
             {"status", reply.status},
             {"token", caller.id},
             {"tenant", caller.tenant}});
        leader_.Nudge();
      }
      respond(std::move(reply));
    };
    services_.storage.Answer(
        operation.slow ? Lane::kTransfers : Lane::kQueries,
        [this, &operation, caller, request = std::move(request)](Store& store) {
          return Perform(operation, caller, request, store);
        },
        finish);
  };
  if (operation.takes_file)
    return {.body_limit = kMaxUploadBytes, .spool = services_.storage.spool(), .handle = handle};
  return {.body_limit = kMaxRequestBytes, .handle = handle};
}

Result<Reply> Api::Perform(const Operation& operation, const Token& caller, const Request& request,
                           Store& store) {
  auto parameters = document_.Parameters(operation, request);
  if (!parameters) return Problem(400, parameters.error().message);
  auto body = document_.Body(operation, request);
  if (!body) return Problem(400, body.error().message);
  const std::shared_ptr<const Config> config = services_.config.Get();
  return routes_.at(operation.id)({.services = &services_,
                                   .streams = &streams_,
                                   .config = *config,
                                   .vault = services_.vault,
                                   .store = store,
                                   .caller = caller,
                                   .request = request,
                                   .parameters = std::move(*parameters),
                                   .body = std::move(*body),
                                   .now = services_.clock.Now()});
}

Reply Api::MetricsReply() const {
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = services_.metrics.Text()};
}

void Api::CheckHealth(Proceed proceed) {
  const auto check = [this](Store& store) -> Result<Reply> {
    ASSAY_TRY(store.tokens().Find(""));
    return JsonReply(boost::json::object{{"status", "ok"}, {"reconciling", leader_.leading()}});
  };
  services_.storage.Answer(Lane::kQueries, check, [proceed = std::move(proceed)](Reply reply) {
    proceed({.answer = std::move(reply)});
  });
}

}  // namespace assay
