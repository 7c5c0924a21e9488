"""Forges and hooks are stand-ins. The real services are never called."""

import contextlib

import pytest
from support.feedback import Site
from support.forges import GitHub, GitLab, StandIn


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
