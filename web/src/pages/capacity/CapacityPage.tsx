import { useGet } from "../../api/hooks";
import { PageHead } from "../../ui/layout";
import { useWindow } from "../../ui/navigation";
import { Loaded } from "../../ui/states";
import { LoadEvents } from "./LoadEvents";
import { Nodes } from "./Nodes";

export function CapacityPage() {
  const [window, period] = useWindow([1, 7, 30], 7);
  const query = useGet("/v1/capacity", { query: { window } }, { refetchInterval: 5000 });
  return (
    <>
      <PageHead
        title="Capacity"
        lead="How soon people stop waiting after a burst, and what the nodes for that cost."
      >
        {period}
      </PageHead>
      <LoadEvents window={window} />
      <Loaded query={query} what="the nodes">
        {({ clusters, currency }) =>
          clusters.map((cluster) => (
            <Nodes key={cluster.name} cluster={cluster} currency={currency} />
          ))
        }
      </Loaded>
    </>
  );
}
