#include "net/http_messages.h"

#include <boost/json.hpp>

#include "base/text.h"

namespace assay {
namespace {

std::string_view TitleOf(unsigned status) {
  static const std::map<unsigned, std::string_view> kTitles = {
      {400, "Bad Request"},
      {401, "Unauthorized"},
      {403, "Forbidden"},
      {404, "Not Found"},
      {405, "Method Not Allowed"},
      {409, "Conflict"},
      {410, "Gone"},
      {413, "Content Too Large"},
      {422, "Unprocessable Content"},
      {429, "Too Many Requests"},
      {431, "Request Header Fields Too Large"},
      {503, "Service Unavailable"}};
  return kTitles.contains(status) ? kTitles.at(status) : "Internal Server Error";
}

unsigned StatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kUnknownCaller:
      return 401;
    case ErrorCode::kForbidden:
      return 403;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kConflict:
      return 409;
    case ErrorCode::kLeaseLost:
      return 410;
    case ErrorCode::kInvalid:
      return 422;
    case ErrorCode::kTooMany:
      return 429;
    case ErrorCode::kUnavailable:
      break;
  }
  return 503;
}

}  // namespace

std::string Request::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string Request::Query(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

std::string Request::BearerToken() const {
  constexpr std::string_view kScheme = "bearer ";
  const std::string value = Header("authorization");
  if (!Lowercase(value).starts_with(kScheme)) return "";
  return std::string(Trim(std::string_view(value).substr(kScheme.size())));
}

Reply Problem(unsigned status, std::string_view detail) {
  constexpr std::size_t kMaxDetailBytes = 2000;
  Reply reply{.status = status,
              .content_type = "application/problem+json",
              .body = boost::json::serialize(
                  boost::json::object{{"type", "about:blank"},
                                      {"title", TitleOf(status)},
                                      {"status", status},
                                      {"detail", Clip(detail, kMaxDetailBytes)}})};
  if (status == 401) reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503) reply.headers.emplace_back("Retry-After", "1");
  return reply;
}

Reply Problem(const Error& error) { return Problem(StatusOf(error.code), error.message); }

}  // namespace assay
