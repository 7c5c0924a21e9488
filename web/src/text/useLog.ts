import { useEffect, useRef, useState } from "react";
import { statusOf } from "../api/problem";
import { LogBuffer } from "./LogBuffer";

export type ReadLog = (
  offset: number,
  limit: number,
) => Promise<{ bytes: Uint8Array; next: number }>;

// The first screen comes at once, and the rest in few requests.
const [firstBytes, laterBytes] = [256 * 1024, 4 * 1024 * 1024];
export const mostMatches = 10_000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Reads a log to its end, and follows it for as long as it grows, through any outage. */
export function useLog(read: ReadLog, growing: boolean) {
  const [buffer] = useState(() => new LogBuffer());
  const [state, setState] = useState<{ size: number; caughtUp: boolean; error?: Error }>({
    size: 0,
    caughtUp: false,
  });
  const [round, setRound] = useState(0);
  const offset = useRef(0);
  const reader = useRef(read);
  useEffect(() => {
    const stop = new AbortController();
    const stopped = () => stop.signal.aborted;
    void (async () => {
      while (!stopped()) {
        try {
          const { bytes, next } = await reader.current(
            offset.current,
            offset.current ? laterBytes : firstBytes,
          );
          if (stopped()) return;
          buffer.append(bytes);
          offset.current = next;
          const atEnd = bytes.length === 0;
          setState(({ caughtUp }) => ({
            size: buffer.size,
            caughtUp: atEnd || (growing && caughtUp),
          }));
          if (atEnd && !growing) return;
          await pause(atEnd ? 1000 : 0);
        } catch (error) {
          if (![undefined, 0, 429, 503].includes(statusOf(error))) {
            setState({ size: buffer.size, caughtUp: false, error: error as Error });
            return;
          }
          await pause(1500);
        }
      }
    })();
    return () => stop.abort();
  }, [buffer, growing, round]);
  return { buffer, ...state, retry: () => setRound(round + 1) };
}

/** The lines that hold some text, found in slices that leave the page free to draw. */
export function useMatches(buffer: LogBuffer, size: number, text: string) {
  const [found, setFound] = useState({ text: "", lines: [] as number[], size: 0 });
  const progress = useRef({ text: "", lines: [] as number[], from: 0 });
  useEffect(() => {
    if (progress.current.text !== text) progress.current = { text, lines: [], from: 0 };
    if (!text) return undefined;
    const stop = new AbortController();
    void (async () => {
      const known = progress.current;
      // The last line may yet grow, so the next search starts with it.
      const last = Math.max(buffer.lines - 1, 0);
      const lines = known.lines.filter((line) => line < known.from);
      let rested = performance.now();
      for (const some of buffer.search(text, known.from)) {
        lines.push(...some.slice(0, mostMatches - lines.length));
        if (lines.length >= mostMatches) break;
        if (performance.now() - rested < 25) continue;
        setFound({ text, lines: [...lines], size: -1 });
        await pause(0);
        if (stop.signal.aborted) return;
        rested = performance.now();
      }
      progress.current = { text, lines, from: last };
      setFound({ text, lines, size });
    })();
    return () => stop.abort();
  }, [buffer, size, text]);
  return found.text === text
    ? { lines: found.lines, done: found.size === size }
    : { lines: [], done: false };
}
