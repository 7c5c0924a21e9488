import { Link } from "react-router";
import { call } from "../api/client";
import { useGet, useTenants } from "../api/hooks";
import { useScope } from "../api/scope";
import type { Quarantine } from "../api/types";
import { pageOf } from "../lib/address";
import { failureText, plural, utc } from "../lib/format";
import { look } from "../lib/looks";
import { Badge } from "../ui/Badge";
import { Field, FormButton, FormDialog, ReasonField, type Fields } from "../ui/Dialog";
import { PageHead } from "../ui/layout";
import { Choices, PageLink, useAddress } from "../ui/navigation";
import { Empty, Loaded, Notice } from "../ui/states";
import { Table } from "../ui/Table";
import { When } from "../ui/values";

const expires = (
  <Field
    label="Expires"
    name="expires"
    required
    defaultValue="14d"
    maxLength={50}
    hint="A time from now, such as 14d, or a date."
  />
);

const waits = (entry: Quarantine) =>
  entry.state !== "released" &&
  (entry.state === "awaitingApproval" || entry.requestedUntil !== undefined);

function stateLook(entry: Quarantine) {
  return {
    active: entry.expiresSoon
      ? look("Expires soon", "environment", "warning")
      : look("In force", "warn", "quarantined"),
    awaitingApproval: look("Awaits approval", "live", "waiting"),
    expired: look("Expired", "bad", "empty"),
    released: look("Released", "plain", "check"),
  }[entry.state];
}

/** What needs someone comes first, and then what expires next. */
function byUrgency(a: Quarantine, b: Quarantine) {
  const rank = (entry: Quarantine) =>
    waits(entry) ? 0 : ["active", "expired", "released"].indexOf(entry.state) + 1;
  return rank(a) - rank(b) || (a.expiresAt ?? "").localeCompare(b.expiresAt ?? "");
}

function AddDialog() {
  const { tenant, callerFor } = useScope();
  const tenants = useTenants();
  const address = useAddress();
  const submit = (field: Fields) => {
    const text = (name: string) => field(name) ?? "";
    const body = {
      tenant: tenant ?? field("tenant"),
      suite: text("suite"),
      test: text("test"),
      owner: text("owner"),
      ticket: text("ticket"),
      expires: text("expires"),
      reason: field("reason"),
    };
    return call("post", "/v1/quarantines", { body }, callerFor(body.tenant));
  };
  return (
    <FormDialog
      title="Quarantine a test"
      verb="Quarantine"
      submit={submit}
      onClose={() => address.set({ add: null, suite: null, test: null, owner: null }, true)}
    >
      <p className="muted">
        This excuses the failure that the test last had, and no other. The test keeps running, and
        no stored verdict changes.
      </p>
      {!tenant && <Field label="Tenant" name="tenant" options={tenants} />}
      <Field label="Suite" name="suite" required defaultValue={address.get("suite")} />
      <Field
        label="Test"
        name="test"
        required
        maxLength={undefined}
        defaultValue={address.get("test")}
      />
      <Field label="Owner" name="owner" required defaultValue={address.get("owner")} />
      <Field label="Ticket" name="ticket" required />
      {expires}
      <ReasonField />
    </FormDialog>
  );
}

function Actions({ entry }: { entry: Quarantine }) {
  const { session, may, callerFor } = useScope();
  if (!may("maintainer", entry.tenant) || entry.state === "released") return null;
  const path = { id: entry.id };
  const caller = callerFor(entry.tenant);
  const asker = entry.requestedBy ?? entry.createdBy;
  const test = <code>{entry.test}</code>;
  return (
    <>
      {waits(entry) && asker !== session.user.name && (
        <FormButton
          primary
          label="Approve"
          title="Approve this quarantine?"
          verb="Approve"
          submit={(field) =>
            call(
              "post",
              "/v1/quarantines/{id}/approve",
              { path, body: { reason: field("reason") } },
              caller,
            )
          }
        >
          <p>
            {asker} asks to excuse {test}
            {entry.requestedUntil && ` until ${utc(entry.requestedUntil)}`}, when it fails with:
          </p>
          <code>{failureText(entry.failure)}</code>
          <ReasonField />
        </FormButton>
      )}
      {!waits(entry) && (
        <FormButton
          label="Extend"
          title="Extend this quarantine"
          verb="Extend"
          submit={(field) =>
            call(
              "post",
              "/v1/quarantines/{id}/extend",
              { path, body: { expires: field("expires") ?? "", reason: field("reason") } },
              caller,
            )
          }
        >
          <p>
            {test} has had {plural(entry.extensions, "extension")}.
          </p>
          {expires}
          <ReasonField />
        </FormButton>
      )}
      <FormButton
        label="Release"
        title="Release this test?"
        verb="Release"
        submit={(field) =>
          call(
            "post",
            "/v1/quarantines/{id}/release",
            { path, body: { reason: field("reason") } },
            caller,
          )
        }
      >
        <p>From now on a failure of {test} fails its run.</p>
        <ReasonField />
      </FormButton>
    </>
  );
}

