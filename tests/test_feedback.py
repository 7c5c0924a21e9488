"""Statuses, comments and hooks, against stand-ins. The real services are never called."""

import base64
import contextlib
import hmac
import json
import re
import shlex
import sqlite3
import subprocess
import threading
import time

import pytest
from support.feedback import (
    HOOK_KEY,
    MARKUP,
    PAGES,
    SLACK_PATH,
    Site,
    commit,
    failing_report,
    sections,
)
from support.forges import REPOSITORY, TOKEN, GitHub, GitLab, Rendered, StandIn
from support.program import DEBIAN_PYTHON, wait_until
from support.server import bundle_of, one_test

BOTH = pytest.mark.parametrize("kind", [GitHub, GitLab])
BOTH_IF_FULL = pytest.mark.parametrize(
    "kind", [GitHub, pytest.param(GitLab, marks=pytest.mark.slow)]
)


@pytest.fixture
def new_site(new_server, tmp_path, request):
    """With GitLab it has PostgreSQL, so a test of both forges is one of both databases too."""
    with contextlib.ExitStack() as stack:

        def make(kind=GitHub, **settings):
            if kind is GitLab:
                settings["database"] = request.getfixturevalue("postgres").fresh_database()
            stand_ins = [stack.enter_context(one()) for one in (kind, StandIn, StandIn)]
            return Site(new_server, tmp_path, *stand_ins, **settings)

        yield make


@BOTH_IF_FULL
def test_five_pushes_leave_one_comment(new_site, kind):
    site = new_site(kind)
    forge = site.forge
    # Links between pages may name another host, as behind a proxy.
    forge.link_base = site.hook.url
    for number in range(230):
        forge.add_comment("reviewer", f"<!-- assay:assay -->\n\nnot Assay's, {number}")
    for number in range(1, 6):
        run_id = site.push(number, "true" if number % 2 else "false")
        status = site.expect(number, "success" if number % 2 else forge.red)
        site.comment_with(commit(number)[:12], "Assay: passed" if number % 2 else "Assay: failed")
    (comment,) = forge.own_comments()
    assert f"]({PAGES}/runs/{run_id})" in comment
    assert status["target_url"] == f"{PAGES}/runs/{run_id}"
    assert status["description"] == "1 suite passed. Tests: 1 passed"
    assert (len(forge.comments), forge.last_id, site.hook.requests) == (231, 231, [])
    wait_until(lambda: not site.outbox())


@BOTH_IF_FULL
def test_the_status_is_the_worst_of_the_suites_that_a_commit_needs(new_site, witness, kind):
    site = new_site(kind, suites=["unit", "default/e2e"])
    site.push(1)
    site.comment_with("still needs a whole run of `default/e2e`")
    e2e = site.submit(1, witness.hold("e2e") + "; false", "e2e")
    witness.hear("e2e")
    site.comment_with("unfinished")
    witness.release("e2e")
    site.expect(1, site.forge.red)

    site.script("e2e", "true")
    again = site.server.ask("POST", f"/v1/runs/{e2e}/rerun", {"failedOnly": True})
    assert site.server.wait(again["runId"])["verdict"] == "passed"
    site.run(1)
    site.drain()
    assert site.forge.state(commit(1)) == site.forge.red
    assert "success" not in site.forge.states(commit(1))

    site.server.ask("POST", f"/v1/runs/{e2e}/rerun", {})
    assert site.expect(1, "success")["description"].startswith("2 suites passed")


@BOTH_IF_FULL
def test_a_late_result_overwrites_nothing_newer(new_site, witness, kind):
    site = new_site(kind)
    red = site.forge.red
    site.forge.heads[7] = commit(1)
    older = site.submit(1, witness.hold("older"))
    witness.hear("older")
    site.expect(1, "pending")
    site.run(1, "false")
    site.expect(1, red)
    witness.release("older")
    assert site.server.wait(older)["verdict"] == "passed"

    # CI gets to an earlier commit of the pull request only after the latest.
    site.push(3, "false")
    site.run(2)
    site.drain()
    assert [site.forge.state(commit(n)) for n in (1, 2, 3)] == [red, "success", red]
    site.comment_with(commit(3)[:12], "Assay: failed")
    assert not any("Assay: passed" in version for version in site.forge.versions)


