import { duration } from "../lib/format";

export function Span({
  from,
  ms,
  of,
  kind,
}: {
  from: number;
  ms: number;
  of: number;
  kind: string;
}) {
  if (ms <= 0) return null;
  const share = (part: number) => `${Math.min((100 * part) / Math.max(of, 1), 100)}%`;
  return (
    <span className={kind} style={{ left: share(from), width: share(Math.min(ms, of - from)) }} />
  );
}

export function Axis({ ms }: { ms: number }) {
  return (
    <li className="lane axis" aria-hidden="true">
      <span />
      <small>
        {[0, 0.5, 1].map((part) => (
          <span key={part}>{part ? duration(ms * part) : 0}</span>
        ))}
      </small>
    </li>
  );
}
