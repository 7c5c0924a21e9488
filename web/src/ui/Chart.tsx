import { useRef, useState } from "react";
import { duration } from "../lib/format";
import { roundTop, roundTopOfTime } from "./ticks";
import { useSize } from "./useSize";
import { Figure } from "./values";

export interface Series {
  name: string;
  /** Null leaves a gap. */
  values: (number | null)[];
}

interface Props {
  name: string;
  /** One for each value. */
  labels: string[];
  series: Series[];
  format: (value: number) => string;
  bars?: boolean;
}

const [height, top, bottom, left, right] = [132, 8, 20, 54, 6];

export function Chart({ name, labels, series, format, bars = false }: Props) {
  const box = useRef<HTMLElement>(null);
  const { width } = useSize(box);
  const [pointed, setPointed] = useState<number>();
  const known = series.flatMap(({ values }) => values.filter((value) => value !== null));
  const most = Math.max(...known, 0);
  const scale = most > 0 ? (format === duration ? roundTopOfTime : roundTop)(most) : 1;
  const step = Math.max(width - left - right, 1) / Math.max(labels.length, 1);
  const x = (index: number) => left + (index + 0.5) * step;
  const y = (value: number) => top + (height - top - bottom) * (1 - value / scale);
  const point = (index: number) => setPointed(Math.min(Math.max(index, 0), labels.length - 1));
  const line = (values: Series["values"]) =>
    values
      .map((value, index) =>
        value === null
          ? ""
          : `${typeof values[index - 1] === "number" ? "L" : "M"}${x(index)} ${y(value)}`,
      )
      .join("");
  const barWidth = Math.min(step * 0.7, 32);
  return (
    <figure ref={box} className="chart">
      {known.length === 0 ? (
        <p className="empty">Nothing to draw in this period.</p>
      ) : (
        <>
          <svg
            height={height}
            role="img"
            tabIndex={0}
            aria-label={`${name}. The arrow keys read out its values.`}
            onPointerMove={(event) =>
              point(
                Math.floor(
                  (event.clientX - event.currentTarget.getBoundingClientRect().left - left) / step,
                ),
              )
            }
            onPointerLeave={() => setPointed(undefined)}
            onFocus={() => point(pointed ?? labels.length)}
            onBlur={() => setPointed(undefined)}
            onKeyDown={({ key }) =>
              point((pointed ?? 0) + Number(key === "ArrowRight") - Number(key === "ArrowLeft"))
            }
          >
            {(most > 0 ? [0, scale / 2, scale] : [0]).map((value) => (
              <g key={value}>
                <line className="grid" x1={left} x2={width} y1={y(value)} y2={y(value)} />
                <text x={left - 6} y={y(value) + 4} textAnchor="end">
                  {value ? format(value) : 0}
                </text>
              </g>
            ))}
            <text x={left} y={height - 4}>
              {labels[0]}
            </text>
            {labels.length > 1 && (
              <text x={width} y={height - 4} textAnchor="end">
                {labels.at(-1)}
              </text>
            )}
            {pointed !== undefined && (
              <line className="cursor" x1={x(pointed)} x2={x(pointed)} y1={top} y2={y(0)} />
            )}
            {series.map(({ name, values }, number) => (
              <g key={name} className={`series series-${number}`}>
                {!bars && <path d={line(values)} />}
                {values.map(
                  (value, index) =>
                    value !== null &&
                    (bars ? (
                      <rect
                        key={index}
                        x={x(index) - barWidth / 2}
                        width={barWidth}
                        y={y(value) - 1}
                        height={y(0) - y(value) + 1}
                        rx={1}
                      />
                    ) : (
                      <circle
                        key={index}
                        cx={x(index)}
                        cy={y(value)}
                        r={index === pointed ? 3.5 : Math.min(step / 3, 2)}
                      />
                    )),
                )}
              </g>
            ))}
          </svg>
          <figcaption className="meta" aria-live="polite">
            {pointed !== undefined && <strong>{labels[pointed]}</strong>}
            {series.map(({ name, values }, number) => (
              <span key={name}>
                <span className={`swatch swatch-${number}`} />
                {name}
                {pointed !== undefined && (
                  <>
                    : <Figure value={values[pointed]} format={format} />
                  </>
                )}
              </span>
            ))}
          </figcaption>
        </>
      )}
    </figure>
  );
}