@pytest.mark.slow
@BOTH
def test_a_rerun_of_an_earlier_upload_overwrites_nothing(new_site, kind):
    site = new_site(kind)
    server = site.server
    earlier, later = (
        site.push(1, "sh merged.sh", source={"bundle": bundle_of(server, {"merged.sh": script})})
        for script in ("true", f"test -e {site.folder}/mended")
    )
    again = server.ask("POST", f"/v1/runs/{earlier}/rerun", {})
    assert server.wait(again["runId"])["verdict"] == "passed"
    site.drain()
    assert site.forge.state(commit(1)) == site.forge.red

    (site.folder / "mended").touch()
    server.ask("POST", f"/v1/runs/{later}/rerun", {"shards": 1})
    site.expect(1, "success")


@pytest.mark.slow
def test_a_success_that_the_forge_carries_out_late_is_put_right(new_site):
    site = new_site()
    forge = site.forge
    stuck = []

    def time_out_a_success(request):
        if request.json["state"] != "success":
            return None
        stuck.append(request)
        return 504, b"", {}

    forge.meddle = time_out_a_success
    site.run(1, pullRequest=None)
    wait_until(lambda: stuck)
    site.run(1, "false", "e2e", pullRequest=None)
    site.expect(1, "failure")
    forge.answer(stuck[0])
    assert forge.state(commit(1)) == "success"
    (message,) = wait_until(lambda: [one for one in site.outbox() if "lastError" not in one])
    assert message["state"] == "waiting"
    site.server.ask("POST", f"/v1/outbox/{message['id']}/retry")  # In place of two minutes.
    site.expect(1, "failure")


def test_only_the_repositorys_own_submitters_speak_for_a_commit(new_site, project):
    site = new_site()
    server = site.server
    failed = site.push(1, "false")
    site.expect(1, "failure")
    untrusted = server.token("submitter", name="ci", untrusted=True)
    laptop = server.token("submitter", name="laptop")
    for token in (server.token("submitter", "team-search", name="ci"), untrusted, laptop):
        theirs = site.run(1, token=token)
    for run_id, token in ((failed, untrusted), (theirs, site.token)):
        server.wait(server.ask("POST", f"/v1/runs/{run_id}/rerun", {}, token=token)["runId"])
    site.run(1, only=["unit"], repeat=2)
    for name in ("payments/shop/../other", "payments/shop.git", "search/shop"):
        site.run(1, repository=name)
    server.serve(project, server.token("maintainer", name="ci"))
    report = project.write("report.xml", '<testsuite><testcase name="a"/></testsuite>')
    origin = ("--repository", REPOSITORY, "--commit", commit(1))
    project.ask("import", report, "--suite", "unit", *origin)
    told = len(site.forge.states(commit(1)))
    site.drain()
    assert site.forge.states(commit(1))[told - 1 :] == ["failure"]

    # Another command under the same name is other tests.
    site.run(1, settings={"command": "true"}, repository=REPOSITORY.upper())
    site.comment_with("| passed |")
    site.drain()
    assert "success" not in site.forge.states(commit(1))


@pytest.mark.slow
@BOTH
def test_a_run_without_a_verdict_on_its_tests_is_never_green(new_site, witness, kind):
    site = new_site(kind)
    state = {GitHub: "error", GitLab: "failed"}[kind]
    site.push(1, settings={"setup": "echo no database; false"})
    assert "1 suite incomplete" in site.expect(1, state)["description"]
    assert "New failures" not in site.comment_with("The environment failed, not the tests")

    skipped = '<testsuite><testcase name="a"><skipped/></testcase></testsuite>'
    site.push(2, f"echo '{skipped}' > $XML_OUTPUT_FILE", settings={"report": "junit"})
    assert "1 suite empty" in site.expect(2, state)["description"]

    held = site.submit(3, witness.hold("held"))
    site.server.ask("POST", f"/v1/runs/{held}/cancel")
    assert "1 suite cancelled" in site.expect(3, state)["description"]


