import { useState, type ReactNode } from "react";
import { grouped } from "../lib/format";

export function PageHead({
  title,
  above,
  lead,
  children,
}: {
  title: string;
  above?: ReactNode;
  lead?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="page-head">
      <title>{`${title} · Assay`}</title>
      <div>
        {above && <div className="above">{above}</div>}
        <h1>{title}</h1>
        {lead && <div className="lead">{lead}</div>}
      </div>
      {children && <div className="actions">{children}</div>}
    </div>
  );
}

export function Section({
  title,
  note,
  actions,
  children,
}: {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="section">
      <div className="section-head">
        <div>
          <h2>{title}</h2>
          {note && <p className="muted">{note}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Offers the next `step` of the items that a list has left out. */
export function ShowMore({
  left,
  step,
  onMore,
}: {
  left: number;
  step: number;
  onMore: (step: number) => void;
}) {
  if (left <= 0) return null;
  return (
    <div>
      <button className="link" onClick={() => onMore(step)}>
        {left > step ? `Show ${step} more of ${grouped(left)}` : `Show ${left} more`}
      </button>
    </div>
  );
}

/** Names and values. One that has no value is left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A value for `Facts`. It is no component, since one that draws nothing would still get a row. */
export const code = (text?: string) => text && <code>{text}</code>;

export function Stat({
  name,
  value,
  children,
}: {
  name: string;
  value: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="card stat">
      <h2>{name}</h2>
      <div className="stat-value">{value}</div>
      {children}
    </div>
  );
}

/** Its content exists, and so asks for its data, only once it is open. */
export function Disclosure({ label, children }: { label: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {open && children}
    </details>
  );
}
