import { positive } from "../lib/address";
import { LogView } from "../text/LogView";
import { useAddress } from "../ui/navigation";
import { Empty, Loaded } from "../ui/states";
import { useAttempts, useRun } from "./source";
import { shardName } from "./wording";

export function Logs() {
  const { run, source } = useRun();
  const address = useAddress();
  return (
    <Loaded query={useAttempts()} what="the shards">
      {(attempts) => {
        const named = positive(address.get("attempt")) ?? 1;
        const attempt = attempts.find(({ number }) => number === named) ?? attempts[0];
        if (run.importedFrom)
          return (
            <Empty title="An imported run has no log">
              Each failure's output is with its test.
            </Empty>
          );
        if (!attempt)
          return <Empty title="No shard has started">Its log shows here once one has.</Empty>;
        return (
          <LogView
            key={attempt.number}
            name={`${run.runId}-${attempt.number}.log`}
            growing={!attempt.endedAt}
            read={(offset, limit) => source.log(attempt.number, offset, limit)}
          >
            <select
              aria-label="Shard attempt"
              value={attempt.number}
              onChange={(event) => address.set({ attempt: event.target.value, line: null })}
            >
              {attempts.map((one) => (
                <option key={one.number} value={one.number}>
                  {shardName(one)}
                  {one.node && ` on ${one.node}`}
                  {one.failureCause
                    ? ` (${one.failureCause} failure)`
                    : !one.endedAt && " (running)"}
                </option>
              ))}
            </select>
          </LogView>
        );
      }}
    </Loaded>
  );
}