@pytest.mark.slow
def test_a_success_waits_for_suites_that_follow_at_once(new_site):
    site = new_site(settle="1h")
    site.push(1)
    wait_until(lambda: [one for one in site.outbox() if one["nextAt"][:16] > later_than_now()])
    site.run(1, "false", "e2e")
    site.expect(1, "failure")
    assert "success" not in site.forge.states(commit(1))


def later_than_now():
    return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() + 1800))


@pytest.mark.slow
def test_a_selected_subset_is_green_only_where_it_is_accepted(new_site):
    site = new_site()
    report = """sed 's/.*/<testcase name="&"\\/>/; 1s/^/<testsuite>/; $s/$/<\\/testsuite>/'"""
    script = f"{report} $ASSAY_TEST_LIST > $XML_OUTPUT_FILE"
    listed = {"report": "junit", "list": "printf '%s\\n' tax cart search emails", "shards": 1}
    for earlier in (7, 8, 9):
        site.run(earlier, script, settings=listed, pullRequest=None, branch="main")
    change = {"since": "main", "paths": ["src/tax.py"], "budgetPercent": 1}
    assert site.server.run(site.push(1, script, settings=listed, change=change))["partial"]
    site.comment_with("passed, chosen tests only", "still needs a whole run of `unit`")
    assert "success" not in site.forge.states(commit(1))

    site.rule["acceptSubsets"] = True
    site.server.reconfigure()
    site.push(2, script, settings=listed, change=change)
    assert "(chosen tests only)" in site.expect(2, "success")["description"]


@pytest.mark.slow
def test_a_run_of_a_branch_speaks_once_it_knows_its_commit(new_site, project):
    site = new_site()
    project.folder = site.folder
    identity = "-c user.name=team -c user.email=team@example.com"
    made = f"git init -qb fix code && cd code && git {identity} commit -qm one --allow-empty"
    head = project.shell(f"{made} && git rev-parse HEAD").stdout.strip()
    source = {"git": {"url": f"file://{site.folder}/code", "commit": "fix"}}
    site.forge.heads[7] = head
    site.run(1, commit=None, source=source)
    wait_until(lambda: site.forge.state(head) == "success")
    site.comment_with(head[:12])


@pytest.mark.slow
def test_retention_does_not_turn_a_commit_green(new_site):
    site = new_site()
    failed = site.push(1, "false", "e2e")
    site.drain()
    site.server.expire(failed, maxAge="1ms")
    site.run(1)
    site.comment_with("`unit`", "| passed |", "Assay: failed")
    assert "success" not in site.forge.states(commit(1))


SHOP = """
import pathlib, pytest
def trouble(word): return word in pathlib.Path({troubles!r}).read_text().split()
def test_old(): assert not trouble("old"), "the total is wrong"
def test_new(): assert not trouble("new"), "the total is wrong"
def test_excused():
    if trouble("excused"): raise KeyError("password=hunter2hunter2")
def test_flaky():
    if trouble("flaky"):
        import socket
        with socket.create_connection({witness}) as link:
            link.sendall(b"tried\\n")
            if link.recv(9) == b"1": raise TimeoutError("the gateway is slow")
"""


