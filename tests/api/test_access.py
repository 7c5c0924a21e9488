"""Every route, called by those who may not."""

import hashlib
import json
import re
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.program import wait_until
from support.receiver import Receiver
from support.server import Server, archive_of, one_test
from support.sign_in import Browser
from support.witness import Witness

ROLES = ["viewer", "auditor", "submitter", "maintainer", "admin"]
UNAUTHENTICATED = (None, "expired", "revoked", "runner")
SUBMISSION = {"suite": one_test(), "tenant": "owner"}
KEY = "0" * 64
WHY = {"reason": "a mistake"}
SERVICE = {"tenant": "owner", "service": "owners-cart", "id": "1"}
YESTERDAY = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 86400))


def quarantine_of(suite):
    entry = {"tenant": "owner", "owner": "@team", "ticket": "T-1", "expires": "5d"}
    return entry | {"suite": suite, "test": suite}


BUNDLE = archive_of({"code": ""})
DIGEST = "sha256:" + hashlib.sha256(BUNDLE).hexdigest()
REPORT = b'<testsuite><testcase name="old"/></testsuite>'
SCAN = json.dumps({"matches": [], "source": {"target": {"manifestDigest": DIGEST}}}).encode()

# The least role, and a call that reaches what the tenant `owner` has.
ROWS = {
    "getHealth": ("anyone", "GET /healthz"),
    "getLiveness": ("anyone", "GET /livez"),
    "getMetrics": ("anyone", "GET /metrics"),
    "getOpenApi": ("anyone", "GET /openapi.json"),
    "getSession": ("anyone", "GET /auth/session"),
    "signIn": ("anyone", "POST /auth/session"),
    "signOut": ("anyone", "DELETE /auth/session"),
    "startSignIn": ("anyone", "GET /auth/start"),
    "finishSignIn": ("anyone", "GET /auth/callback"),
    "exchangeToken": ("anyone", "POST /auth/token"),
    "submitRun": ("submitter", "POST /v1/runs", SUBMISSION),
    "listRuns": ("viewer", "GET /v1/runs"),
    "getRun": ("viewer", "GET /v1/runs/{run}"),
    "cancelRun": ("submitter", "POST /v1/runs/{run}/cancel"),
    "rerun": ("submitter", "POST /v1/runs/{run}/rerun"),
    "listLeftOut": ("viewer", "GET /v1/runs/{run}/left-out"),
    "listResults": ("viewer", "GET /v1/runs/{run}/results"),
    "getOutput": ("viewer", "GET /v1/runs/{run}/results/1/output"),
    "listTests": ("viewer", "GET /v1/runs/{run}/tests"),
    "streamEvents": ("viewer", "GET /v1/runs/{run}/events"),
    "explainRun": ("viewer", "GET /v1/runs/{run}/explanation"),
    "getTriage": ("viewer", "GET /v1/runs/{run}/triage"),
    "listAttempts": ("viewer", "GET /v1/runs/{run}/attempts"),
    "getLog": ("viewer", "GET /v1/runs/{run}/attempts/1/log"),
    "streamLog": ("viewer", "GET /v1/runs/{run}/attempts/1/log/events"),
    "listArtifacts": ("viewer", "GET /v1/runs/{run}/artifacts"),
    "getArtifact": ("viewer", "GET /v1/runs/{run}/attempts/1/artifact?name=kept"),
    "checkSuite": ("submitter", "POST /v1/checks", SUBMISSION),
    "importRun": ("maintainer", "POST /v1/imports?tenant=owner&suite=old", REPORT),
    "listRecords": ("viewer", "GET /v1/records"),
    "getRecord": ("viewer", "GET /v1/records/{run}"),
    "getBundle": ("submitter", "GET /v1/bundles/{digest}"),
    "putBundle": ("submitter", "PUT /v1/bundles/{digest}?tenant=owner", BUNDLE),
    "getCapacity": ("shared viewer", "GET /v1/capacity"),
    "listLoadEvents": ("shared viewer", "GET /v1/capacity/events"),
    "getLoadEvent": ("shared viewer", "GET /v1/capacity/events/local-1"),
    "getQueue": ("viewer", "GET /v1/queue"),
    "listEnvironments": ("viewer", "GET /v1/environments"),
    "listSchedules": ("viewer", "GET /v1/schedules"),
    "putSchedule": (
        "maintainer",
        "PUT /v1/schedules/new",
        {"cron": "0 0 1 1 *", "run": SUBMISSION},
    ),
    "deleteSchedule": ("maintainer", "DELETE /v1/schedules/{name}"),
    "listSecrets": ("maintainer", "GET /v1/secrets"),
    "putSecret": ("maintainer", "PUT /v1/secrets/NEW?tenant=owner", {"value": "hunter2"}),
    "deleteSecret": ("maintainer", "DELETE /v1/secrets/{name}"),
    "getCaller": ("viewer", "GET /v1/me"),
    "listTokens": ("admin", "GET /v1/tokens"),
    "createToken": ("admin", "POST /v1/tokens", {"name": "n", "role": "admin", "tenant": "owner"}),
    "trustToken": ("admin", "POST /v1/tokens/{plain}/trust"),
    "revokeToken": ("admin", "DELETE /v1/tokens/{token}"),
    "uploadScan": ("maintainer", "POST /v1/scans?tenant=owner", SCAN),
    "listFlakes": ("viewer", "GET /v1/flakes"),
    "listQuarantines": ("viewer", "GET /v1/quarantines"),
    "addQuarantine": ("maintainer", "POST /v1/quarantines", quarantine_of("first")),
    "approveQuarantine": ("maintainer", "POST /v1/quarantines/{quarantine}/approve", {}),
    "extendQuarantine": ("maintainer", "POST /v1/quarantines/{spare}/extend", {"expires": "9d"}),
    "declineQuarantine": ("maintainer", "POST /v1/quarantines/{declined}/decline", {}),
    "releaseQuarantine": ("maintainer", "POST /v1/quarantines/{released}/release", {}),
    "certify": ("submitter", "POST /v1/certificates", {"release": "1", "tenant": "owner"}),
    "listCertificates": ("viewer", "GET /v1/certificates"),
    "getCertificate": ("viewer", "GET /v1/certificates/{certificate}"),
    "revokeCertificate": ("maintainer", "POST /v1/certificates/{certificate}/revoke", WHY),
    "getRevocations": ("viewer", "GET /v1/revocations"),
    "listKeys": ("viewer", "GET /v1/keys"),
    "listAudit": ("auditor", "GET /v1/audit"),
    "listSuites": ("viewer", "GET /v1/suites"),
    "listSlowest": ("viewer", "GET /v1/suites/unit/slowest?tenant=owner"),
    "getTestHistory": ("viewer", "GET /v1/suites/unit/history?tenant=owner&test=unit"),
    "getIndicators": ("viewer", "GET /v1/indicators"),
    "listCosts": ("viewer", "GET /v1/costs"),
    "listReleases": ("viewer", "GET /v1/releases"),
    "assessRelease": ("viewer", "GET /v1/releases/assessment?tenant=owner&release=1"),
    "describeCertificate": ("viewer", "GET /v1/certificates/{certificate}/assessment"),
    "recordDeployment": ("submitter", "POST /v1/deployments", SERVICE),
    "listDeployments": ("viewer", "GET /v1/deployments"),
    "recordIncident": ("submitter", "POST /v1/incidents", SERVICE),
    "listIncidents": ("viewer", "GET /v1/incidents"),
    "getDelivery": ("viewer", "GET /v1/delivery"),
    "listOutbox": ("maintainer", "GET /v1/outbox"),
    "retryMessage": ("maintainer", "POST /v1/outbox/{message}/retry"),
    "rotateKey": ("operator admin", "POST /v1/keys", {}),
    "revokeKey": ("operator admin", "POST /v1/keys/{key}/revoke", WHY),
    "getCheckpoint": ("operator auditor", "GET /v1/audit/checkpoint"),
    "signCheckpoint": ("operator auditor", "POST /v1/audit/checkpoint", {"number": 1}),
    "listClusters": ("operator viewer", "GET /v1/clusters"),
    "listClusterEvents": ("operator viewer", "GET /v1/clusters/local/events"),
    "putTaint": ("operator maintainer", "PUT /v1/clusters/local/taints?taint=a:NoSchedule"),
    "deleteTaint": ("operator maintainer", "DELETE /v1/clusters/local/taints?taint=a:NoSchedule"),
    "putCondition": (
        "operator maintainer",
        "PUT /v1/clusters/local/conditions/A",
        {"status": "True"},
    ),
    "joinShard": ("runner", "POST /v1/runner/join", {}),
    "getData": ("runner", f"GET /v1/runner/data?digest={KEY}"),
    "getServiceLog": ("runner", "GET /v1/runner/service-log?name=db"),
    "claimShard": ("runner", "POST /v1/runner/claim"),
    "pinCommit": ("runner", "POST /v1/runner/commit", {}),
    "listUnits": ("runner", "POST /v1/runner/listing", {}),
    "report": ("runner", "POST /v1/runner/report", {}),
    "getSource": ("runner", "GET /v1/runner/source"),
    "getCache": ("runner", f"GET /v1/runner/cache?key={KEY}"),
    "putCache": ("runner", f"PUT /v1/runner/cache?key={KEY}", b"cache"),
    "getPacks": ("runner", "GET /v1/runner/reuse"),
    "putPack": ("runner", "PUT /v1/runner/reuse", b"pack"),
    "getPart": ("runner", "GET /v1/runner/part?attempt=1&number=1"),
    "putPart": ("runner", "PUT /v1/runner/part?number=1", b"part"),
    "putArtifact": ("runner", "PUT /v1/runner/artifact?name=planted", b"artifact"),
}


