#pragma once

// A route is declared once, beside its handler. The server's dispatch, the checks of its input, its
// part of the OpenAPI document and the client's call all come from that declaration.

#include "features/auth/rules/token.h"
#include "net/http_messages.h"
#include "schema/serialize.h"

namespace assay {

struct Call;

// Who may call a route. kRole is the default, so that a slip cannot make a route public.
enum class Audience : std::uint8_t { kRole, kRunner, kAnyone };

// What a route says of the server itself. Api answers these with no handler.
enum class SelfReport : std::uint8_t { kNone, kOpenApi, kHealth, kLiveness, kMetrics };

struct RouteOptions {
  std::string_view description;
  std::string_view answer = "Done.";  // Describes a success.
  unsigned status = 200;
  unsigned other_status = 0;      // A second success, which the handler sets on its Call.
  std::string_view content_type;  // Of the answer, if the handler returns a Reply that is not JSON.
  Audience audience = Audience::kRole;
  bool every_tenant = false;  // It needs a token for every tenant.
  bool slow = false;          // It may wait for the blob store, so it runs on threads of its own.
  bool takes_file = false;    // The body is a file, which the handler finds in `call.request`.
  bool needs_server = false;  // A data folder cannot answer it.
  bool stored_form = false;   // The answer is in its stored form, for the command line.
  SelfReport self_report = SelfReport::kNone;
};

struct RouteSpec {
  std::string_view id;  // OpenAPI's operationId.
  std::string_view method;
  std::string_view path;     // Such as "/v1/secrets/{name}".
  Role role = Role::kAdmin;  // The least that may call it.
  std::string_view summary;
  RouteOptions options;
};

// The request of a route that takes nothing.
struct NoInput {
  static schema::Table Fields();
};

// `Input` has a field table. `Output` has one too, or else is a Reply, such as a file or a stream.
template <typename Input, typename Output>
struct Route {
  RouteSpec spec;
  // Null for a route that the server answers by itself, and that is declared for the document.
  Result<Output> (*handle)(const Call&, const Input&) = nullptr;
};

// `address` is the method and the path, such as "PUT /v1/secrets/{name}". A route that no command
// calls needs no name: it can stand in its feature's list as it is.
template <typename Input, typename Output>
constexpr Route<Input, Output> MakeRoute(Result<Output> (*handle)(const Call&, const Input&),
                                         std::string_view id, std::string_view address, Role role,
                                         std::string_view summary, RouteOptions options = {}) {
  const std::size_t space = address.find(' ');
  return {{id, address.substr(0, space), address.substr(space + 1), role, summary, options},
          handle};
}

// The same for a route that the server answers by itself, before it makes a Call.
template <typename Input, typename Output = Reply>
constexpr Route<Input, Output> DeclareRoute(std::string_view id, std::string_view address,
                                            std::string_view summary, RouteOptions options) {
  return MakeRoute<Input, Output>(nullptr, id, address, Role::kViewer, summary, options);
}

// Returns where a field of the route's input travels. It is kDefault for the path and the body.
schema::Place PlaceOf(const RouteSpec& spec, const schema::Field& field);
bool IsInPath(const RouteSpec& spec, const schema::Field& field);

// Reads and checks a route's input from one JSON object that has all of its fields.
Result<> ParseInput(const schema::Table& table, const boost::json::value& fields, void* input);

// The same from a call's request, and the reply to that call. They keep Call out of this header.
Result<> ParseInput(const schema::Table& table, const Call& call, void* input);
Reply ReplyTo(const Call& call, const RouteSpec& spec, const schema::Type& type,
              const void* answer);

// A route without its types.
struct AnyRoute {
  template <typename Input, typename Output>
  AnyRoute(const Route<Input, Output>& route)
      : spec(route.spec), input(schema::TableOf<Input>()), output(schema::Default<Output>().type) {
    if (route.handle == nullptr) return;
    serve = [route](const Call& call) -> Result<Reply> {
      Input given;
      ASSAY_TRY(ParseInput(*schema::TableOf<Input>(), call, &given));
      if constexpr (std::same_as<Output, Reply>) {
        return route.handle(call, given);
      } else {
        const Output answer = ASSAY_TRY(route.handle(call, given));
        return ReplyTo(call, route.spec, *schema::TableOf<Output>(), &answer);
      }
    };
  }

  RouteSpec spec;
  std::shared_ptr<const schema::Table> input;
  schema::TypePointer output;  // Null for a Reply.
  std::function<Result<Reply>(const Call&)> serve;
};

using Routes = std::vector<AnyRoute>;

}  // namespace assay