@pytest.mark.slow
def test_the_comment_tells_new_failures_from_the_others(new_site, project, witness):
    site = new_site()
    project.folder /= "repo"
    troubles = site.folder / "troubles"
    witness.counted.add("tried")
    tests = SHOP.format(troubles=str(troubles), witness=witness.server_address)
    project.write("test_shop.py", tests)
    project.suite(command=f"{DEBIAN_PYTHON} -m pytest", shards=1)
    site.server.serve(project, site.server.token("maintainer", name="ci"))
    origin = ("--repository", REPOSITORY, "--commit")
    troubles.write_text("old excused")
    project.run(*origin, commit(9), "--branch", "main")
    entry = ("--suite", "unit", "--owner", "@payments", "--ticket", "PAY-1", "--expires", "14d")
    project.ask("quarantine", "add", "test_shop.py::test_excused", *entry)

    troubles.write_text("old new excused flaky")
    site.forge.heads[7] = commit(1)
    project.run(*origin, commit(1), "--branch", "fix", "--pull-request", 7)
    comment = site.comment_with("Assay: failed")
    found = {heading: Rendered(text).code[::2] for heading, text in sections(comment).items()}
    assert found == {
        "New failures": ["test_shop.py::test_new"],
        "Also failing on the main branch": ["test_shop.py::test_old"],
        "Flaky: passed on a retry": ["test_shop.py::test_flaky"],
        "Quarantined: not held against the run": ["test_shop.py::test_excused"],
    }
    page = f"{PAGES}/tests?tenant=default&suite=unit&test=test_shop.py::test_new"
    assert page in Rendered(comment).links
    assert "hunter2" not in comment


@BOTH_IF_FULL
def test_markup_stays_text(new_site, kind):
    site = new_site(kind)
    site.add_hooks()

    def message(name):
        return f"Kind{chr(65 + MARKUP.index(name))}Error: {name}\r/merge\n/approve"

    site.push(1, report=failing_report(MARKUP, message), branch=MARKUP[8])
    # Nor may a log bring any in, by way of a suite error.
    everything = shlex.quote("\n".join(MARKUP))
    site.run(1, suite="e2e", settings={"setup": f"echo {everything}; false"})
    page = Rendered(site.comment_with("New failures", "The environment failed"))
    ours = "h3 h4 p code table thead tbody tr th td a strong ul li"
    assert page.tags <= set(ours.split())
    assert all(link.startswith(PAGES + "/") for link in page.links)
    assert set(MARKUP) <= {text.replace("\u200b", "") for text in page.code}
    assert not set(page.prose) & set("@#!<`\\[/")

    wait_until(lambda: site.slack.requests)
    text = site.slack.requests[0].json["text"]
    assert "`&lt;!channel&gt; &amp;amp; @\u200bhere`" in text
    assert text.count("<") == 1


@pytest.mark.slow
def test_a_comment_on_very_many_failures_fits(new_site):
    site = new_site()
    names = [f"{number} {'测' * 120}" for number in range(300)]
    report = failing_report(names, lambda name: f"Kind{name.split()[0]}Error: {'x' * 3000}")
    site.forge.heads[7] = commit(1)
    for run_id in [site.submit(1, suite=f"suite-{n}", report=report) for n in range(6)]:
        site.server.wait(run_id)
    comment = site.comment_with("Assay: failed", "more than fits")
    assert 40_000 < len(comment.encode()) < 65_536
    assert comment.count("**New failures** (300)") == 6


@BOTH_IF_FULL
def test_an_outage_a_kill_and_a_rate_limit_lose_nothing(new_site, kind):
    site = new_site(kind)
    forge = site.forge
    forge.meddle = lambda _: (502, b"<html>Bad Gateway</html>", {})
    site.push(1, "false")
    wait_until(lambda: "it answered 502" in str(site.outbox()))
    site.server.kill()
    forge.limit(2)
    site.server.start()
    site.expect(1, forge.red)
    site.comment_with("Assay: failed")
    assert forge.limited_until
    assert len(forge.comments) == 1


@pytest.mark.slow
@BOTH
def test_a_limit_on_new_comments_holds_up_the_comment_and_no_verdict(new_site, kind):
    site = new_site(kind)
    forge = site.forge
    forge.too_many_comments = True
    site.push(1, "false")
    (message,) = wait_until(lambda: [one for one in site.outbox() if "lastError" in one])
    assert (message["kind"], message["state"]) == ("comment", "waiting")
    for number in range(2, 6):
        site.push(number)
    assert not forge.comments

    forge.too_many_comments = False
    site.server.call("POST", f"/v1/outbox/{message['id']}/retry")
    site.comment_with(commit(5)[:12], "Assay: passed")
    site.drain()
    assert [forge.state(commit(n)) for n in range(1, 6)] == [forge.red] + ["success"] * 4
    assert forge.last_id == 1


