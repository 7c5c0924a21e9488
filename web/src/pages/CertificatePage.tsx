import { useParams } from "react-router";
import { useGet } from "../api/hooks";
import { useScope } from "../api/scope";
import type { Assessment, Certificate } from "../api/types";
import { pageOf } from "../lib/address";
import { shellWord, utc } from "../lib/format";
import { Badge } from "../ui/Badge";
import { code, Facts, PageHead, Section } from "../ui/layout";
import { PageLink } from "../ui/navigation";
import { Loaded, Notice } from "../ui/states";
import { Brand } from "../ui/theme";
import { Copyable } from "../ui/values";
import { certificateLook, DownloadButton, Evidence } from "./assessment";

function Sheet({ assessment, certificate }: { assessment: Assessment; certificate: Certificate }) {
  const { embedded } = useScope().session;
  return (
    <>
      <title>{`Certificate of ${assessment.release} · Assay`}</title>
      <div className="actions end">
        <PageLink className="button" to={pageOf.release(assessment)}>
          The release now
        </PageLink>
        <DownloadButton certificate={certificate} />
        <button className="primary" onClick={() => print()}>
          Print
        </button>
      </div>
      <article className="card stack certificate">
        <header>
          <Brand />
          <h1>Certificate of release {assessment.release}</h1>
          <p>
            <Badge look={certificateLook(certificate)} /> At {utc(assessment.judgedAt)} this release{" "}
            {assessment.met ? "met" : "did not meet"} version {certificate.policyVersion} of the
            policy of {assessment.tenant}.
          </p>
        </header>
        {certificate.revokedAt && (
          <Notice tone="bad">
            <strong>Revoked at {utc(certificate.revokedAt)}.</strong> {certificate.revokedBecause}
          </Notice>
        )}
        <Facts
          facts={[
            ["Certificate", code(certificate.id)],
            ["Subject", code(assessment.subject)],
            ["Subject's basis", assessment.subjectBasis],
            ["Source digest", code(assessment.sourceDigest)],
            ["Issued", `${utc(certificate.issuedAt)}, at the request of ${certificate.issuedBy}`],
            ["Signing key", code(certificate.keyId)],
            ["Digest of the file", code(assessment.envelopeDigest)],
          ]}
        />
        <Evidence assessment={assessment} />
        <Section title="How to check it">
          <p>
            This page describes a signed file, and proves nothing by itself. With that file and the
            public key from <code>assay key export</code>, this checks the signature and makes the
            decision again, with no server:
          </p>
          <Copyable
            what="the command"
            text={`assay verify ${shellWord(`${certificate.id}.json`)} --key assay.pem --subject ${shellWord(assessment.subject)}`}
          />
          <p className="muted">
            That cannot know of a later run, or of a revocation unless it is given{" "}
            <code>--revocations</code>.
            {embedded &&
              " This certificate was made without a server, so one person held the policy, the record and the key."}
          </p>
        </Section>
      </article>
    </>
  );
}

export function CertificatePage() {
  const { id = "" } = useParams();
  const query = useGet("/v1/certificates/{id}/assessment", { path: { id } });
  return (
    <>
      {!query.data && <PageHead title="Certificate" />}
      <Loaded query={query} what="this certificate">
        {(assessment) =>
          assessment.certificate && (
            <Sheet assessment={assessment} certificate={assessment.certificate} />
          )
        }
      </Loaded>
    </>
  );
}
