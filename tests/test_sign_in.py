"""People and CI jobs prove who they are, and another site's pages get nothing."""

import base64
import contextlib
import json
import re
import ssl
import urllib.request
from urllib.parse import parse_qsl, quote

import jsonschema
import pytest
import yaml
from support.program import ROOT, wait_until
from support.receiver import Receiver, make_certificate
from support.server import ADMIN, Server, one_test
from support.sign_in import (
    CLIENT,
    ROLES,
    Browser,
    Issuer,
    base64url,
    cookies_in,
    public_jwk,
    query_of,
    trust,
)

AUDIENCE = "assay-jobs"
JOB = {"aud": AUDIENCE, "sub": "repo:shop/cart", "repository": "shop/cart", "ref": "main"}
DEPLOYMENT = ("POST", "/v1/deployments", {"service": "cart", "id": "1"})


def job_rules(issuer, **changes):
    rule = {"issuer": issuer.url, "audience": AUDIENCE, "tenant": "payments"} | changes
    return [
        rule | {"claims": {"repository": "shop/*", "ref": ["main", "release/*"]}},
        rule | {"claims": {"repository": "shop/*"}, "untrusted": True},
        rule | {"claims": {"repository_id": 7}, "tenant": "search", "role": "viewer"},
    ]


@pytest.fixture(scope="module")
def issuer():
    with Issuer() as issuer:
        yield issuer


@pytest.fixture
def own_issuer():
    with Issuer() as issuer:
        yield issuer


@pytest.fixture(scope="module")
def site(tmp_path_factory, issuer):
    server = trust(Server(tmp_path_factory.mktemp("server")), issuer.url, job_rules(issuer))
    with contextlib.closing(server.start()):
        yield server


@pytest.fixture
def browser(site):
    return Browser(site)


def trade(server, identity, **more):
    return server.call("POST", "/auth/token", {"idToken": identity, **more}, token=None)


def with_another_subject(token):
    header, claims, signature = token.split(".")
    changed = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"sub": "another"}
    return f"{header}.{base64url(json.dumps(changed).encode())}.{signature}"


FLAWS = {
    "another issuer": ({"iss": "urn:another"}, "issuer"),
    "no issuer": ({"iss": None}, "issuer"),
    "another audience": ({"aud": "another"}, "audience"),
    "other audiences": ({"aud": [CLIENT + "x", AUDIENCE + "x"]}, "audience"),
    "no audience": ({"aud": None}, "audience"),
    "another key": ({"key": "stranger", "header": {"kid": "main"}}, "signature"),
    "its own key": ({"key": "stranger", "header": {"jwk": public_jwk("stranger")}}, "signature"),
    "a short key": ({"key": "short"}, "signature"),
    "changed claims": ({"alter": with_another_subject}, "signature"),
    "changed claims, ECDSA": (
        {"alter": with_another_subject, "key": "ES256", "alg": "ES256"},
        "signature",
    ),
    "no signature": ({"alter": lambda token: token.rpartition(".")[0] + "."}, "signature"),
    "no algorithm": ({"alg": "none"}, "algorithm 'none'"),
    "a shared secret": ({"alg": "HS256"}, "algorithm 'HS256'"),
    "an extension": ({"header": {"crit": ["new"], "new": 1}}, "crit"),
    "expired": ({"exp": -60}, "expired"),
    "no expiry": ({"exp": None}, "no expiry"),
    "not yet valid": ({"nbf": 500}, "not valid yet"),
    "no subject": ({"sub": None}, "no subject"),
    "no JWT": ({"alter": lambda _: "a.b.c"}, "not a signed JWT"),
}
# A job asks for its own token, so only a sign-in has a nonce and a client to compare.
FLAWS_OF_AN_ANSWER = FLAWS | {
    "another nonce": ({"nonce": "another"}, "nonce"),
    "no nonce": ({"nonce": None}, "nonce"),
    "another client's": ({"aud": [CLIENT, "another"], "azp": "another"}, "azp"),
    "an unverified address": ({"email_verified": False}, "not verified"),
    "no address": ({"email": None}, "nameClaim"),
    "another's details": ({"groups": None, "user_info": {"sub": "another"}}, "another subject"),
    "no known group": ({"groups": ["Pay", "guests"]}, "no group that has a role"),
}


