import { Link } from "react-router";
import type { Artifact } from "../api/types";
import { bytes, plural, shellWord } from "../lib/format";
import { Icon } from "../ui/Icon";
import { AddressField, useAddress } from "../ui/navigation";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { Copyable } from "../ui/values";
import { useRunLinks } from "./links";
import { useArtifacts, useAttempts, useRun } from "./source";
import { shardName } from "./wording";

/** Tests write these files, so they are only ever saved, and never opened here. */
export function ArtifactLink({ artifact }: { artifact: Artifact }) {
  const address = useRun().source.artifactAddress?.(artifact);
  if (!address) return artifact.name;
  return (
    <a data-row href={address} download={artifact.name.split("/").pop()}>
      <Icon name="download" /> {artifact.name}
    </a>
  );
}

const mostShown = 300;

export function Artifacts() {
  const search = useAddress().get("search")?.toLowerCase() ?? "";
  const matching = (files: Artifact[]) =>
    files.filter(({ name }) => name.toLowerCase().includes(search));
  const { run } = useRun();
  const links = useRunLinks();
  const attempts = useAttempts().data;
  const origin = ({ shardAttempt }: Artifact) => {
    const attempt = attempts?.[shardAttempt - 1];
    return attempt && <Link to={links.log(shardAttempt)}>{shardName(attempt)}</Link>;
  };
  return (
    <Loaded query={useArtifacts()} what="the artifacts">
      {(files) =>
        files.length === 0 ? (
          <Empty title={run.verdict ? "No artifacts" : "No artifacts yet"}>
            Files that match the suite's <code>artifacts</code> are kept when a shard attempt ends.
          </Empty>
        ) : (
          <>
            <div className="filters">
              <AddressField name="search" label="Search the files" />
              <small role="status">
                {plural(matching(files).length, "file")}
                {matching(files).length > mostShown &&
                  `, of which the first ${mostShown} are shown`}
              </small>
            </div>
            <Table
              label="Artifacts"
              rows={matching(files).slice(0, mostShown)}
              keyOf={(file) => `${file.shardAttempt} ${file.name}`}
              columns={[
                { name: "File", kind: "main", cell: (file) => <ArtifactLink artifact={file} /> },
                { name: "From", cell: origin },
                { name: "Size", kind: "number", cell: (file) => bytes(file.bytes) },
              ]}
            />
            <div className="field">
              <span className="muted">To save them all:</span>
              <Copyable
                what="the command"
                text={`assay runs artifacts ${shellWord(run.runId)} --save artifacts`}
              />
            </div>
          </>
        )
      }
    </Loaded>
  );
}
