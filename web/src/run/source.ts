import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import type {
  Answer,
  Artifact,
  Explanation,
  Input,
  Result,
  Run,
  ShardAttempt,
  Triage,
} from "../api/types";

export type TestQuery = NonNullable<Input<"get", "/v1/runs/{runId}/tests">["query"]>;
export type TestPage = Answer<"get", "/v1/runs/{runId}/tests">;

/** Where a run's view gets its evidence: from a server, or from the report's own file. */
export interface RunSource {
  triage(): Promise<Triage>;
  explanation(): Promise<Explanation>;
  attempts(): Promise<ShardAttempt[]>;
  artifacts(): Promise<Artifact[]>;
  tests(query: TestQuery): Promise<TestPage>;
  results(test: string): Promise<Result[]>;
  /** Null if this source does not hold it. */
  output(sequence: number): Promise<string | null>;
  /** The bytes are empty when there is no more yet. */
  log(attempt: number, offset: number, limit: number): Promise<{ bytes: Uint8Array; next: number }>;
  /** Absent if this source does not hold the files. */
  artifactAddress?: (artifact: Artifact) => string;
}

export const RunContext = createContext<{
  run: Run;
  source: RunSource;
  mayQuarantine: boolean;
} | null>(null);

export function useRun() {
  const context = use(RunContext);
  if (!context) throw new Error("no run is shown");
  return context;
}

/** Asks again and again while the run goes on, and once more when it has ended. */
export function freshness(run: Run, everyMs: number) {
  return run.verdict ? { staleTime: Infinity } : { refetchInterval: everyMs };
}

export function useEvidence<T>(
  key: unknown[],
  read: (source: RunSource) => Promise<T>,
  everyMs = 2000,
) {
  const { run, source } = useRun();
  return useQuery({
    queryKey: ["run", run.runId, run.verdict, ...key],
    queryFn: () => read(source),
    placeholderData: keepPreviousData,
    ...freshness(run, everyMs),
  });
}

export const useTriage = () => useEvidence(["triage"], (source) => source.triage(), 4000);
export const useAttempts = () => useEvidence(["attempts"], (source) => source.attempts());
export const useArtifacts = () => useEvidence(["artifacts"], (source) => source.artifacts(), 5000);
export const useExplanation = () =>
  useEvidence(["explanation"], (source) => source.explanation(), 4000);