@pytest.mark.parametrize("flaw", FLAWS_OF_AN_ANSWER)
def test_a_flawed_identity_signs_nobody_in(browser, issuer, flaw):
    changes, words = FLAWS_OF_AN_ANSWER[flaw]
    assert words in browser.try_provider(issuer, **{"groups": ["pay"]} | changes)
    assert browser.user is None
    assert browser.call("GET", "/v1/runs").status == 401


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_identity_gets_a_job_no_token(site, issuer, flaw):
    changes, words = FLAWS[flaw]
    answer = trade(site, issuer.identity(**JOB | changes))
    assert (answer.status, words in answer.detail) == (401, True), answer.detail


@pytest.mark.parametrize("family", ["RS", "PS", "ES"])
@pytest.mark.parametrize("bits", [256, 384, 512])
def test_each_algorithm_is_accepted(site, browser, issuer, family, bits):
    signing = {"alg": f"{family}{bits}", "key": f"ES{bits}" if family == "ES" else "main"}
    assert browser.use_provider(issuer, "pay", **signing).user["name"] == "user:dev@shop.example"
    assert trade(site, issuer.identity(**JOB | signing)).status == 201


def test_a_sign_in_uses_pkce_returns_to_its_page_and_is_audited(site, browser, issuer):
    address = browser.go("/auth/start?next=" + quote("/runs?branch=a%2Fb"))
    asked, other = query_of(address), query_of(Browser(site).go("/auth/start"))
    assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
    assert asked["scope"] == "openid email profile"
    assert asked["redirect_uri"] == site.url + "/auth/callback"
    fresh = [one[key] for one in (asked, other) for key in ("state", "nonce", "code_challenge")]
    assert len(set(fresh)) == 6

    back = issuer.authorize(address, groups=["pay", "guests"], email="Lead@Shop.example")
    assert browser.call("GET", back + "&state=again").status == 400
    assert browser.go(back + "&session_state=1") == "/runs?branch=a%2Fb"
    assert browser.user["name"] == "user:lead@shop.example"
    (entry,) = site.get("/v1/audit?newestFirst=true&limit=1")["entries"]
    assert all(word in json.dumps(entry) for word in ("session.create", "user:lead@", "4711"))
    assert "signInError" in browser.go(back)


@pytest.mark.parametrize(
    "page",
    [
        "//x.invalid",
        "https://x.invalid",
        "/\\x.invalid",
        "/\t/x.invalid",
        "/\r\nA: b",
        "/" + "a" * 5000,
    ],
    ids=range(6),
)
def test_a_sign_in_leads_to_no_other_site(browser, issuer, page):
    address = browser.go("/auth/start?next=" + quote(page))
    assert browser.go(issuer.authorize(address, groups=["pay"])) == "/"


def test_an_answer_counts_only_in_the_browser_that_asked(site, browser, issuer):
    back = issuer.authorize(browser.go("/auth/start"), groups=["pay"])
    fresh, busy = Browser(site), Browser(site)
    own_state = query_of(busy.go("/auth/start"))["state"]
    for other in (fresh, busy):
        assert "another browser" in query_of(other.go(back))["signInError"]
    assert "another issuer" in query_of(browser.go(back + "&iss=urn:another"))["signInError"]
    # With a state of its own, it still lacks the verifier.
    assert "signInError" in busy.go(re.sub("state=.*", f"state={own_state}", back))
    assert "invalid_grant" in site.logged("sign-in failed")[-1]["error"]
    assert (fresh.user, busy.user, browser.user) == (None, None, None)


def test_a_refusal_is_passed_on_and_keeps_the_page_that_was_wanted(browser):
    state = query_of(browser.go("/auth/start?next=" + quote("/runs?suite=a#top")))["state"]
    address = browser.go(f"/auth/callback?state={state}&error=access_denied")
    assert re.fullmatch(r"/runs\?suite=a&signInError=.*access_denied#top", address)


