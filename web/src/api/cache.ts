import { MutationCache, onlineManager, QueryCache, QueryClient } from "@tanstack/react-query";
import { call } from "./client";
import { statusOf } from "./problem";

export const sessionKey = ["session"];
const probeEveryMs = 1500;

/** While the server is away every query pauses, and one probe waits for its return. */
function probeWhileOffline() {
  let timer: number | undefined;
  const probe = () => {
    call("get", "/auth/session", {}).then(
      () => onlineManager.setOnline(true),
      () => undefined,
    );
  };
  onlineManager.subscribe((online) => {
    clearInterval(timer);
    if (!online) timer = setInterval(probe, probeEveryMs);
  });
}

export function newCache(): QueryClient {
  const onError = (error: unknown) => {
    if (statusOf(error) === 401) void cache.invalidateQueries({ queryKey: sessionKey });
  };
  const cache: QueryClient = new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      queries: {
        staleTime: 2000,
        retry: (failures, error) => {
          const status = statusOf(error);
          // With no status, the answer was cut short.
          return status === 0 || (failures < 3 && [undefined, 429, 503].includes(status));
        },
        retryDelay: 1000,
      },
      // A change is never kept to be sent later, when its author has stopped watching.
      mutations: { networkMode: "always" },
    },
  });
  probeWhileOffline();
  return cache;
}
