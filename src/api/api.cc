#include "api/api.h"

#include "base/text.h"
#include "features/auth/cookies.h"
#include "features/auth/tokens.h"
#include "features/registry.h"
#include "model/limits.h"
#include "server/log.h"
#include "server/pages.h"

namespace assay {
namespace {

Reply NoRoute(const std::vector<const Operation*>& at_path) {
  if (at_path.empty()) return Problem(404, "there is no such route; /openapi.json lists them");
  std::vector<std::string> methods;
  methods.reserve(at_path.size());
  for (const Operation* operation : at_path) methods.emplace_back(operation->spec.method);
  Reply reply = Problem(405, "this route takes " + Join(methods, " and "));
  reply.headers.emplace_back("Allow", Join(methods, ", "));
  return reply;
}

// Another site could point a name of its own at loopback, and its pages would count as ours.
bool IsAddressedTo(const Embedded& embedded, const Request& head) {
  const std::string& own = embedded.authority;
  std::string host = Lowercase(head.Header("host"));
  if (own.ends_with(":80") && !host.ends_with(":80")) host += ":80";
  return host == own || host == "localhost" + own.substr(own.rfind(':'));
}

bool NeedsServer(const Operation& operation) {
  return operation.for_runners() ||
         (operation.spec.options.needs_server && operation.spec.method != "GET");
}

Reply MetricsReply(std::string text) {
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(text)};
}

// It asks nothing of the database, since a restart would not mend that.
Reply LivenessOf(const Leader* leader) {
  if (leader != nullptr && !leader->Stalled().empty())
    return Problem(503, "a capacity loop has stopped going round");
  return JsonReply(boost::json::object{{"status", "ok"}});
}

}  // namespace

Api::Api(const Services& services, Leader* leader)
    : services_(services),
      leader_(leader),
      routes_(AllRoutes()),
      authenticator_(services),
      streams_(services, authenticator_),
      auth_(services, document_, authenticator_) {}

RequestHandler Api::Handler() {
  return [this](const Request& head, Proceed proceed) { Receive(head, std::move(proceed)); };
}

void Api::Receive(const Request& head, Proceed proceed) {
  const Embedded* embedded = services_.embedded;
  if (embedded != nullptr && !IsAddressedTo(*embedded, head)) {
    proceed({.answer = Problem(403, "`assay open` answers only at " + embedded->authority)});
    return;
  }
  const std::vector<const Operation*> at_path = document_.At(head);
  const auto found = std::ranges::find(at_path, head.method,
                                       [](const Operation* one) { return one->spec.method; });
  if (found == at_path.end()) {
    std::optional<Reply> page = at_path.empty() ? PageFor(head) : std::nullopt;
    proceed({.answer = page ? std::move(*page) : NoRoute(at_path)});
    return;
  }
  const Operation& operation = **found;
  const SelfReport self_report = operation.spec.options.self_report;
  if (embedded != nullptr && NeedsServer(operation)) {
    proceed(
        {.answer = Problem(403,
                           "`assay open` only shows a data folder; start runs with `assay run`, "
                           "and use `assay serve` for schedules, secrets, clusters and tokens")});
  } else if (operation.for_runners()) {
    proceed(leader_->routes().Receive(head));
  } else if (operation.segments.front() == "auth") {
    proceed(auth_.Receive(operation));
  } else if (self_report == SelfReport::kOpenApi) {
    proceed({.answer = Reply{.body = document_.Text()}});
  } else if (self_report == SelfReport::kHealth) {
    CheckHealth(std::move(proceed));
  } else if (self_report == SelfReport::kLiveness) {
    proceed({.answer = LivenessOf(leader_)});
  } else if (self_report == SelfReport::kMetrics && embedded == nullptr &&
             !services_.config.Get()->metrics_need_token) {
    ShowOpenMetrics(operation, head, std::move(proceed));
  } else {
    Authenticate(operation, head, std::move(proceed));
  }
}