@pytest.mark.parametrize(
    ("groups", "grants"),
    [
        ("pay", {"payments": "submitter"}),
        (["pay-leads", "pay"], {"payments": "maintainer"}),
        (["search", "guests", "pay"], {"payments": "submitter", "search": "viewer"}),
        (["auditors", "search", "pay"], {"*": "viewer", "payments": "submitter"}),
        (["operators", "pay"], {"*": "admin"}),
    ],
)
def test_groups_map_to_the_highest_role_in_each_tenant(site, issuer, groups, grants):
    told = {"groups": groups, "email": "dev@shop.example"}
    for claims in (told, {"email": None, "user_info": told}):
        browser = Browser(site)
        assert browser.try_provider(issuer, **claims) is None
        assert {grant["tenant"]: grant["role"] for grant in browser.user["grants"]} == grants
        for tenant in ("payments", "search"):
            me = browser.act("GET", "/v1/me", tenant=tenant)
            assert me.json.get("role") == grants.get(tenant, grants.get("*"))


def test_a_session_outlasts_a_restart_and_follows_the_configuration(
    new_server, issuer, database, tmp_path
):
    (tmp_path / "key").write_text("k" * 32)
    server = new_server(database=database, secretsKeyFile=str(tmp_path / "key"))
    trust(server, issuer.url, job_rules(issuer)).start()
    lead = Browser(server).use_provider(issuer, "pay-leads", "search")
    developer = Browser(server).use_provider(issuer, "pay")
    job = trade(server, issuer.identity(**JOB)).json["token"]
    server.kill()
    server.start()
    assert developer.act(*DEPLOYMENT).status == 201
    assert server.get("/v1/me", token=job)["tenant"] == "payments"

    roles = [{"group": "pay-leads", "tenant": "payments", "role": "viewer"}]
    server.reconfigure(signIn=server.config["signIn"] | {"roles": roles, "sessionLifetime": "1s"})
    assert lead.user["grants"] == [{"tenant": "payments", "role": "viewer"}]
    assert developer.call("GET", "/v1/runs").status == 401
    brief = Browser(server).use_provider(issuer, "pay-leads")
    wait_until(lambda: brief.call("GET", "/v1/runs").status == 401)


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_a_client_secret_goes_to_a_provider_with_a_private_authority(new_server, tmp_path, method):
    authority, *certificate = make_certificate(tmp_path)
    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbfa+b/c\r\n")
    with Issuer(certificate=certificate) as issuer:
        issuer.description["token_endpoint_auth_methods_supported"] = [method]
        server = new_server(outgoing={"caFile": str(authority)})
        claims = {"nameClaim": "login", "groupsClaim": "teams", "scopes": "openid, login teams"}
        trust(server, issuer.url, clientSecretFile=str(tmp_path / "secret"), **claims).start()
        assert Browser(server).use_provider(issuer, login="Dev", teams=["pay"]).user["name"] == (
            "user:Dev"
        )
    assert query_of(Browser(server).go("/auth/start"))["scope"] == "openid login teams"
    (request,) = [request for request in issuer.received if request.path == "/token"]
    basic = "Basic " + base64.b64encode(b"assay:a%2Bb%2Fc").decode()
    form = dict(parse_qsl(request.body.decode()))
    assert (request.headers.get("Authorization"), form.get("client_secret")) == (
        (basic, None) if method == "client_secret_basic" else (None, "a+b/c")
    )


@pytest.mark.slow
def test_an_issuers_outage_and_its_change_of_keys(new_server, own_issuer):
    issuer = own_issuer
    server = trust(new_server(), issuer.url, job_rules(issuer)).start()
    issuer.down = True
    assert "log says why" in Browser(server).try_provider(issuer)
    assert trade(server, issuer.identity(**JOB)).status == 503
    assert "answered 503" in server.logged("issuer unusable")[0]["error"]
    assert Browser(server).use_token(ADMIN).user["name"] == "admin"

    issuer.down = False
    wait_until(lambda: trade(server, issuer.identity(**JOB)).status == 201)
    issuer.keys = ["next"]
    wait_until(lambda: trade(server, issuer.identity("next", **JOB)).status == 201)
    assert trade(server, issuer.identity(**JOB)).status == 401


