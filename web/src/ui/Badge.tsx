import type { Cause } from "../api/types";
import { causeLook, type Look } from "../lib/looks";
import { Icon } from "./Icon";

/** A state, told three ways: by its word, its shape and its colour. */
export function Badge({ look, plain = false }: { look: Look; plain?: boolean }) {
  return (
    <span className={`${plain ? "state" : "badge"} tone-${look.tone}`}>
      <Icon name={look.icon} />
      {look.label}
    </span>
  );
}

export function CauseBadge({ cause, count }: { cause: Cause | null | undefined; count?: string }) {
  if (!cause) return null;
  const look = causeLook[cause];
  return (
    <span className={`badge cause cause-${cause} tone-${look.tone}`}>
      <Icon name={look.icon} />
      {count ?? look.label}
    </span>
  );
}
