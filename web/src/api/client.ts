import { onlineManager } from "@tanstack/react-query";
import { withQuery, type Query } from "../lib/address";
import { Problem } from "./problem";
import type { Answer, Input, Method, Route } from "./types";

/** Which of a person's grants a call acts under. */
export interface Caller {
  tenant?: string;
  csrfToken?: string;
  signal?: AbortSignal;
}

interface AnyInput {
  path?: Record<string, string | number>;
  query?: Query;
  body?: unknown;
}

export function addressOf<M extends Method, P extends Route<M>>(route: P, input: Input<M, P>) {
  const { path = {}, query = {} } = input as AnyInput;
  const filled = route.replace(/\{(\w+)\}/g, (_, name: string) =>
    encodeURIComponent(path[name] ?? ""),
  );
  return withQuery(filled, query);
}

function unreachable(): Problem {
  onlineManager.setOnline(false);
  return new Problem(0, "The server does not answer.");
}

export async function send<M extends Method, P extends Route<M>>(
  method: M,
  route: P,
  input: Input<M, P>,
  caller: Caller = {},
): Promise<Response> {
  const { body } = input as AnyInput;
  const headers = new Headers();
  if (caller.tenant) headers.set("Assay-Tenant", caller.tenant);
  if (caller.csrfToken && method !== "get") headers.set("X-CSRF-Token", caller.csrfToken);
  if (body) headers.set("Content-Type", "application/json");
  const response = await fetch(addressOf<M, P>(route, input), {
    method: method.toUpperCase(),
    headers,
    body: body ? JSON.stringify(body) : undefined,
    signal: caller.signal,
  }).catch((error: unknown) => {
    throw caller.signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => null)) as { detail?: string } | null;
  // Only a proxy in front of the server answers so without saying why.
  if (!problem?.detail && response.status >= 502) throw unreachable();
  throw new Problem(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

export async function call<M extends Method, P extends Route<M>>(
  method: M,
  route: P,
  input: Input<M, P>,
  caller?: Caller,
): Promise<Answer<M, P>> {
  return (await (await send(method, route, input, caller)).json()) as Answer<M, P>;
}