def test_an_issuer_that_calls_itself_another_is_not_believed(new_server, own_issuer):
    own_issuer.description["issuer"] = "urn:another"
    server = trust(new_server(), own_issuer.url, job_rules(own_issuer)).start()
    assert trade(server, own_issuer.identity(**JOB)).status == 503
    assert "urn:another" in server.logged("issuer unusable")[0]["error"]


def test_a_token_cannot_make_the_server_call_an_issuer_of_its_choice(site, issuer, own_issuer):
    pointer = {"jku": own_issuer.url + "/keys"}
    for identity in (own_issuer.identity(**JOB), issuer.identity("next", header=pointer, **JOB)):
        assert trade(site, identity).status == 401
    assert own_issuer.received == []


@pytest.mark.parametrize(
    ("claims", "asked", "rights"),
    [
        ({"ref": "release/2"}, {}, ("payments", "submitter", False)),
        ({"ref": "feature"}, {}, ("payments", "submitter", True)),
        ({"repository_id": "7"}, {"tenant": "search"}, ("search", "viewer", False)),
        ({"repository_id": 7, "repository": None}, {}, ("search", "viewer", False)),
        ({}, {"tenant": "search"}, None),
        ({"repository": "shopping/cart"}, {}, None),
        ({"repository": ["shop/cart"]}, {}, None),
    ],
)
def test_a_job_gets_the_rights_of_the_first_rule_that_fits(site, issuer, claims, asked, rights):
    answer = trade(site, issuer.identity(**JOB | claims), **asked)
    assert answer.status == (201 if rights else 403)
    if rights:
        me = site.get("/v1/me", token=answer.json["token"])
        assert (me["tenant"], me["role"], me["untrusted"]) == rights
        assert me["name"] == "ci:repo:shop/cart"


def test_a_claim_that_is_true_fits_each_of_yamls_spellings(new_server, issuer):
    claims = {"repository": "shop/*", "ref_protected": True, "ref": "TRUE"}
    server = trust(new_server(), issuer.url, [job_rules(issuer)[0] | {"claims": claims}])
    server.config_file.write_text(json.dumps(server.config).replace("true", "True"))
    server.start()
    for protected, status in (("true", 201), (True, 201), ("false", 403)):
        identity = issuer.identity(**JOB | {"ref": "TRUE", "ref_protected": protected})
        assert trade(server, identity).status == status


def test_one_identity_has_ten_tokens_at_most(site, issuer):
    identity = issuer.identity(**JOB)
    assert [trade(site, identity).status for _ in range(11)] == [201] * 10 + [403]


def test_a_jobs_token_expires_and_its_revocation_does_not(new_server, issuer):
    server = trust(new_server(), issuer.url, job_rules(issuer, lifetime="2s")).start()
    identity = issuer.identity(**JOB)
    kept, revoked = trade(server, identity).json, trade(server, identity).json
    server.ask("DELETE", f"/v1/tokens/{revoked['id']}")
    assert "revoked" in trade(server, identity).detail
    wait_until(lambda: server.call("GET", "/v1/me", token=kept["token"]).status == 401)
    wait_until(lambda: len(server.get("/v1/tokens")["tokens"]) == 1)
    assert trade(server, issuer.identity(**JOB)).status == 201
    assert "revoked" in trade(server, identity).detail


def test_login_prints_a_token_for_the_jobs_identity(site, issuer, project):
    project.env["ASSAY_SERVER"] = site.url
    lacking = project.assay("login")
    assert (lacking.returncode, "id-token: write" in lacking.stderr) == (2, True)

    def github(request):
        assert request.headers["Authorization"] == "Bearer of-the-job"
        claims = JOB | {"aud": query_of(request.path)["audience"]}
        return 200, json.dumps({"value": issuer.identity(**claims)}).encode()

    with Receiver(github) as actions:
        project.env["ACTIONS_ID_TOKEN_REQUEST_URL"] = actions.url + "/id?api-version=2.0"
        project.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "of-the-job"
        refused = project.assay("login")
        assert (refused.returncode, refused.stdout, site.url in refused.stderr) == (2, "", True)
        token = project.assay("login", "--audience", AUDIENCE).stdout.strip()
    assert site.get("/v1/me", token=token)["name"] == "ci:repo:shop/cart"

    project.env["ASSAY_ID_TOKEN"] = issuer.identity(**JOB, repository_id=7) + "\n"
    assert project.ask("login", "--tenant", "search")[0]["tenant"] == "search"


