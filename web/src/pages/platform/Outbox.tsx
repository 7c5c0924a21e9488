import { call } from "../../api/client";
import { useGet } from "../../api/hooks";
import { useScope } from "../../api/scope";
import { plural } from "../../lib/format";
import { look } from "../../lib/looks";
import { Badge } from "../../ui/Badge";
import { FormButton } from "../../ui/Dialog";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";
import { When } from "../../ui/values";

const stateLook = {
  waiting: look("Waiting", "plain", "waiting"),
  abandoned: look("Given up", "bad", "failed"),
};

export function Outbox() {
  const { tenant, callerFor } = useScope();
  const query = useGet("/v1/outbox", { query: { tenant } }, { refetchInterval: 5000 });
  return (
    <>
      <p className="muted">
        Statuses, comments and messages that wait to be sent, or were given up. No verdict waits for
        them.
      </p>
      <Loaded query={query} what="the outbox">
        {({ messages }) => (
          <Table
            label="Outbox"
            rows={messages}
            keyOf={(message) => message.id}
            empty={
              <Empty title="Nothing waits to be sent">
                A message shows here while its destination is down or limits the rate.
              </Empty>
            }
            columns={[
              {
                name: "State",
                cell: (message) => (
                  <>
                    <Badge plain look={stateLook[message.state]} />
                    <small>after {plural(message.attempts, "attempt")}</small>
                  </>
                ),
              },
              {
                name: "About",
                kind: "main",
                cell: (message) => (
                  <>
                    {message.about}
                    {message.lastError && <small>{message.lastError}</small>}
                  </>
                ),
              },
              {
                name: "To",
                cell: (message) => (
                  <>
                    {message.destination}
                    <small>
                      {message.kind}, for {message.tenant}
                    </small>
                  </>
                ),
              },
              { name: "Made", cell: (message) => <When time={message.createdAt} /> },
              {
                name: "Next try",
                cell: (message) => message.nextAt && <When time={message.nextAt} />,
              },
              {
                name: "Actions",
                kind: "actions",
                cell: ({ id, tenant, destination }) => (
                  <FormButton
                    label="Try now"
                    title="Send it again?"
                    verb="Send"
                    submit={() =>
                      call("post", "/v1/outbox/{id}/retry", { path: { id } }, callerFor(tenant))
                    }
                  >
                    <p>It goes to {destination} at once.</p>
                  </FormButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
