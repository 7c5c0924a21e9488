import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Assessment, Cause } from "../api/types";
import { pageOf } from "../lib/address";
import { causeLook } from "../lib/looks";
import { Badge, CauseBadge } from "../ui/Badge";
import { AppOnly, PageLink } from "../ui/navigation";
import { canItShip, didItBreak, troubles, whereTimeWent, whoseFault, type Reply } from "./answers";
import { useRunLinks } from "./links";
import { useAttempts, useExplanation, useRun, useTriage } from "./source";

function Card({
  question,
  reply,
  failed,
  children,
}: {
  question: string;
  reply?: Reply;
  failed?: unknown;
  children?: ReactNode;
}) {
  return (
    <div className="answer">
      <h2>{question}</h2>
      {reply ? (
        <Badge plain look={reply} />
      ) : (
        <span className="no-data">{failed ? "cannot be read" : "loading…"}</span>
      )}
      {reply && (
        <small>
          {reply.detail} {children}
        </small>
      )}
    </div>
  );
}

/** Evidence from before the verdict must not answer for it. */
const current = <T,>(query: { data?: T; isPlaceholderData: boolean }) =>
  query.isPlaceholderData ? undefined : query.data;

export function AnswerCards({ assessment }: { assessment?: Assessment }) {
  const { run } = useRun();
  const links = useRunLinks();
  const asked = { triage: useTriage(), attempts: useAttempts(), explanation: useExplanation() };
  const triage = current(asked.triage);
  const attempts = current(asked.attempts);
  const explanation = current(asked.explanation);
  const causes = triage && attempts ? Object.entries(troubles(run, attempts, triage)) : [];
  return (
    <div className="answers">
      <Card
        question="Did this change break something?"
        reply={triage && didItBreak(run, triage)}
        failed={asked.triage.error}
      >
        {triage?.mainRunId && run.counts.failed > 0 && (
          <AppOnly>
            <PageLink to={pageOf.run(triage.mainRunId)}>{triage.mainRunId}</PageLink>
          </AppOnly>
        )}
      </Card>
      <Card
        question="The tests, or the machines?"
        reply={triage && attempts && whoseFault(run, attempts, triage)}
        failed={asked.triage.error ?? asked.attempts.error}
      >
        <span className="causes">
          {(causes as [Cause, string][]).map(([cause, words]) => (
            <CauseBadge
              key={cause}
              cause={cause}
              count={cause === "test" ? words : `${causeLook[cause].label}: ${words}`}
            />
          ))}
        </span>
      </Card>
      <Card
        question="Where did the time go?"
        reply={explanation && whereTimeWent(run, explanation)}
        failed={asked.explanation.error}
      >
        {!run.importedFrom && <Link to={links.tab("timeline")}>Timeline</Link>}
      </Card>
      <Card question="Can we ship?" reply={canItShip(run, assessment)}>
        {run.release && (
          <AppOnly>
            <PageLink to={pageOf.release(run)}>Each rule of {run.release}</PageLink>
          </AppOnly>
        )}
      </Card>
    </div>
  );
}
