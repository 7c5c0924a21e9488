#include "server/pages.h"

#include "server/page_files.h"

namespace assay {
namespace {

constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

std::optional<Reply> Asset(const std::string& name) {
  const std::optional<std::string_view> content = PageFile(name);
  if (!content) return std::nullopt;
  // Its name holds a hash of its content.
  return Reply{.content_type = name.ends_with(".css") ? "text/css; charset=utf-8"
                                                      : "text/javascript; charset=utf-8",
               .headers = {{"Cache-Control", "public, max-age=31536000, immutable"}},
               .body = std::string(*content)};
}

// A program that mistypes a route must get an error, and not a page with the status 200.
bool WantsPage(const Request& request) {
  if (request.path == "/") return true;
  const std::string first = request.segments.empty() ? "" : request.segments.front();
  return first != "v1" && first != "auth" && request.Header("accept").contains("text/html");
}

}  // namespace

std::optional<Reply> PageFor(const Request& request) {
  if (request.method != "GET") return std::nullopt;
  if (request.path.starts_with("/assets/")) return Asset(request.path.substr(1));
  if (!WantsPage(request)) return std::nullopt;
  return Reply{.content_type = "text/html; charset=utf-8",
               .headers = {{"Content-Security-Policy", std::string(kPolicy)},
                           {"Cross-Origin-Opener-Policy", "same-origin"},
                           {"Referrer-Policy", "same-origin"},
                           {"Cache-Control", "no-cache"}},
               .body = std::string(PageFile("index.html").value_or(""))};
}

std::string_view ReportTemplate() { return PageFile("report.html").value_or(""); }

}  // namespace assay
