import {
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
  type ReactNode,
  type Ref,
} from "react";
import { flushSync } from "react-dom";
import { scrollMap } from "./scrolling";
import { useSize } from "./useSize";

export interface Scroller {
  show(row: number): void;
}

interface Props {
  label: string;
  className: string;
  count: number;
  rowHeight: number;
  row: (index: number) => ReactNode;
  /** Keeps the last row in view. */
  follow?: boolean;
  onScrollUp?: () => void;
  /** Told the index after the last row that is drawn. */
  onShown?: (end: number) => void;
  ref?: Ref<Scroller>;
}

/** Any number of rows of one height, of which only those in view exist. */
export function VirtualRows({
  label,
  className,
  count,
  rowHeight,
  row,
  follow,
  onScrollUp,
  onShown,
  ref,
}: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const map = scrollMap(count, rowHeight, useSize(box).height);
  const { first, end, offset } = map.window(scrollTop, 12);

  useImperativeHandle(ref, () => ({
    show(index) {
      if (box.current)
        box.current.scrollTop = scrollMap(count, rowHeight, box.current.clientHeight).scrollTopOf(
          index,
        );
    },
  }));
  useLayoutEffect(() => {
    if (follow && box.current) box.current.scrollTop = map.height;
  }, [follow, map.height, count]);
  useEffect(() => onShown?.(end));

  return (
    <div
      ref={box}
      className={`virtual ${className}`}
      role="region"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop: now, scrollHeight, clientHeight } }) => {
        if (now < scrollTop && now + clientHeight < scrollHeight - rowHeight) onScrollUp?.();
        // Drawing in the same frame leaves no blank edge.
        flushSync(() => setScrollTop(now));
      }}
    >
      <div style={{ height: map.height }}>
        <ol style={{ top: offset }}>
          {Array.from({ length: Math.max(end - first, 0) }, (_, step) => first + step).map(
            (index) => (
              <li
                key={index}
                style={{ height: rowHeight }}
                aria-posinset={index + 1}
                aria-setsize={count}
              >
                {row(index)}
              </li>
            ),
          )}
        </ol>
      </div>
    </div>
  );
}
