// Declares the routes that the server answers by itself: health, metrics, and the runner's
// protocol.

#include "api/common_fields.h"
#include "features/registry.h"

namespace assay {
namespace {

struct Liveness {
  std::string status;

  static schema::Table Fields() {
    return {Required("status", &Liveness::status, schema::OneOf({"ok"}))};
  }
};

struct Readiness : Liveness {
  bool reconciling = false;

  static schema::Table Fields() {
    return {Inherited<Readiness, Liveness>(),
            Required("reconciling", &Readiness::reconciling)
                .Doc("Whether it is the one that drives the runs.")};
  }
};

// A runner has the token of one shard attempt, and acts on that attempt alone. Its messages are in
// model/protocol.h, and are no part of the public API.
AnyRoute RunnerRoute(std::string_view id, std::string_view address, std::string_view summary) {
  return DeclareRoute<NoInput>(
      id, address, summary,
      {.content_type = address.starts_with("GET") ? "application/octet-stream" : "application/json",
       .audience = Audience::kRunner,
       .takes_file = address.starts_with("PUT")});
}

}  // namespace

Routes ServerRoutes() {
  return {
      DeclareRoute<NoInput, Readiness>("getHealth", "GET /healthz",
                                       "Whether this server can reach its database",
                                       {.answer = "It can take requests.",
                                        .audience = Audience::kAnyone,
                                        .self_report = SelfReport::kHealth}),
      DeclareRoute<NoInput, Liveness>(
          "getLiveness", "GET /livez", "Whether this server's capacity loops are going round",
          {.description = "For a liveness probe. It asks nothing of the database or of a cluster.",
           .answer = "No loop has been stuck for ten minutes beyond its period.",
           .audience = Audience::kAnyone,
           .self_report = SelfReport::kLiveness}),
      DeclareRoute<NoInput>(
          "getMetrics", "GET /metrics", "Metrics for Prometheus",
          {.description = "A token of every tenant gets each series. Others get totals that name "
                          "no tenant, repository or suite, or with `metricsNeedToken` nothing.",
           .answer = "The text format.",
           .content_type = "text/plain",
           .audience = Audience::kAnyone,
           .every_tenant = true,
           .self_report = SelfReport::kMetrics}),
      DeclareRoute<NoInput>("getOpenApi", "GET /openapi.json", "This document",
                            {.answer = "OpenAPI 3.1.",
                             .content_type = "application/json",
                             .audience = Audience::kAnyone,
                             .self_report = SelfReport::kOpenApi}),
      RunnerRoute("joinShard", "POST /v1/runner/join", "Trade a pod's own token for a lease"),
      RunnerRoute("claimShard", "POST /v1/runner/claim", "What this shard is to run"),
      RunnerRoute("pinCommit", "POST /v1/runner/commit", "Agree on the commit of a branch"),
      RunnerRoute("listUnits", "POST /v1/runner/listing", "The tests that this shard found"),
      RunnerRoute("report", "POST /v1/runner/report", "Results and output, and a request for work"),
      RunnerRoute("getSource", "GET /v1/runner/source", "The run's bundle or its files from git"),
      RunnerRoute("getData", "GET /v1/runner/data",
                  "A file of the suite's `data`, or 503 while it is on its way"),
      RunnerRoute("getServiceLog", "GET /v1/runner/service-log",
                  "The output of one of this pod's sidecars"),
      RunnerRoute("getCache", "GET /v1/runner/cache", "A cache that this run may read"),
      RunnerRoute("putCache", "PUT /v1/runner/cache", "Save a cache"),
      RunnerRoute("getPacks", "GET /v1/runner/reuse",
                  "The reusable results that this run may read"),
      RunnerRoute("putPack", "PUT /v1/runner/reuse", "Store reusable results"),
      RunnerRoute("getPart", "GET /v1/runner/part",
                  "Native results that a runner of this run has stored"),
      RunnerRoute("putPart", "PUT /v1/runner/part", "Store native results"),
      RunnerRoute("putArtifact", "PUT /v1/runner/artifact", "Attach a file")};
}

}  // namespace assay
