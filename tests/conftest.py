import pytest
from support.program import Project


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    project.close()