@dataclass
class World:
    server: Server
    real: dict
    tokens: dict
    live_run: str

    def call(self, operation, token, names=None, by_cookie=False):
        _, line, *body = ROWS[operation]
        request = (*line.format(**names or self.real).split(), *body)
        if by_cookie:
            return Browser(self.server).use_token(token).act(*request)
        return self.server.call(*request, token=token)


def lease_token(server):
    (pid,) = server.runner_pids()
    variables = Path(f"/proc/{pid}/environ").read_text().split("\0")
    return dict(variable.partition("=")[::2] for variable in variables)["ASSAY_RUNNER_TOKEN"]


def make_trust(server):
    """Quarantines that wait for approval, a certificate, and a key that no longer signs."""
    names = {}
    source = {"bundle": DIGEST}
    asker = server.token("maintainer", "owner", name="asker")
    for suite in ("first", "quarantine", "spare", "released", "declined"):
        server.wait(server.submit(one_test("false", name=suite), tenant="owner"))
        if suite != "first":
            names[suite] = server.ask("POST", "/v1/quarantines", quarantine_of(suite), token=asker)[
                "id"
            ]
    server.wait(
        server.submit(
            one_test(), tenant="owner", source=source, release="1", subject=DIGEST, branch="main"
        )
    )
    issued = server.ask("POST", "/v1/certificates", {"release": "1", "tenant": "owner"})
    server.ask("POST", "/v1/keys", {})
    return names | {"certificate": issued["id"], "key": issued["keyId"]}


