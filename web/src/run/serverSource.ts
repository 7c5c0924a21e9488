import { addressOf, call, send } from "../api/client";
import type { RunSource } from "./source";

/** The server acts for the tenant of the run in the path, so these calls name none. */
export function serverSource(runId: string): RunSource {
  const path = { runId };
  return {
    triage: () => call("get", "/v1/runs/{runId}/triage", { path }),
    explanation: () => call("get", "/v1/runs/{runId}/explanation", { path }),
    attempts: async () => (await call("get", "/v1/runs/{runId}/attempts", { path })).attempts,
    artifacts: async () => (await call("get", "/v1/runs/{runId}/artifacts", { path })).artifacts,
    tests: (query) => call("get", "/v1/runs/{runId}/tests", { path, query }),
    results: async (test) =>
      (await call("get", "/v1/runs/{runId}/results", { path, query: { test, limit: 20_000 } }))
        .results,
    output: async (sequence) =>
      (
        await send("get", "/v1/runs/{runId}/results/{sequence}/output", {
          path: { runId, sequence },
        })
      ).text(),
    async log(attempt, offset, limit) {
      const response = await send("get", "/v1/runs/{runId}/attempts/{attempt}/log", {
        path: { runId, attempt },
        query: { offset, limit },
      });
      const bytes = new Uint8Array(await response.arrayBuffer());
      return {
        bytes,
        next: Number(response.headers.get("Assay-Next-Offset") ?? offset + bytes.length),
      };
    },
    artifactAddress: ({ name, shardAttempt }) =>
      addressOf<"get", "/v1/runs/{runId}/attempts/{attempt}/artifact">(
        "/v1/runs/{runId}/attempts/{attempt}/artifact",
        { path: { runId, attempt: shardAttempt }, query: { name } },
      ),
  };
}
