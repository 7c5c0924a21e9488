import { createContext, use } from "react";
import { useSearchParams } from "react-router";
import { grantFor, mayAct } from "../lib/grants";
import type { Role, Session } from "./types";

export type SignedIn = Session & Required<Pick<Session, "user">>;
export const SessionContext = createContext<SignedIn | null>(null);

/** Who is looking, and at which tenant. `tenant` is undefined when that is all of them. */
export function useScope() {
  const session = use(SessionContext);
  const [address] = useSearchParams();
  if (!session) throw new Error("nobody is signed in");
  const { grants, csrfToken } = session.user;
  const seesAll = grants.some((grant) => grant.tenant === "*");
  const tenant = address.get("tenant") || (seesAll ? undefined : grants[0]?.tenant);
  return {
    session,
    tenant,
    seesAll,
    may: (role: Role, of = tenant) => mayAct(grants, role, of),
    callerFor: (of = tenant) => ({ tenant: grantFor(grants, of)?.tenant, csrfToken }),
  };
}
