import { useQuery } from "@tanstack/react-query";
import { call } from "./client";
import { useScope } from "./scope";
import type { Input, Route } from "./types";

interface Options {
  enabled?: boolean;
  refetchInterval?: number;
  staleTime?: number;
  /** Whose grant to use, if not that of the tenant in the address. */
  tenant?: string;
}

export function useGet<P extends Route<"get">>(
  route: P,
  input: Input<"get", P>,
  { tenant, ...options }: Options = {},
) {
  const caller = useScope().callerFor(tenant);
  return useQuery({
    queryKey: [route, input, caller.tenant],
    queryFn: ({ signal }) => call("get", route, input, { ...caller, signal }),
    ...options,
  });
}

/** The tenants that this person can choose among. */
export function useTenants(): string[] {
  const { session, seesAll } = useScope();
  const queue = useGet("/v1/queue", {}, { enabled: seesAll, staleTime: Infinity, tenant: "*" });
  const named = [...session.user.grants, ...(queue.data?.queues ?? [])].map((one) => one.tenant);
  return [...new Set(named)].filter((name) => name !== "*").sort();
}
