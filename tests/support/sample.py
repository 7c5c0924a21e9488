"""A real `assay open --sample`."""

import json
import urllib.request

import pytest

from support.program import Project


class Sample(Project):
    def __init__(self, folder):
        super().__init__(folder)
        self.env |= {"ASSAY_USER": "visitor", "TMPDIR": str(folder)}
        process = self.start("open", "--sample", "--no-browser", "--json")
        shown = json.loads(process.stdout.readline() or pytest.fail(process.stderr.read()))
        self.url, self.token = shown["url"].partition("/#")[0], shown["token"]

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.addheaders = [("Authorization", f"Bearer {self.token}")]
        with direct.open(f"{self.url}/v1/{path}", timeout=120) as answer:
            return json.load(answer)