def test_only_a_second_person_approves_what_a_person_asked_for(new_server, issuer):
    server = new_server(
        tenants=[
            {"name": name, "quarantine": {"needsApproval": True}} for name in ("payments", "search")
        ]
    )
    trust(server, issuer.url, job_rules(issuer, role="maintainer")).start()
    server.wait(server.submit(one_test("false"), tenant="payments"))
    asker = Browser(server).use_provider(issuer, "pay-leads")
    entry = {"suite": "unit", "test": "unit", "owner": "@pay", "ticket": "T-1", "expires": "1d"}
    path = f"/v1/quarantines/{asker.act('POST', '/v1/quarantines', entry).json['id']}/approve"

    assert asker.act("POST", path, {}).status == 403
    for token in (ADMIN, trade(server, issuer.identity(**JOB)).json["token"]):
        assert server.call("POST", path, {}, token=token).status == 403
    for name in ("user:lead@shop.example", " User:lead", "ci:repo:shop/cart"):
        body = {"name": name, "role": "maintainer", "tenant": "payments"}
        assert "kept for people" in server.call("POST", "/v1/tokens", body).detail
    second = Browser(server).use_provider(issuer, "pay-leads", email="lead@shop.example")
    assert second.act("POST", path, {}).json["approvedBy"] == "user:lead@shop.example"


def test_the_token_form_needs_no_provider_and_gives_the_tokens_rights(server):
    browser, token = Browser(server), server.token("submitter", untrusted=True)
    assert browser.call("GET", "/auth/session").json == {"embedded": False, "sample": False}
    assert "sign in with a token" in query_of(browser.go("/auth/start"))["signInError"]
    wrong = browser.call("POST", "/auth/session", {"token": token + "x"})
    assert (wrong.status, browser.cookies) == (401, {})

    me = browser.use_token(f" {token} ").call("GET", "/v1/me").json
    assert (me["tenant"], me["role"], me["untrusted"]) == ("default", "submitter", True)
    assert browser.call("GET", "/v1/tokens").status == 403
    (cookie,) = browser.cookies.values()
    assert server.call("GET", "/v1/me", token=cookie).status == 401
    stored = b"".join(file.read_bytes() for file in server.data.glob("assay.db*"))
    assert cookie.encode() not in stored
    assert cookie not in server.log_text

    server.ask("DELETE", f"/v1/tokens/{server.get('/v1/me', token=token)['id']}")
    assert (browser.user, browser.call("GET", "/v1/me").status) == (None, 401)


def test_signing_in_again_or_out_ends_the_session_on_the_server(site, browser):
    first = browser.use_token(ADMIN).headers
    second = browser.use_token(ADMIN).headers
    assert site.call("GET", "/v1/me", token=None, headers=first).status == 401
    assert "user" not in browser.act("DELETE", "/auth/session").json
    assert browser.cookies == {}
    assert site.call("GET", "/v1/me", token=None, headers=second).status == 401


@pytest.mark.slow
def test_signing_out_ends_a_stream(site, browser, issuer, witness):
    run_id = site.submit(one_test(witness.hold("running")), tenant="payments")
    headers = browser.use_provider(issuer, "pay").headers
    events = site.events(f"/v1/runs/{run_id}/events", token=None, headers=headers)
    next(events)
    browser.act("DELETE", "/auth/session")
    assert "end" not in [name for name, _, _ in events]


def flags_of(answer):
    """For each cookie that is set, its name and its attributes."""
    return {
        name: {key: value for key, value in cookie.items() if value}
        for name, cookie in cookies_in(answer).items()
    }