def populate(server, witness):
    """Gives `owner` one of everything, and `stranger` a run that is under way."""
    tokens = {role: server.token(role, "owner", trusted=True) for role in ROLES}
    tokens["stranger"] = server.token("admin", "stranger", trusted=True)
    tokens["expired"] = server.token("admin", "owner", expiresIn="1ms")
    tokens["revoked"] = server.token("admin", "owner")
    server.ask("DELETE", f"/v1/tokens/{server.get('/v1/me', token=tokens['revoked'])['id']}")

    server.ask("PUT", f"/v1/bundles/{DIGEST}?tenant=owner", BUNDLE)
    server.ask("PUT", "/v1/secrets/owned?tenant=owner", {"value": "hunter2"})
    server.ask("PUT", "/v1/schedules/owned", {"cron": "0 0 1 1 *", "run": SUBMISSION})
    server.ask("POST", "/v1/deployments", SERVICE | {"deployedAt": YESTERDAY})
    server.ask("POST", "/v1/incidents", SERVICE | {"startedAt": YESTERDAY})
    suite = one_test("touch kept; false", artifacts="kept")
    run = server.wait(server.submit(suite, tenant="owner", source={"bundle": DIGEST}))
    trust = make_trust(server)
    spare = server.get("/v1/me", token=server.token("viewer", "owner"))
    wait_until(lambda: not server.runner_pids())
    live_run = server.submit(one_test(witness.hold("running")), tenant="stranger")
    witness.hear("running")
    tokens["runner"] = lease_token(server)
    real = {"run": run["runId"], "digest": DIGEST, "name": "owned", "token": spare["id"]}
    real["plain"] = server.get("/v1/me", token=server.token("viewer", "owner"))["id"]
    real["message"] = wait_until(lambda: server.get("/v1/outbox")["messages"])[0]["id"]
    return World(server, real | trust, tokens, live_run)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    rules = {"certification": {"suites": ["unit"]}, "quarantine": {"needsApproval": True}}
    folder = tmp_path_factory.mktemp("server")
    # The chat refuses every message, so they stay in the outbox.
    with Receiver(lambda _: (503, b"")) as chat:
        (folder / "chat").write_text(chat.url + "/in")
        server = Server(
            folder,
            feedback={
                "allowedHosts": chat.url.removeprefix("http://"),
                "slack": [{"name": "chat", "urlFile": "chat", "tenants": "owner"}],
            },
            tenants=[{"name": "owner", **rules}, {"name": "stranger"}],
            environments=[{"name": "owners-staging", "tenants": ["owner"]}],
        )
        with closing(server), closing(Witness()) as witness:
            yield populate(server.start(), witness)


def test_every_route_has_a_row(world):
    paths = world.server.get("/openapi.json")["paths"]
    roles = {
        operation["operationId"]: operation.get("x-role", "anyone")
        for methods in paths.values()
        for operation in methods.values()
    }
    assert roles == {operation: row[0].split()[-1] for operation, row in ROWS.items()}


