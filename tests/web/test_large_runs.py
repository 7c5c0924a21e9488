"""Long lists and logs. Their speed is for bench/pages_browser.py."""

import pytest
from browsing import expect
from support.server import ADMIN, one_test
from support.witness import listed_suite

pytestmark = pytest.mark.slow

TO_THE_END = "box => box.scrollTop = box.scrollHeight"


def test_a_long_list_is_fetched_as_it_is_scrolled_and_can_be_searched(server, visit):
    run_id = server.submit(listed_suite(12_000, ":", shards=1))
    server.wait(run_id)
    person = visit(f"{server.url}/runs/{run_id}", ADMIN)
    person.settle()
    assert not [url for url in person.requests if "/tests" in url]

    person.tab("Tests")
    tests = person.page.get_by_role("region", name="Tests")
    expect(tests.get_by_role("link", name="t1", exact=True)).to_be_visible()
    tests.evaluate(TO_THE_END)
    expect(tests.get_by_role("link", name="t12000")).to_be_visible()
    assert tests.get_by_role("listitem").count() < 60
    person.page.get_by_label("Search the tests").fill("T1199")
    expect(tests.get_by_role("link")).to_have_text(["t1199", *(f"t1199{n}" for n in range(10))])


def test_each_line_of_a_log_taller_than_a_browser_allows_can_be_found_and_linked(server, visit):
    # At 20 pixels each, these lines are past the 33 million of Chromium.
    command = r"yes x | head -2000000; printf '\033[31mthe needle\033[0m\n'; seq 100; echo a Needle"
    run_id = server.submit(one_test(command))
    server.wait(run_id)
    person = visit(f"{server.url}/runs/{run_id}?tab=logs", ADMIN)
    expect(person.page.get_by_role("button", name="Download")).to_be_enabled()
    person.log.scroll_into_view_if_needed()
    person.log.evaluate(TO_THE_END)
    expect(person.log.get_by_text("a Needle")).to_be_in_viewport()

    search = person.page.get_by_label("Search the log")
    search.fill("needle")
    person.sees("1 of 3 matching lines")
    search.press("Enter")
    current = person.log.locator(".current")
    expect(current).to_have_text("the needle")
    link = person.page.url.replace("&find=needle", "")
    person.page.goto(link)
    expect(current.locator(".ansi-1")).to_have_text("the needle")
    expect(current).to_be_in_viewport()

    with person.page.expect_download() as download:
        person.press("Download")
    whole = server.call("GET", f"/v1/runs/{run_id}/attempts/1/log").body
    assert download.value.path().read_bytes() == whole