@pytest.mark.slow
def test_an_outbox_on_postgresql_passes_to_the_next_leader(new_site, new_server, postgres):
    site = new_site(database=postgres.fresh_database())
    site.add_hooks()
    second = new_server(database=site.server.database, **site.server.config).start()
    for one in (site.forge, site.hook):
        one.meddle = lambda _: (503, b"", {"Retry-After": 3600})
    site.push(1)
    wait_until(lambda: len(site.outbox()) == 3 and site.hook.requests and site.forge.requests)
    wait_until(lambda: str(site.outbox()).count("it answered 503") == 2)
    site.server.kill()
    site.server = second
    site.forge.meddle = site.hook.meddle = lambda _: None
    assert all(message["nextAt"][:16] > later_than_now() for message in site.outbox())
    assert (len(site.forge.requests), len(site.hook.requests)) == (1, 1)
    for message in site.outbox():
        second.call("POST", f"/v1/outbox/{message['id']}/retry")
    site.expect(1, "success")
    site.comment_with("Assay: passed")
    wait_until(lambda: not site.outbox())
    assert len({request.headers["webhook-id"] for request in site.hook.requests}) == 1


def test_nothing_waits_for_a_silent_forge_and_hooks_not_for_a_dead_collector(new_site):
    site = new_site()
    site.add_hooks()
    awake = threading.Event()
    site.forge.meddle = lambda _: awake.wait(300) and None
    site.slack.meddle = lambda _: awake.wait(300) and None
    site.server.reconfigure(otlpEndpoint=site.slack.url)
    try:
        site.submit(1)
        wait_until(lambda: any("statuses" in request.path for request in site.forge.requests))
        run_id = site.push(2, suite="e2e")
        wait_until(lambda: any(run_id in str(request.body) for request in site.hook.requests))
        wait_until(lambda: any("traces" in request.path for request in site.slack.requests))
        assert not site.forge.statuses
    finally:
        awake.set()
    site.expect(2, "success")


@pytest.mark.slow
@BOTH
def test_a_lost_answer_or_a_deleted_comment_leaves_one(new_site, kind):
    site = new_site(kind)
    forge = site.forge

    def lose_the_answer(request):
        if request.method == "POST" and "statuses" not in request.path:
            forge.answer(request)
            return None, b"", {}
        return None

    forge.meddle = lose_the_answer
    site.push(1)
    site.drain()
    assert forge.last_id == 1

    forge.comments.clear()
    site.push(2)
    site.comment_with(commit(2)[:12])
    forge.add_comment(forge.account, forge.own_comments()[0])
    forge.add_comment(forge.account, "Something else that this account wrote.")
    site.push(3)
    site.drain()
    first, other = forge.own_comments()
    assert (commit(3)[:12] in first, other[:14]) == (True, "Something else")


@pytest.mark.slow
def test_what_is_given_up_stays_visible_and_can_be_tried_again(new_site, project):
    site = new_site()
    server = site.server
    site.forge.meddle = lambda _: (307, {}, {"Location": site.hook.url})
    site.run(1, "false", pullRequest=None)
    metric = b'assay_outbox_messages{destination="forge",state="abandoned"} 1'
    wait_until(lambda: metric in server.call("GET", "/metrics").body)
    server.serve(project, server.token("maintainer"))
    (message,) = project.ask("outbox", "list")
    assert (message["state"], message["about"]) == ("abandoned", f"{REPOSITORY}@{commit(1)}")
    assert "redirect" in project.assay("outbox", "list").stdout
    assert not site.hook.requests

    stranger = server.token("maintainer", "team-search")
    assert server.get("/v1/outbox", token=stranger) == {"messages": []}
    assert server.call("POST", f"/v1/outbox/{message['id']}/retry", token=stranger).status == 404
    site.forge.meddle = lambda _: None
    assert project.ask("outbox", "retry", message["id"])[0]["state"] == "waiting"
    site.expect(1, "failure")


