"""Signing in through a real OpenID Connect provider, in Chromium."""

import subprocess
from pathlib import Path

import pytest
from browsing import expect, web_packages
from support.server import one_test
from support.services import free_ports
from support.sign_in import trust

SECRET = "a secret+with/signs"


@pytest.fixture
def site(chromium, new_server, tmp_path):
    web_packages()
    server = new_server()
    (port,) = free_ports(1)
    script = Path(__file__).with_name("provider.mjs")
    command = ["node", script, str(port), server.url + "/auth/callback", SECRET]
    (tmp_path / "secret").write_text(SECRET)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as provider:
        try:
            assert "listening\n" in provider.stdout
            # To a browser localhost is another site than 127.0.0.1, so SameSite matters.
            yield trust(
                server,
                f"http://localhost:{port}",
                name="Shop ID",
                scopes=["email", "groups"],
                clientSecretFile=str(tmp_path / "secret"),
            ).start()
        finally:
            provider.kill()


def sign_in(person, account):
    person.may_leave_the_site = True
    person.link("Sign in with Shop ID").click()
    person.page.get_by_label("Account").fill(account)
    person.press("Continue")


def test_a_link_with_a_token_signs_nobody_in_to_a_shared_server(server, visit):
    # Chromium itself takes any name under localhost to this machine.
    reader = visit(f"http://assay.localhost:{server.port}/runs", server.token("viewer"))
    expect(reader.page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert "token" not in reader.page.url
    assert reader.context.cookies() == []


def test_a_person_signs_in_and_is_refused_another_tenants_run(site, visit):
    own = site.submit(one_test(name="checkout"), tenant="payments")
    other = site.submit(one_test(name="ranking"), tenant="search")
    site.wait(own)
    person = visit(f"{site.url}/runs/{own}")
    sign_in(person, "pay")
    expect(person.verdict).to_have_text("Passed")
    assert person.page.url == f"{site.url}/runs/{own}"
    assert person.page.evaluate("document.cookie") == ""

    person.press("Rerun")
    person.press("Start the run")
    expect(person.page).not_to_have_url(f"{site.url}/runs/{own}")
    assert site.get("/v1/runs")["runs"][0]["submittedBy"] == "user:pay@shop.example"

    person.page.goto(site.url + "/runs")
    expect(person.link(own)).to_be_visible()
    expect(person.link(other)).to_have_count(0)
    person.allow("status of 40[34]")
    person.page.goto(f"{site.url}/runs/{other}")
    person.sees(f"here is no run '{other}'")
    expect(person.verdict).to_have_count(0)
    person.page.goto(site.url + "/runs?tenant=search")
    person.sees("no role in the tenant search")

    person.press("Sign out user:pay@shop.example")
    expect(person.link("Sign in with Shop ID")).to_be_visible()
    assert person.page.request.get(f"{site.url}/v1/runs/{own}").status == 401

    guest = visit(f"{site.url}/runs/{own}")
    sign_in(guest, "guest")
    expect(guest.page.get_by_role("alert")).to_contain_text("in no group that has a role here")
