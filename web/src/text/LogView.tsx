import { memo, useEffect, useRef, useState, type ReactNode } from "react";
import { useHref } from "react-router";
import { positive } from "../lib/address";
import { download } from "../lib/download";
import { bytes, grouped, plural } from "../lib/format";
import { Icon } from "../ui/Icon";
import { AddressField, useAddress } from "../ui/navigation";
import { Empty, Failure, Loading } from "../ui/states";
import { VirtualRows, type Scroller } from "../ui/VirtualRows";
import { AnsiText } from "./AnsiText";
import { mostMatches, useLog, useMatches, type ReadLog } from "./useLog";

const longestLine = 5000;

const Text = memo(function Text({ text, search }: { text: string; search: string }) {
  return (
    <span>
      <AnsiText text={text.slice(0, longestLine)} search={search} />
      {text.length > longestLine && (
        <em className="muted"> … the download has the rest of this line</em>
      )}
    </span>
  );
});

interface Props {
  name: string;
  read: ReadLog;
  growing: boolean;
  children: ReactNode;
}

export function LogView({ name, read, growing, children }: Props) {
  const address = useAddress();
  const search = address.get("find") ?? "";
  const linked = positive(address.get("line"));
  const { buffer, size, caughtUp, error, retry } = useLog(read, growing);
  const matches = useMatches(buffer, size, search);
  const [follow, setFollow] = useState(growing && !linked);
  const scroller = useRef<Scroller>(null);
  const lineAddress = useHref(address.link({ line: null }));

  const current = linked ? linked - 1 : matches.lines[0];
  const reached = current !== undefined && current < buffer.lines;
  // While a huge log loads, its rows move against the scroll bar, so the line is sought again.
  const loaded = caughtUp ? 0 : size;
  useEffect(() => {
    if (!reached) return;
    setFollow(false);
    scroller.current?.show(current);
  }, [current, reached, loaded]);

  const step = (backwards: boolean) => {
    const { lines } = matches;
    const at = current ?? -1;
    const next = backwards
      ? (lines.findLast((line) => line < at) ?? lines.at(-1))
      : (lines.find((line) => line > at) ?? lines[0]);
    if (next !== undefined) address.set({ line: next + 1 }, true);
  };
  const place = current === undefined ? 0 : matches.lines.indexOf(current) + 1;
  const count = `${plural(matches.lines.length, "matching line")}${matches.lines.length >= mostMatches ? " or more" : ""}`;
  const found =
    matches.done && caughtUp ? `${place ? `${grouped(place)} of ` : ""}${count}` : "Searching…";

  return (
    <>
      <div className="filters">
        {children}
        <AddressField name="find" label="Search the log" clears={{ line: null }} onEnter={step} />
        {search && (
          <>
            <button className="quiet" aria-label="Previous match" onClick={() => step(true)}>
              <Icon name="up" />
            </button>
            <button className="quiet" aria-label="Next match" onClick={() => step(false)}>
              <Icon name="down" />
            </button>
            <small role="status">{found}</small>
          </>
        )}
        <div className="actions pushed">
          <small>
            {caughtUp
              ? `${plural(buffer.lines, "line")}, ${bytes(size)}`
              : !error && `Loading: ${bytes(size)} so far`}
          </small>
          <label className="check">
            <input type="checkbox" checked={follow} onChange={() => setFollow(!follow)} />
            Follow the end
          </label>
          <button disabled={!caughtUp} onClick={() => download(name, buffer.parts() as BlobPart[])}>
            <Icon name="download" />
            Download
          </button>
        </div>
      </div>
      {error && <Failure what="the rest of the log" error={error} retry={retry} />}
      {size > 0 ? (
        <VirtualRows
          ref={scroller}
          label="Log"
          className="card log"
          count={buffer.lines}
          rowHeight={20}
          follow={follow}
          onScrollUp={() => setFollow(false)}
          row={(index) => (
            <div className={index === current ? "line current" : "line"}>
              <a
                tabIndex={-1}
                href={`${lineAddress}&line=${index + 1}`}
                aria-label={`Line ${index + 1}`}
                data-number={index + 1}
                onClick={(event) => {
                  event.preventDefault();
                  address.set({ line: index + 1 }, true);
                }}
              />
              <Text text={buffer.line(index)} search={search} />
            </div>
          )}
        />
      ) : caughtUp ? (
        <Empty title={growing ? "Nothing is printed yet" : "This log is empty"}>
          {growing
            ? "Lines show here as they come."
            : "The shard printed nothing, or its log was not kept."}
        </Empty>
      ) : (
        !error && <Loading what="the log" />
      )}
    </>
  );
}