@pytest.mark.slow
def test_the_outbox_is_bounded(new_site):
    site = new_site()
    now = int(time.time() * 1e6)
    rows = [(f"m{n}", now + n, now, 2 * now) for n in range(100_003)]
    rows += [("given-up", 2 * now, now, None), ("forgotten", 0, 0, None)]
    with contextlib.closing(sqlite3.connect(site.server.data / "assay.db", 60)) as store, store:
        store.execute("INSERT INTO outbox_destinations VALUES ('hook', 0)")
        values = "?, 'default', 'webhook', 'hook', '', 0, 0, ?, ?, ?, '', ''"
        store.executemany(f"INSERT INTO outbox VALUES ({values})", rows)
    metric = rb'assay_outbox_messages{destination="hook",state="waiting"} (100000|1e\+05)\n'
    wait_until(lambda: re.search(metric, site.server.call("GET", "/metrics").body))
    messages = site.outbox()
    assert (len(messages), messages[0]["id"]) == (1000, "m3")
    assert [line["count"] for line in site.server.logged("messages dropped")] == [4]


@pytest.mark.slow
def test_a_token_is_read_afresh_and_writes_are_paced(new_site):
    site = new_site()
    del site.settings["writeInterval"]
    site.server.reconfigure()
    site.forge.token = "the-next-token"
    site.push(1)
    wait_until(lambda: "it answered 401: Bad credentials" in str(site.outbox()))
    (site.folder / "token").write_text(site.forge.token)
    site.expect(1, "success")
    site.comment_with("Assay: passed")
    writes = [request.time for request in site.forge.requests if request.method != "GET"]
    assert min(writes[n + 1] - writes[n] for n in range(len(writes) - 1)) >= 1


@pytest.mark.slow
def test_a_github_app_signs_in_for_its_installation(new_site):
    site = new_site()
    key = site.folder / "app.pem"
    subprocess.run(["openssl", "genrsa", "-traditional", "-out", key, "2048"], check=True)
    site.forge.app_key = subprocess.check_output(["openssl", "pkey", "-pubout", "-in", key])
    site.forge.account = "assay[bot]"
    del site.settings["tokenFile"]
    site.settings["app"] = {"id": 1234, "keyFile": str(key)}
    site.server.reconfigure()
    for number in (1, 2):
        site.push(number)
        site.comment_with(commit(number)[:12], "Assay: passed")
    site.expect(2, "success")
    assert site.forge.last_id == 1
    assert sum("access_tokens" in request.path for request in site.forge.requests) == 1


def verified(request, key=HOOK_KEY):
    """As the Standard Webhooks specification tells a receiver to."""
    stamp = request.headers["webhook-timestamp"]
    signed = f"{request.headers['webhook-id']}.{stamp}.".encode() + request.body
    signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert f"v1,{signature}" in request.headers["webhook-signature"].split(" ")
    assert abs(int(stamp) - request.time) < 300
    return request.json


