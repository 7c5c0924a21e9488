import { createContext, use, useEffect, useState, type ReactNode } from "react";
import { Link, useLocation, useNavigate, useSearchParams, type LinkProps } from "react-router";
import { changed, oneOf, type Query } from "../lib/address";
import { plural } from "../lib/format";

/** The query of the address, in which each page keeps all that it shows. */
export function useAddress() {
  const [query] = useSearchParams();
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const link = (changes: Query) => pathname + changed(query, changes);
  return {
    query,
    link,
    get: (name: string) => query.get(name) || undefined,
    set: (changes: Query, replace = false) => void navigate(link(changes), { replace }),
  };
}

/** True in the report, which has no other page to link to. */
export const Standalone = createContext(false);

export const AppOnly = ({ children }: { children: ReactNode }) =>
  use(Standalone) ? null : children;

/** A link to another page, which keeps the chosen tenant unless it names its own. */
export function PageLink({ to, ...rest }: LinkProps & { to: string }) {
  const tenant = useAddress().get("tenant");
  if (use(Standalone)) return <span>{rest.children}</span>;
  const [path = "", search = ""] = to.split("?");
  const own = new URLSearchParams(search).get("tenant");
  return <Link to={path + changed(search, { tenant: own ?? tenant })} {...rest} />;
}

export interface Choice {
  label: ReactNode;
  to: string;
  current: boolean;
}

export function Choices({
  label,
  choices,
  kind = "segments",
}: {
  label: string;
  choices: Choice[];
  kind?: "segments" | "tabs";
}) {
  return (
    <nav className={kind} aria-label={label}>
      {choices.map((choice) => (
        <Link key={choice.to} to={choice.to} aria-current={choice.current || undefined}>
          {choice.label}
        </Link>
      ))}
    </nav>
  );
}

/** How many days a page looks back, and the control that sets it. */
export function useWindow(days: number[], usual: number) {
  const address = useAddress();
  const window =
    oneOf(
      days.map((count) => `${count}d`),
      address.get("window"),
    ) ?? `${usual}d`;
  const choices = days.map((count) => ({
    label: plural(count, "day"),
    to: address.link({ window: `${count}d` }),
    current: window === `${count}d`,
  }));
  return [window, <Choices key="window" label="Period" choices={choices} />] as const;
}

/** A field that writes to the address once the typing pauses, and clears what depends on it. */
export function AddressField({
  name,
  label,
  clears = {},
  onEnter,
}: {
  name: string;
  label: string;
  clears?: Query;
  onEnter?: (backwards: boolean) => void;
}) {
  const address = useAddress();
  const navigate = useNavigate();
  const stored = address.get(name) ?? "";
  const [typed, setTyped] = useState<string>();
  if (typed === stored) setTyped(undefined);
  const target = typed === undefined ? undefined : address.link({ ...clears, [name]: typed });
  useEffect(() => {
    if (target === undefined) return undefined;
    const timer = setTimeout(() => void navigate(target, { replace: true }), 250);
    return () => clearTimeout(timer);
  }, [target, navigate]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={500}
      spellCheck={false}
      value={typed ?? stored}
      onChange={(event) => setTyped(event.target.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter") onEnter?.(event.shiftKey);
      }}
    />
  );
}

export function AddressSelect({
  name,
  label,
  options,
  clears = {},
}: {
  name: string;
  label: string;
  options: (readonly [value: string, text: string])[];
  clears?: Query;
}) {
  const address = useAddress();
  return (
    <select
      aria-label={label}
      value={address.get(name) ?? ""}
      onChange={(event) => address.set({ ...clears, [name]: event.target.value })}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}
