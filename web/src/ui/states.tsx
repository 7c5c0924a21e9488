import type { UseQueryResult } from "@tanstack/react-query";
import { Component, type ReactNode } from "react";
import { statusOf } from "../api/problem";
import { capital, utc } from "../lib/format";
import type { Tone } from "../lib/looks";
import { Icon, type IconName } from "./Icon";

export function Notice({
  tone,
  icon = "warning",
  role,
  children,
}: {
  tone: Tone;
  icon?: IconName;
  role?: "alert" | "status";
  children: ReactNode;
}) {
  return (
    <div className={`notice tone-${tone}`} role={role}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <div className="empty loading" role="status">
      <span>
        <Icon name="running" /> Loading {what}…
      </span>
    </div>
  );
}

export const sentence = (error: Error) => capital(error.message).replace(/([^.?])$/, "$1.");

const advice: Record<number, string> = {
  400: "Check the address and its filters.",
  401: "Sign in again.",
  403: "Choose another tenant, or ask an administrator for the role.",
  404: "Check the address. It may have passed its retention, or belong to a tenant that you cannot see or have not chosen.",
  429: "Wait a moment, then try again.",
};

export function Failure({
  what,
  error,
  retry,
}: {
  what: string;
  error: Error;
  retry: () => unknown;
}) {
  return (
    <Notice tone="bad" role="alert">
      <strong>Cannot show {what}.</strong> {sentence(error)} {advice[statusOf(error) ?? 0]}{" "}
      <button className="link" onClick={retry}>
        Try again
      </button>
    </Notice>
  );
}

type Asked<T> = Pick<UseQueryResult<T>, "data" | "error" | "dataUpdatedAt"> & {
  refetch: () => unknown;
};

/** Draws what a query gave, or says that it is on its way, has failed or is out of date. */
export function Loaded<T>({
  query,
  what,
  children,
}: {
  query: Asked<T>;
  what: string;
  children: (data: T) => ReactNode;
}) {
  const { data, error } = query;
  if (data === undefined) {
    return error ? (
      <Failure what={what} error={error} retry={() => query.refetch()} />
    ) : (
      <Loading what={what} />
    );
  }
  return (
    <>
      {error && (
        <Notice tone="warn" role="alert">
          <strong>Out of date.</strong> This shows {what} as of {utc(query.dataUpdatedAt)}.{" "}
          {sentence(error)}
        </Notice>
      )}
      {children(data)}
    </>
  );
}

export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <Failure what="this page" error={error} retry={() => location.reload()} />;
  }
}