def test_hooks_hear_of_verdicts_expiries_and_misses(new_site):
    site = new_site()
    server = site.server
    site.add_hooks(verdicts="failed")
    next_key = b"the key that replaces the first."
    with (site.folder / "hook").open("a") as secrets:
        secrets.write(f"\r\n{base64.b64encode(next_key).decode()}\r\n")
    server.wait(server.submit(one_test("false"), tenant="team-search"))
    passed = site.push(1)
    failed = site.push(2, report=failing_report(["pays"]))
    entry = {"suite": "unit", "test": "pays", "owner": "@payments", "ticket": "<!here>"}
    server.ask("POST", "/v1/quarantines", entry | {"expires": "1d"})
    server.ask("PUT", "/v1/schedules/yearly", {"cron": "0 0 1 1 *", "run": {"suite": one_test()}})
    due = int((time.time() - 3600) * 1e6)
    with contextlib.closing(sqlite3.connect(server.data / "assay.db", 60)) as store, store:
        store.execute("UPDATE schedules SET record = json_set(record, '$.nextDue', ?)", [due])

    wait_until(lambda: len(site.hook.requests) == 4 and len(site.slack.requests) == 3)
    events = [verified(request) for request in site.hook.requests]
    assert verified(site.hook.requests[0], next_key)
    ended = [event["data"] for event in events if event["type"] == "run.ended"]
    assert {run["runId"]: run["verdict"] for run in ended} == {passed: "passed", failed: "failed"}
    data = {event["type"]: event["data"] for event in events}
    assert data["quarantine.expiring"]["ticket"] == "<!here>"
    assert (data["schedule.missed"]["name"], data["schedule.missed"]["times"]) == ("yearly", 1)
    texts = "\n".join(request.json["text"] for request in site.slack.requests)
    for words in ("Suite `unit` *failed*", f"<{PAGES}/runs/{failed}|", "`&lt;!here&gt;`", "yearly"):
        assert words in texts


@pytest.mark.slow
def test_no_secret_shows_in_the_log_the_api_or_a_shard(new_site):
    site = new_site()
    site.add_hooks()
    site.slack.meddle = lambda request: (404, f"no {request.path} here".encode(), {})
    site.forge.meddle = lambda request: (422, {"message": request.headers["authorization"]}, {})
    run_id = site.push(1, f"cd {site.folder}; cat token hook slack; echo looked")
    wait_until(lambda: [one["state"] for one in site.outbox()] == ["abandoned"] * 3)

    # Nor does a URL that is put in the file later escape the allowed hosts.
    with StandIn() as elsewhere:
        (site.folder / "slack").write_text(elsewhere.url + SLACK_PATH)
        (chat,) = (one for one in site.outbox() if one["kind"] == "slack")
        assert chat["lastError"] == "it answered 404"
        site.server.ask("POST", f"/v1/outbox/{chat['id']}/retry")
        wait_until(lambda: "is not among allowedHosts" in str(site.outbox()))
        assert not elsewhere.requests
    shown = site.server.log_text + json.dumps(site.outbox()) + site.server.output(run_id)
    assert "looked" in shown
    for secret in (TOKEN, "the-secret-part", "whsec_"):
        assert secret not in shown


FORGE = "forges: [{name: a, kind: github, tokenFile: token, repositories: [%s]%s}]"
RULE = "{names: a/b, tenants: default, submitters: ci}"
HOOK = "webhooks: [{name: a, tenants: default, url: '%s', secretFile: %s}]"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (FORGE % (RULE, ""), "api.github.com is not among allowedHosts"),
        (FORGE % (RULE, ", url: 'https://git.example'"), "such as https://HOST/api/v3"),
        (FORGE % (RULE.replace("default", "nobody"), ""), "no tenant is called 'nobody'"),
        (FORGE % (RULE.replace("a/b", "shop"), ""), "such as payments/shop"),
        (FORGE % ("{names: a/b, tenants: default}", ""), "submitters"),
        (HOOK % ("https://git.example:8443/", "token"), "git.example:8443 is not among"),
        (HOOK % ("https://git.example@other.example/", "token"), "no user or password"),
        (HOOK % ("https://git.example/", "token"), "at least 24 bytes in base64"),
        (HOOK % ("https://git.example/", "absent"), "absent"),
        ("slack: [{name: a, tenants: [], urlFile: token}]", "at least one"),
        ("slack: [{name: a, tenants: '*', urlFile: 'https://x/hush'}]", "name a file"),
    ],
)
def test_a_slip_in_the_settings_is_refused(project, settings, complaint):
    project.write("token", "hush")
    project.write("platform.yaml", f"feedback:\n  allowedHosts: git.example\n  {settings}\n")
    done = project.assay("serve", "--check", "--config", "platform.yaml")
    assert (done.returncode, "platform.yaml:3: " in done.stderr) == (2, True), done.stderr
    assert complaint in done.stderr
    assert "hush" not in done.stderr