void Api::Authenticate(const Operation& operation, const Request& head, Proceed proceed) {
  const auto done = [this, &operation, proceed = std::move(proceed)](const Result<Token>& caller) {
    RequestPlan plan = caller ? PlanRequest(operation, *caller)
                              : RequestPlan{.answer = ProblemFor(caller.error())};
    if (plan.answer) services_.metrics.CountResponse(plan.answer->status);
    proceed(std::move(plan));
  };
  if (head.BearerToken().empty() &&
      BrowserSecurity(*services_.config.Get(), head).Read(Cookie::kSession).empty()) {
    done(Fail(ErrorCode::kUnknownCaller, "a token is needed, as `Authorization: Bearer TOKEN`"));
    return;
  }
  services_.storage.Ask<Token>(
      WorkQueue::kQueries,
      [this, &operation, head](Store& store) {
        return authenticator_.Admit(store, operation, head);
      },
      done);
}

RequestPlan Api::PlanRequest(const Operation& operation, const Token& caller) {
  if (operation.spec.options.self_report == SelfReport::kMetrics)
    return {.answer = MetricsReply(services_.metrics.Text())};
  const auto handle = [this, &operation, caller](Request request, const Respond& respond) {
    const auto finish = [this, &operation, caller, path = request.path, respond](Reply reply) {
      services_.metrics.CountResponse(reply.status);
      if (operation.spec.method != "GET" && leader_ != nullptr) {
        Log(Level::kInfo, "request",
            {{"method", operation.spec.method},
             {"path", path},
             {"status", reply.status},
             {"token", caller.id},
             {"caller", caller.name},
             {"tenant", caller.tenant}});
        leader_->Nudge();
      }
      respond(std::move(reply));
    };
    services_.storage.Answer(
        operation.spec.options.slow ? WorkQueue::kTransfers : WorkQueue::kQueries,
        [this, &operation, caller, request = std::move(request)](Store& store) {
          return Perform(operation, caller, request, store);
        },
        finish);
  };
  if (operation.spec.options.takes_file)
    return {.body_limit = kMaxUploadBytes, .spool = services_.storage.spool(), .handle = handle};
  return {.body_limit = kMaxRequestBytes, .handle = handle};
}

Result<Reply> Api::Perform(const Operation& operation, const Token& caller, const Request& request,
                           Store& store) {
  const std::shared_ptr<const Config> config = services_.config.Get();
  Call call{.services = &services_,
            .streams = &streams_,
            .config = *config,
            .vault = services_.vault,
            .store = store,
            .blobs = services_.storage.blobs(),
            .caller = caller,
            .request = request,
            .now = services_.clock.Now()};
  if (const Result<> read = document_.ReadInput(operation, call); !read)
    return Problem(400, read.error().message);
  return operation.route.serve(call);
}

// Only a token of every tenant is shown names. One that is not in force is refused, so that a
// scraper whose token has expired shows as down.
void Api::ShowOpenMetrics(const Operation& operation, const Request& head, Proceed proceed) {
  if (head.BearerToken().empty()) {
    proceed({.answer = MetricsReply(services_.metrics.Totals())});
    return;
  }
  const auto show = [this, &operation, head](Store& store) -> Result<Reply> {
    const Result<Token> caller = authenticator_.Admit(store, operation, head);
    if (caller) return MetricsReply(services_.metrics.Text());
    if (caller.error().code != ErrorCode::kForbidden) return std::unexpected(caller.error());
    return MetricsReply(services_.metrics.Totals());
  };
  services_.storage.Answer(WorkQueue::kQueries, show, [proceed = std::move(proceed)](Reply reply) {
    proceed({.answer = std::move(reply)});
  });
}

void Api::CheckHealth(Proceed proceed) {
  const auto check = [this](Store& store) -> Result<Reply> {
    ASSAY_TRY(FindInForce(store, "", services_.clock.Now()));
    return JsonReply(boost::json::object{
        {"status", "ok"}, {"reconciling", leader_ != nullptr && leader_->leading()}});
  };
  services_.storage.Answer(WorkQueue::kQueries, check, [proceed = std::move(proceed)](Reply reply) {
    proceed({.answer = std::move(reply)});
  });
}

}  // namespace assay
