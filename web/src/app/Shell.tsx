import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, type ReactNode } from "react";
import { Link, useLocation, useNavigate, useNavigationType, NavigationType } from "react-router";
import { call } from "../api/client";
import { useTenants } from "../api/hooks";
import { useScope } from "../api/scope";
import { withQuery } from "../lib/address";
import { Icon } from "../ui/Icon";
import { useAddress } from "../ui/navigation";
import { Boundary, Notice, sentence } from "../ui/states";
import { Brand, ThemeButton } from "../ui/theme";
import { sections } from "./sections";
import { Shortcuts } from "./Shortcuts";

function TenantSwitcher({ home }: { home: string }) {
  const { tenant, seesAll } = useScope();
  const tenants = useTenants();
  const navigate = useNavigate();
  const names = [...new Set([...tenants, ...(tenant ? [tenant] : [])])];
  if (names.length < 2) return <span className="muted tenant">{names[0]}</span>;
  return (
    <select
      aria-label="Tenant"
      value={tenant ?? ""}
      onChange={(event) => void navigate(withQuery(home, { tenant: event.target.value }))}
    >
      {seesAll && <option value="">All tenants</option>}
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function Shell({ children }: { children: ReactNode }) {
  const { session, callerFor } = useScope();
  const address = useAddress();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const current = sections.find((section) => section.pattern.test(pathname));
  const signOut = useMutation({
    mutationFn: () => call("delete", "/auth/session", {}, callerFor()),
    onSuccess: () => location.assign("/"),
  });

  // A new page starts at its top, as it would if the browser had loaded it.
  const page = [
    pathname,
    address.get("release"),
    pathname === "/suites" && address.get("suite"),
  ].join();
  const shown = useRef(page);
  const arrival = useNavigationType();
  useEffect(() => {
    if (shown.current !== page && arrival === NavigationType.Push) {
      scrollTo(0, 0);
      main.current?.focus({ preventScroll: true });
    }
    shown.current = page;
  }, [page, arrival]);

  return (
    <>
      <header className="top">
        <a className="skip button" href="#main">
          Skip to the content
        </a>
        <Brand />
        <nav aria-label="Sections">
          {sections.map((section) => (
            <Link
              key={section.path}
              to={withQuery(section.path, { tenant: address.get("tenant") })}
              aria-current={section === current ? "page" : undefined}
            >
              <Icon name={section.icon} />
              {section.name}
            </Link>
          ))}
        </nav>
        <div className="tools">
          <TenantSwitcher home={current?.path ?? "/runs"} />
          <Shortcuts />
          <ThemeButton />
          {!session.embedded && (
            <button
              className="quiet"
              aria-label={`Sign out ${session.user.name}`}
              title="Sign out"
              onClick={() => signOut.mutate()}
            >
              <span className="user">{session.user.name}</span>
              <Icon name="signOut" />
            </button>
          )}
        </div>
      </header>
      <main id="main" className="page" ref={main} tabIndex={-1}>
        {signOut.error && (
          <Notice tone="bad" role="alert">
            <strong>You are still signed in.</strong> {sentence(signOut.error)}
          </Notice>
        )}
        <Boundary key={pathname}>{children}</Boundary>
      </main>
    </>
  );
}
