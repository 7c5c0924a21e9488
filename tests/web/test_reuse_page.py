"""What a run's page says of reuse."""

import json
import socket

from browsing import expect
from support.program import DEBIAN_PYTHON
from support.reuse import ReusingSuite, listed_tests
from support.server import ADMIN


def test_the_page_says_what_was_saved_and_why_a_file_ran(server, project, visit):
    server.serve(project)
    suite = listed_tests(project, "a", "b", "c", shards=3)
    first = suite.run("--branch", "main").record["runId"]
    project.write("tests/b", "true # edited")
    run_id = suite.run("--branch", "main").record["runId"]

    person = visit(f"{server.url}/runs/{run_id}", ADMIN)
    person.sees("3 passed [2 reused]")
    expect(person.answer("Can we ship?")).to_have_text("Not on this run")
    person.tab("Tests")
    expect(person.page.get_by_title(f"It really ran in {first}.")).to_have_count(2)
    person.tab("Timeline")
    person.sees(f"of test time, with 2 tests in 2 files from {first}.")
    person.page.get_by_text("because tests/b changed").click()
    expect(person.page.locator("details li")).to_have_text("b")


def test_a_failure_that_ran_no_changed_code_is_marked(project, visit):
    with socket.create_server(("127.0.0.1", 0)) as database:
        address = database.getsockname()
        project.write("check.py", f"import socket; socket.create_connection({address})")
        suite = ReusingSuite(project, f"{DEBIAN_PYTHON} -I check.py", report="none")
        suite.run().expect("passed", passed=1)
    suite.run().expect("failed", failed=1)

    pages = project.start("open", "--no-browser", "--json")
    person = visit(json.loads(pages.stdout.readline())["url"])
    person.link("unit-").first.click()
    expect(person.answer("Did this change break something?")).to_have_text("Probably not")
    person.sees("Likely not the change's fault")
    person.tab("Timeline")
    person.sees(f"1 file ran only because it reaches 127.0.0.1:{address[1]}")
