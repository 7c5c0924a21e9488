import type { ReactNode } from "react";
import { Link } from "react-router";
import { Icon } from "./Icon";
import { useAddress } from "./navigation";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** `main` takes the room that is left, and heads the row on a narrow screen. */
  kind?: "main" | "number" | "actions";
  /** Lets the reader sort by it, the greatest first. */
  order?: (row: Row) => number | null;
}

interface Props<Row> {
  label: string;
  className?: string;
  rows: Row[];
  columns: Column<Row>[];
  keyOf: (row: Row) => string | number;
  empty?: ReactNode;
}

export function Table<Row>({ label, className = "", rows, columns, keyOf, empty }: Props<Row>) {
  const address = useAddress();
  if (rows.length === 0) return empty;
  const sorted = columns.find((column) => column.order && column.name === address.get("sort"));
  const rank = (row: Row) => sorted?.order?.(row) ?? -1;
  return (
    <div className={`card table ${className}`}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.name}
                scope="col"
                className={column.kind}
                aria-sort={column === sorted ? "descending" : undefined}
              >
                {column.order ? (
                  <Link replace to={address.link({ sort: column === sorted ? null : column.name })}>
                    {column.name}
                    {column === sorted && <Icon name="down" />}
                  </Link>
                ) : (
                  <span className={column.kind === "actions" ? "unseen" : undefined}>
                    {column.name}
                  </span>
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows]
            .sort((a, b) => rank(b) - rank(a))
            .map((row) => (
              <tr key={keyOf(row)}>
                {columns.map((column) => (
                  <td key={column.name} className={column.kind} data-label={column.name}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({ next }: { next: string | null }) {
  const address = useAddress();
  if (!next && !address.get("cursor")) return null;
  return (
    <nav className="actions" aria-label="Pages">
      {address.get("cursor") && (
        <Link className="button" to={address.link({ cursor: null })}>
          Newest
        </Link>
      )}
      {next && (
        <Link className="button" to={address.link({ cursor: next })} onClick={() => scrollTo(0, 0)}>
          Older
        </Link>
      )}
    </nav>
  );
}