SESSION_FLAGS = {"path": "/", "max-age": "43200", "httponly": True, "samesite": "Strict"}


def test_cookies_are_hidden_from_scripts_and_other_sites(site, browser, issuer):
    flow = SESSION_FLAGS | {"max-age": "900", "samesite": "Lax"}
    start = browser.call("GET", "/auth/start")
    assert flags_of(start) == {f"assay-flow-{site.port}": flow}
    back = browser.call("GET", issuer.authorize(start.headers["Location"], groups=["pay"]))
    assert flags_of(back) == {
        f"assay-session-{site.port}": SESSION_FLAGS,
        f"assay-flow-{site.port}": flow | {"max-age": "0"},
    }


def test_cookies_are_secure_wherever_tls_ends(new_server, tmp_path):
    secure, sign_in = SESSION_FLAGS | {"secure": True}, ("POST", "/auth/session", {"token": ADMIN})
    proxied = new_server().start()
    by_proxy = {"Host": "assay.example", "Origin": "https://assay.example"}
    assert flags_of(Browser(proxied).call(*sign_in, by_proxy)) == {"assay-session": secure}
    proxied.reconfigure(publicUrl="https://assay.example")
    assert flags_of(Browser(proxied).call(*sign_in)) == {"__Host-assay-session": secure}

    authority, certificate, key = make_certificate(tmp_path)
    port = new_server(tls={"certificateFile": str(certificate), "keyFile": str(key)}).start().port
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
    request = urllib.request.Request(
        f"https://127.0.0.1:{port}/auth/session",
        json.dumps({"token": ADMIN}).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request) as answer:
        assert flags_of(answer) == {f"__Host-assay-session-{port}": secure}


def test_no_change_is_made_with_a_cookie_alone(site, browser):
    browser.use_token(ADMIN)
    anothers = {"X-CSRF-Token": Browser(site).use_token(ADMIN).user["csrfToken"]}
    changes = [("DELETE", "/auth/session")] + [
        (method.upper(), re.sub(r"\{\w+\}", "x", path))
        for path, methods in site.get("/openapi.json")["paths"].items()
        for method, operation in methods.items()
        if method != "get" and operation.get("x-role", "runner") != "runner"
    ]
    assert len(changes) > 20
    for change in changes:
        for headers in ({}, anothers):
            answer = browser.call(*change, headers=headers)
            assert (answer.status, "X-CSRF-Token" in answer.detail) == (403, True), change


