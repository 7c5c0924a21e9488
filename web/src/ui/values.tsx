import { useEffect, useState } from "react";
import { relative, utc } from "../lib/format";
import { Icon } from "./Icon";

export function useNow(everyMs: number) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function When({ time }: { time: string }) {
  const now = useNow(30_000);
  return (
    <time dateTime={time} title={utc(time)}>
      {relative(time, now)}
    </time>
  );
}

/** A figure that there may be nothing to work out from, which is not the same as zero. */
export function Figure({
  value,
  format,
}: {
  value: number | null | undefined;
  format: (value: number) => string;
}) {
  return value === null || value === undefined ? (
    <span className="no-data">no data</span>
  ) : (
    format(value)
  );
}

export function Copyable({ text, what }: { text: string; what: string }) {
  const [copied, setCopied] = useState(false);
  const copy = (code: Element | null) => {
    if (isSecureContext) {
      void navigator.clipboard.writeText(text).then(() => setCopied(true));
    } else if (code) {
      // Plain HTTP has no clipboard, which leaves the copying to the reader.
      getSelection()?.selectAllChildren(code);
    }
  };
  return (
    <div className="copyable">
      <code>{text}</code>
      <button
        type="button"
        className="quiet"
        aria-label={copied ? "Copied" : `Copy ${what}`}
        onClick={(event) => copy(event.currentTarget.previousElementSibling)}
        onBlur={() => setCopied(false)}
      >
        <Icon name={copied ? "check" : "copy"} />
      </button>
    </div>
  );
}

/** A share of something, beside the figure that says the same. */
export function Meter({ share }: { share: number }) {
  return (
    <span className="meter" aria-hidden="true">
      <span style={{ width: `${Math.min(share, 1) * 100}%` }} />
    </span>
  );
}
