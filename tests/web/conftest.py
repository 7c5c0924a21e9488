import os
import shutil
import sys

import pytest
from support.program import CACHE, lacking

# Debian's pytest runs these, and Playwright comes from an environment made for the same Python.
sys.path += map(str, (CACHE / "python" / "browser").glob("lib/python3*/site-packages"))

from browsing import Visitor


@pytest.fixture(scope="module")
def chromium():
    program = os.environ.get("ASSAY_CHROMIUM") or shutil.which("chromium")
    if not program or not (CACHE / "python" / "browser" / "installed.txt").exists():
        lacking("Chromium or Playwright, which tests/web/install.sh installs")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(chromium):
    """Opens an address as a new person. Each must end with a clean console."""
    visitors = []

    def open_as(address, token=None, **settings):
        visitors.append(Visitor(chromium, **settings))
        visitors[-1].page.goto(f"{address}#token={token}" if token else address)
        return visitors[-1]

    yield open_as
    complaints = [complaint for visitor in visitors for complaint in visitor.close()]
    assert complaints == []