function Ticket({ ticket }: { ticket: string }) {
  return /^https?:\/\/\S+$/.test(ticket) ? (
    <a href={ticket} rel="noreferrer">
      {ticket}
    </a>
  ) : (
    ticket
  );
}

function Entries({ entries }: { entries: Quarantine[] }) {
  const address = useAddress();
  const some = (wanted: (entry: Quarantine) => boolean | undefined, words: string) => {
    const count = entries.filter(wanted).length;
    return count > 0 && `${count} ${words}`;
  };
  const needs = [
    some(waits, "to approve"),
    some((entry) => entry.expiresSoon, "expiring soon"),
    some((entry) => entry.suggestion === "release", "that could be released"),
  ].filter(Boolean);
  return (
    <>
      {needs.length > 0 && (
        <Notice tone="warn" icon="info">
          <strong>Needs attention:</strong> {needs.join(", ")}.
        </Notice>
      )}
      <Table
        label="Quarantines"
        rows={[...entries].sort(byUrgency)}
        keyOf={(entry) => entry.id}
        empty={
          <Empty title="No quarantine to show">
            A maintainer can add one from a failed test, or with <code>assay quarantine add</code>.
          </Empty>
        }
        columns={[
          {
            name: "Test",
            kind: "main",
            cell: (entry) => (
              <>
                <PageLink data-row className="mono" to={pageOf.test(entry, entry)}>
                  {entry.test}
                </PageLink>
                <small className="clamped">{failureText(entry.failure)}</small>
                {entry.reason && <small>Reason: {entry.reason}</small>}
                <div className="meta small">
                  <Link to={address.link({ id: entry.id })}>{entry.id}</Link>
                  <span>
                    {entry.tenant} / {entry.suite}
                  </span>
                  <PageLink to={pageOf.run(entry.seenIn, { test: entry.test })}>
                    seen in {entry.seenIn}
                  </PageLink>
                </div>
              </>
            ),
          },
          {
            name: "State",
            cell: (entry) => (
              <>
                <Badge plain look={stateLook(entry)} />
                {entry.state !== "awaitingApproval" && waits(entry) && (
                  <small>An extension awaits approval</small>
                )}
                <small>
                  {waits(entry)
                    ? `Asked by ${entry.requestedBy ?? entry.createdBy}, for someone else to approve`
                    : entry.approvedBy
                      ? `Approved by ${entry.approvedBy}`
                      : `Added by ${entry.createdBy}`}
                </small>
                {entry.suggestion && (
                  <small>Could be released: {plural(entry.cleanRuns ?? 0, "clean run")}</small>
                )}
              </>
            ),
          },
          {
            name: "Owner and ticket",
            cell: (entry) => (
              <>
                {entry.owner}
                <small>
                  <Ticket ticket={entry.ticket} />
                </small>
              </>
            ),
          },
          {
            name: "Expires",
            cell: (entry) =>
              entry.state !== "released" && entry.expiresAt && <When time={entry.expiresAt} />,
          },
          { name: "Actions", kind: "actions", cell: (entry) => <Actions entry={entry} /> },
        ]}
      />
    </>
  );
}

export function QuarantinesPage() {
  const { tenant, may } = useScope();
  const address = useAddress();
  const id = address.get("id");
  const all = address.get("all") === "true";
  const query = useGet("/v1/quarantines", { query: { tenant, all: all || id !== undefined } });
  return (
    <>
      <PageHead
        title="Quarantine"
        lead="Failures that are excused for a while. Each has an owner, a ticket and an end."
      >
        <Choices
          label="Which quarantines"
          choices={[
            { label: "Open", to: address.link({ all: null, id: null }), current: !all && !id },
            {
              label: "With released",
              to: address.link({ all: true, id: null }),
              current: all && !id,
            },
          ]}
        />
        {may("maintainer") && (
          <Link className="button primary" to={address.link({ add: true })}>
            Quarantine a test
          </Link>
        )}
      </PageHead>
      <Loaded query={query} what="the quarantines">
        {({ quarantines }) => (
          <Entries entries={quarantines.filter((entry) => !id || entry.id === id)} />
        )}
      </Loaded>
      {address.get("add") && may("maintainer") && <AddDialog />}
    </>
  );
}
