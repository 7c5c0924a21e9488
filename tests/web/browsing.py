"""A person at a real browser."""

import re
from urllib.parse import urlsplit

from support.program import ROOT, lacking

PATIENCE_MS = 60_000
DESK = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}


def web_packages():
    folder = ROOT / "web" / "node_modules"
    if not (folder / "installed.json").exists():
        lacking("the npm packages of web/, which need Node.js 20.19")
    return folder


def expect(thing):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    return expect(thing)


class Visitor:
    def __init__(self, browser, **settings):
        self.context = browser.new_context(**{"viewport": DESK} | settings)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = page = self.context.new_page()
        self.console = []
        self.requests = []
        self.allowed = []
        self.may_leave_the_site = False
        page.on(
            "console",
            lambda message: self.console.append(f"{message.text} {message.location['url']}"),
        )
        page.on("pageerror", lambda error: self.console.append(str(error)))
        page.on("dialog", lambda dialog: (self.console.append("a script ran"), dialog.dismiss()))
        page.on("request", lambda request: self.requests.append(request.url))

    def allow(self, pattern):
        """The browser logs each failed request, even one that a test brings about."""
        self.allowed.append(pattern)

    def close(self):
        """Gives what should not have happened."""
        self.context.close()
        places = {urlsplit(url)[:2] for url in self.requests if url.startswith("http")}
        complaints = [
            line for line in self.console if not any(re.search(p, line) for p in self.allowed)
        ]
        if len(places) > 1 and not self.may_leave_the_site:
            complaints.append(f"it asked several origins: {places}")
        return complaints

    def link(self, name):
        return self.page.get_by_role("link", name=name).first

    def press(self, name):
        """A button, in the dialog if one is open."""
        place = self.dialog if self.dialog.count() else self.page
        place.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.locator(".tabs").get_by_role("link", name=name).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def answer(self, question):
        return self.page.locator(".answer", has_text=question).locator("> .state")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def verdict(self):
        return self.page.locator(".verdict h2")

    @property
    def log(self):
        return self.page.get_by_role("region", name="Log")

    def settle(self):
        expect(self.page.locator("h1")).to_be_visible()
        expect(
            self.page.get_by_text(re.compile("[Ll]oading.*…|^Loading: |Searching…"))
        ).to_have_count(0)

    def barriers(self):
        """What axe finds wrong, at any impact."""
        self.page.evaluate((web_packages() / "axe-core" / "axe.min.js").read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        return [
            (rule["id"], rule["impact"], node["html"][:200])
            for rule in found["violations"]
            for node in rule["nodes"][:3]
        ]

    def overflow(self):
        """By how many pixels the page, a table or a dialog would scroll sideways."""
        boxes = self.page.locator("html, .table, dialog")
        return max(boxes.evaluate_all("all => all.map(box => box.scrollWidth - box.clientWidth)"))
