import type { Grant, Role } from "../api/types";

export const roles: readonly Role[] = ["viewer", "submitter", "maintainer", "admin"];

/** The highest grant that covers a tenant, or all of them if none is named. */
export function grantFor(grants: Grant[], tenant = "*"): Grant | undefined {
  return grants
    .filter((grant) => grant.tenant === tenant || grant.tenant === "*")
    .sort((a, b) => roles.indexOf(b.role) - roles.indexOf(a.role))[0];
}

export function mayAct(grants: Grant[], role: Role, tenant?: string): boolean {
  const grant = grantFor(grants, tenant);
  return grant !== undefined && roles.indexOf(grant.role) >= roles.indexOf(role);
}