@pytest.mark.parametrize(
    "sign",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_sites_page_can_neither_use_nor_begin_a_session(site, browser, issuer, sign):
    proof = {"X-CSRF-Token": browser.use_provider(issuer, "pay").user["csrfToken"]}
    for call in (
        DEPLOYMENT,
        ("GET", "/v1/runs"),
        ("GET", "/auth/session"),
        ("DELETE", "/auth/session"),
        ("POST", "/auth/session", {"token": ADMIN}),
    ):
        answer = browser.call(*call, headers=proof | sign)
        assert (answer.status, "another site" in answer.detail) == (403, True)
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert browser.call(*DEPLOYMENT, headers=proof | {"Origin": site.url}).status == 201


def test_a_plain_form_cannot_sign_in(browser):
    body = json.dumps({"token": ADMIN}).encode()
    answer = browser.call("POST", "/auth/session", body, {"Content-Type": "text/plain"})
    assert (answer.status, browser.cookies) == (400, {})


def policy_of(answer):
    rules = [rule.split() for rule in answer.headers["Content-Security-Policy"].split(";")]
    return {name: set(sources) for name, *sources in rules}


@pytest.mark.parametrize("path", ["/", "/runs/any"])
def test_the_pages_may_load_only_the_programs_own_files(browser, path):
    page = browser.call("GET", path, headers={"Accept": "text/html"})
    policy = policy_of(page)
    assert policy["default-src"] == policy["base-uri"] == policy["frame-ancestors"] == {"'none'"}
    assert policy["script-src"] == policy["form-action"] == {"'self'"}
    assert set.union(*policy.values()) <= {"'none'", "'self'", "data:"}
    scripts = re.findall(r"<script[^>]*>", page.body.decode())
    assert scripts
    assert all('src="/assets/' in script for script in scripts)


def test_nothing_that_a_test_wrote_can_run_in_the_pages_origin(site, browser, issuer):
    markup = "<script>alert(1)</script>"
    names = ["page.html", "image.svg", "code.js"]
    suite = one_test(f"echo '{markup}' | tee {' '.join(names)}; false", artifacts=names, retries=0)
    run = f"/v1/runs/{site.wait(site.submit(suite, tenant='payments'))['runId']}"
    browser.use_provider(issuer, "pay")
    artifacts = [f"{run}/attempts/1/artifact?name={name}" for name in names]
    for path in (*artifacts, f"{run}/attempts/1/log", f"{run}/results/1/output", run):
        answer = browser.call("GET", path, headers={"Accept": "text/html"})
        assert markup.encode() in answer.body
        inert = ("application/octet-stream", "text/plain", "application/json")
        assert answer.headers.get_content_type() in inert
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        assert answer.headers["Cache-Control"] == "no-store"
        assert policy_of(answer)["sandbox"] == set()
        assert path not in artifacts or answer.headers["Content-Disposition"] == "attachment"


def check(project, section, public_url="https://assay.example"):
    config = {"tenants": [{"name": "payments"}, {"name": "search"}], "signIn": section}
    config |= {"publicUrl": public_url} if public_url else {}
    file = project.write("platform.yaml", json.dumps(config))
    return project.assay("serve", "--check", "--config", file)


PROVIDER = {"issuer": "https://id.example", "clientId": CLIENT}
RULE = {"issuer": "https://ci.example", "claims": {"repository": "shop/*"}, "tenant": "search"}


def people(**changes):
    return {"provider": PROVIDER | changes, "roles": ROLES}


def jobs(**changes):
    return {"jobs": [RULE | changes]}


@pytest.mark.parametrize(
    ("section", "words"),
    [
        (people(issuer="http://id.example"), "expected https"),
        (people(issuer="https://id.example/.well-known/openid-configuration"), "issuer itself"),
        (people(clientSecretFile="absent"), "absent"),
        (people(clientSecretFile="empty"), "is empty"),
        (people() | {"roles": ROLES[0]}, "expected a list"),
        ({"provider": PROVIDER}, "go together"),
        (people() | {"roles": [ROLES[0] | {"tenant": "pay"}]}, "payments"),
        (people() | {"sessionLifetime": "31d"}, "30d"),
        (jobs(role="admin"), "maintainer"),
        (jobs(lifetime="2d"), "1d"),
        (jobs(claims={}), "stranger"),
        (jobs(claims=RULE["claims"] | {"ref": None}), "ref"),
        (jobs(claims=RULE["claims"] | {"ref": []}), "pattern"),
        (jobs(claims={"ref": "refs/heads/main"}), "stranger"),
        (jobs(claims={"repository": "shop*"}), "stranger"),
        (jobs(claims={"repository": ["shop/cart", "*/cart"]}), "stranger"),
        (jobs(claims={"sub": "repo:*/cart:*"}), "stranger"),
    ],
)
def test_an_unsafe_or_mistaken_setting_is_refused_with_its_place(project, section, words):
    project.write("empty", "\n")
    done = check(project, section)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert "platform.yaml:1" in done.stderr


@pytest.mark.parametrize("public_url", [None, "https://tools.example/assay"])
def test_a_provider_needs_the_address_of_the_pages(project, public_url):
    done = check(project, people(), public_url)
    assert (done.returncode, "publicUrl" in done.stderr) == (2, True)


def test_the_manuals_settings_fit_the_program_and_the_schema(project):
    schema = json.loads((ROOT / "schemas/platform.schema.json").read_text())
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/sign-in.md").read_text())
    examples = [yaml.safe_load(block) for block in blocks if "signIn:" in block]
    assert len(examples) == 2
    project.write("client-secret", "text")
    for example in examples:
        jsonschema.validate(example, schema)
        done = check(project, example["signIn"])
        assert done.returncode == 0, done.stderr
