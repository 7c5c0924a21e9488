"""Users' text stays text, in the pages and in the report."""

import json
from urllib.parse import quote

import pytest
from browsing import expect
from support.program import DEBIAN_PYTHON
from support.server import ADMIN

TESTS = """
import pathlib, sys, pytest

@pytest.mark.parametrize("_", [0], ids=[{name!r}])
def test_marked(_):
    pathlib.Path("out").mkdir(exist_ok=True)
    pathlib.Path("out", {artifact!r}).write_text("<script>alert(1)</script><b id=planted>")
    raise ValueError({message!r})

def test_plain():
    pass
"""


def markup(place):
    return f"""</script><!--"'><img id=planted src=x onerror=alert(1)>{place}"""


ARTIFACT = "<img id=planted src=x onerror=alert(1)>.html"


@pytest.fixture
def marked(project):
    project.write(
        "test_marked.py",
        TESTS.format(name=markup("name"), message=markup("message"), artifact=ARTIFACT),
    )
    project.write("banner", markup("log") + "\n")
    project.suite(
        command=f"{DEBIAN_PYTHON} -m pytest", setup="cat banner", artifacts="out/*", shards=1
    )
    return project


def shows_as_text(person, *places):
    for place in places:
        person.sees(markup(place))
    expect(person.page.locator("#planted")).to_have_count(0)


def look_through_the_run(person):
    shows_as_text(person, "name", "message", "branch")
    person.link(markup("name")).click()
    expect(person.dialog.locator("pre")).to_contain_text(markup("message"))
    person.press("Close")
    person.tab("Tests")
    person.sees("test_plain")
    shows_as_text(person, "name")
    person.tab("Logs")
    person.page.get_by_label("Search the log").fill("<img id")
    expect(person.log.locator("mark").first).to_have_text("<img id")
    shows_as_text(person, "log")
    person.tab("Artifacts")
    person.sees(ARTIFACT)
    shows_as_text(person)


def test_markup_stays_text_in_the_pages_and_an_artifact_does_not_run(marked, server, visit):
    server.serve(marked)
    run = marked.run("--branch", markup("branch"))
    test = next(event["test"] for event in run.events if event["outcome"] == "failed")
    for_a_while = {"suite": "unit", "test": test, "expires": "1d", "reason": markup("reason")}
    server.ask(
        "POST",
        "/v1/quarantines",
        for_a_while | {"owner": markup("owner"), "ticket": "javascript:" + markup("ticket")},
    )

    person = visit(server.url + "/runs", ADMIN)
    shows_as_text(person, "branch")
    person.link(run.record["runId"]).click()
    look_through_the_run(person)

    # Whether it is clicked or its address is opened, the artifact is saved and not shown.
    address = person.link(ARTIFACT).get_attribute("href")
    with person.page.expect_download() as download:
        person.link(ARTIFACT).click()
    assert download.value.path().read_text().startswith("<script>")
    with person.page.expect_download():
        person.page.evaluate(f"location.href = {json.dumps(address)}")
    shows_as_text(person)

    person.page.goto(server.url + "/quarantines")
    shows_as_text(person, "name", "owner", "ticket", "reason")
    expect(person.page.locator("a[href^=javascript]")).to_have_count(0)
    person.link(markup("name")).click()
    person.sees("1 way of failing")
    shows_as_text(person, "name", "message", "branch")
    person.page.goto(server.url + "/platform?tab=audit")
    shows_as_text(person, "reason")

    stranger = visit(f"{server.url}/?signInError={quote(markup('error'))}")
    shows_as_text(stranger, "error")


def test_markup_stays_text_in_the_report_which_asks_for_nothing(marked, visit):
    marked.run("--branch", markup("branch"), "--html", "report.html")
    address = (marked.folder / "report.html").as_uri()
    person = visit(address, offline=True)
    expect(person.verdict).to_have_text("Failed")
    expect(person.page.locator(".cluster mark")).to_contain_text("raise ValueError")
    assert person.barriers() == []
    look_through_the_run(person)
    assert person.requests == [address]


@pytest.mark.slow
def test_a_report_of_several_runs_starts_with_each_verdict(project, visit):
    suites = {name: {"command": name, "report": "none"} for name in ("true", "false")}
    project.write("assay.yaml", json.dumps({"suites": suites}))
    assert project.assay("run", "--html", "report.html").returncode == 1
    person = visit((project.folder / "report.html").as_uri())
    expect(person.page.get_by_role("row", name="true-")).to_contain_text("Passed")
    person.link("false-").click()
    expect(person.verdict).to_have_text("Failed")
    person.tab("Timeline")
    person.page.reload()
    person.sees("Shard 0, try 2")
    person.link("All 2 runs").click()
    person.sees("Report of 2 runs")