@pytest.mark.parametrize("operation", [name for name, row in ROWS.items() if row[0] in ROLES])
def test_a_route_is_for_its_role_and_tenant_alone(world, operation):
    unreal = dict.fromkeys(world.real, "unreal") | {"run": "unit-none", "digest": f"sha256:{KEY}"}

    def seen_by(token):
        """What the caller gets, which must not depend on whether the thing exists."""
        real, other = world.call(operation, token), world.call(operation, token, unreal)
        text = real.body.decode()
        for key, name in world.real.items():
            text = text.replace(name, unreal[key])
        if "{" in ROWS[operation][1]:
            assert (real.status, text) == (other.status, other.body.decode())
        return real

    for who in UNAUTHENTICATED:
        assert seen_by(world.tokens.get(who)).status == 401
    role = ROWS[operation][0]
    for lower in ROLES[: ROLES.index(role)]:
        assert seen_by(world.tokens[lower]).status == 403

    stranger = seen_by(world.tokens["stranger"])
    lists_its_own = re.fullmatch("GET [^{?]*", ROWS[operation][1])
    assert stranger.status in ((200,) if lists_its_own else (403, 404))
    assert b"owner" not in stranger.body
    with_cookie = world.call(operation, world.tokens["stranger"], by_cookie=True)
    assert with_cookie.status == stranger.status
    assert not lists_its_own or b"owner" not in with_cookie.body
    for lower in ROLES[: ROLES.index(role)]:
        assert world.call(operation, world.tokens[lower], by_cookie=True).status == 403

    rightful = world.call(operation, world.tokens[role])
    assert rightful.status < 300, rightful.body
    names_no_tenant = operation in ("listKeys", "getRevocations", "getIndicators")
    assert not lists_its_own or names_no_tenant or b"owner" in rightful.body


@pytest.mark.parametrize("operation", [name for name, row in ROWS.items() if "operator" in row[0]])
def test_an_operators_route_is_for_no_single_tenant(world, operation):
    for who in UNAUTHENTICATED:
        assert world.call(operation, world.tokens.get(who)).status == 401
    role = ROWS[operation][0].split()[-1]
    too_low = [world.server.token(lower, "*") for lower in ROLES[: ROLES.index(role)]]
    for token in (world.tokens["admin"], *too_low):
        assert world.call(operation, token).status == 403
        assert world.call(operation, token, by_cookie=True).status == 403
    assert world.call(operation, world.server.token(role, "*")).status in (200, 201)


@pytest.mark.parametrize("operation", [name for name, row in ROWS.items() if "shared" in row[0]])
def test_what_all_tenants_share_is_for_any_viewer(world, operation):
    for who in UNAUTHENTICATED:
        assert world.call(operation, world.tokens.get(who)).status == 401
    stranger = world.call(operation, world.tokens["stranger"])
    assert stranger.status == (404 if operation == "getLoadEvent" else 200)
    assert b"owner" not in stranger.body


@pytest.mark.parametrize("operation", [name for name, row in ROWS.items() if row[0] == "runner"])
def test_a_runners_route_takes_no_users_token(world, operation):
    for who in (None, "expired", "revoked", "stranger", *ROLES):
        assert world.call(operation, world.tokens.get(who)).status == 401
    assert world.call(operation, world.tokens["admin"], by_cookie=True).status == 401


def test_figures_hold_nothing_of_another_tenant(world):
    def figures(who):
        paths = ("suites/unit/slowest", "suites/unit/history?test=unit", "indicators")
        slowest, history, indicators = (
            world.server.get(f"/v1/{path}", token=world.tokens[who]) for path in paths
        )
        return [slowest["tests"], world.real["run"] in str(history), indicators["overall"]["runs"]]

    assert all(figures("viewer"))
    assert not any(figures("stranger"))


def test_a_runners_token_reaches_its_own_attempt_alone(world):
    token = world.tokens["runner"]
    assert world.call("claimShard", token).json["runId"] == world.live_run
    assert world.call("getSource", token).status == 404
    assert world.call("putArtifact", token).status == 200
    owned = world.server.get(f"/v1/runs/{world.real['run']}/artifacts")["artifacts"]
    assert {artifact["name"] for artifact in owned} == {"kept"}


def test_naming_another_tenant_is_refused_alike_whether_or_not_it_exists(world):
    answers = [
        world.server.call("GET", f"/v1/runs?tenant={name}", token=world.tokens["stranger"])
        for name in ("owner", "nobody")
    ]
    assert (answers[0].status, answers[0].body) == (403, answers[1].body)


def test_no_token_is_stored(world):
    stored = b"".join(file.read_bytes() for file in world.server.data.glob("assay.db*"))
    assert b"owner-admin" in stored
    assert not [token for token in world.tokens.values() if token.encode() in stored]
