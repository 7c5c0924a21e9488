#include "server/runner_routes.h"

#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "model/wire.h"

namespace assay {
namespace {

constexpr std::size_t kMaxStrangerBody = 64U << 10U;

HttpResponse Problem(unsigned status, std::string_view detail) {
  return {.status = status,
          .body = boost::json::serialize(
              boost::json::object{{"status", status}, {"detail", ValidUtf8(detail)}})};
}

unsigned StatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return 400;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kLeaseLost:
      return 410;
    default:
      break;
  }
  return 503;
}

Result<std::string> Route(Platform& platform, const HttpRequest& request) {
  const std::string& token = request.bearer_token;
  if (request.method == "POST" && request.target == kClaimRoute) {
    return Encode(ASSAY_TRY(platform.ClaimShard(token)));
  }
  if (request.method == "POST" && request.target == kListingRoute) {
    const Listing listing = ASSAY_TRY(Decode<Listing>(request.body));
    return Encode(ASSAY_TRY(platform.List(token, listing)));
  }
  if (request.method == "POST" && request.target == kReportRoute) {
    Report report = ASSAY_TRY(Decode<Report>(request.body));
    return Encode(ASSAY_TRY(platform.Ingest(token, std::move(report))));
  }
  return Fail(ErrorCode::kNotFound, "there is no such route");
}

}  // namespace

HttpService RunnerRoutes(Platform& platform) {
  return {.body_limit =
              [&platform](const HttpRequest& request) {
                return platform.HasLease(request.bearer_token) ? kMaxRunnerRequestBytes
                                                               : kMaxStrangerBody;
              },
          .handle = [&platform](const HttpRequest& request) -> HttpResponse {
            if (!platform.HasLease(request.bearer_token)) {
              return Problem(401, "this token holds no lease");
            }
            auto body = Route(platform, request);
            if (body) return {.body = std::move(*body)};
            return Problem(StatusOf(body.error().code), body.error().message);
          }};
}

}  // namespace assay
