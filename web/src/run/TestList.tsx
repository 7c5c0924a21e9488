import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { oneOf } from "../lib/address";
import { grouped, plural } from "../lib/format";
import { statusLook } from "../lib/looks";
import { AddressField, Choices, useAddress } from "../ui/navigation";
import { Empty, Loaded } from "../ui/states";
import { VirtualRows } from "../ui/VirtualRows";
import { freshness, useRun } from "./source";
import { TestRow } from "./TestRow";

const statuses = [
  "failed",
  "missing",
  "flaky",
  "quarantined",
  "passed",
  "skipped",
  "pending",
] as const;
const [firstPage, laterPages, readAhead] = [500, 10_000, 200];

export function TestList() {
  const { run, source } = useRun();
  const address = useAddress();
  const status = oneOf(statuses, address.get("status"));
  const search = address.get("search");
  const query = useInfiniteQuery({
    queryKey: ["run", run.runId, run.verdict, "tests", status, search],
    queryFn: ({ pageParam: cursor }) =>
      source.tests({ status, search, cursor, limit: cursor ? laterPages : firstPage }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    ...freshness(run, 5000),
  });
  const tests = useMemo(() => query.data?.pages.flatMap((page) => page.tests) ?? [], [query.data]);
  const total = query.data?.pages[0]?.total ?? 0;
  const offered = statuses.filter(
    (name) => name === status || (name === "pending" ? !run.verdict : run.counts[name] > 0),
  );
  const readUpTo = (last: number) => {
    if (last + readAhead > tests.length && query.hasNextPage && !query.isFetching && !query.error)
      void query.fetchNextPage();
  };
  return (
    <>
      <div className="filters">
        <Choices
          label="Status"
          choices={[undefined, ...offered].map((name) => ({
            label: name ? (
              <>
                {statusLook[name].label}
                {name !== "pending" && <span className="tally"> {grouped(run.counts[name])}</span>}
              </>
            ) : (
              "All"
            ),
            to: address.link({ status: name }),
            current: name === status,
          }))}
        />
        <AddressField name="search" label="Search the tests" />
        <small role="status">
          {query.data &&
            (query.isPlaceholderData
              ? "Loading…"
              : `${plural(total, "test")}, in the order of the plan`)}
        </small>
      </div>
      <Loaded query={query} what="the tests">
        {() =>
          total > 0 ? (
            <VirtualRows
              key={`${status ?? ""} ${search ?? ""}`}
              label="Tests"
              className="card test-list"
              count={total}
              rowHeight={36}
              onShown={readUpTo}
              row={(index) =>
                tests[index] ? (
                  <TestRow test={tests[index]} />
                ) : (
                  <div className="test-row muted">Loading…</div>
                )
              }
            />
          ) : (status ?? search) ? (
            <Empty title="No test matches">Try a shorter search, or all statuses.</Empty>
          ) : (
            <Empty title={run.verdict ? "No test was listed" : "No test is listed yet"}>
              The logs show how far the shards have come.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
