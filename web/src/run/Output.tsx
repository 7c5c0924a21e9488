import { useEffect, useMemo, useRef, useState } from "react";
import { firstLine, plural } from "../lib/format";
import { plainText } from "../text/ansi";
import { AnsiText } from "../text/AnsiText";
import { sentence } from "../ui/states";
import { failingLine } from "./failingLine";
import { useEvidence } from "./source";

const excerptLines = 8;

interface Props {
  message: string;
  caption?: string;
  /** Starts with only the lines around the failing one. */
  excerpt?: boolean;
}

export function Output({ text, message, caption, excerpt = false }: Props & { text: string }) {
  const [whole, setWhole] = useState(!excerpt);
  const box = useRef<HTMLPreElement>(null);
  const { lines, failing } = useMemo(() => {
    const lines = text.replace(/^\n+/, "").trimEnd().split("\n");
    return { lines, failing: failingLine(lines.map(plainText), message) };
  }, [text, message]);
  useEffect(() => {
    const mark = box.current?.querySelector("mark");
    if (whole && box.current && mark)
      box.current.scrollTop = mark.offsetTop - box.current.clientHeight / 3;
  }, [whole, lines]);
  const cut = !whole && lines.length > excerptLines + 2;
  const from = cut ? Math.max(Math.min(failing - 4, lines.length - excerptLines), 0) : 0;
  const shown = cut ? lines.slice(from, from + excerptLines) : lines;
  return (
    <figure className="output">
      {(caption ?? shown.length < lines.length) && (
        <figcaption>
          <span>{caption}</span>
          {shown.length < lines.length && (
            <button className="link" onClick={() => setWhole(true)}>
              Show all {plural(lines.length, "line")}
            </button>
          )}
        </figcaption>
      )}
      <pre ref={box} tabIndex={0}>
        {shown.map((line, index) => {
          const Line = from + index === failing ? "mark" : "span";
          return (
            <Line key={from + index} className={line.startsWith("E  ") ? "line tone-bad" : "line"}>
              <AnsiText text={line} />
              {"\n"}
            </Line>
          );
        })}
      </pre>
    </figure>
  );
}

/** What a failed attempt printed. Its message stands in until that has come, or if there is none. */
export function ResultOutput({ sequence, ...props }: Props & { sequence: number }) {
  const { data, error } = useEvidence(
    ["output", sequence],
    (source) => source.output(sequence),
    60_000,
  );
  const { message } = props;
  const repeats = data && plainText(data).includes(firstLine(plainText(message)));
  const text = repeats ? data : [message, data].filter(Boolean).join("\n\n");
  return (
    <>
      <Output text={text || "It printed nothing."} {...props} />
      {error && <small role="alert">Only its message is shown. {sentence(error)}</small>}
    </>
  );
}
