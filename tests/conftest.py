import pytest
from support.program import Project
from support.server import Server
from support.services import Postgres, Seaweed
from support.witness import Witness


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


@pytest.fixture
def new_server(tmp_path_factory):
    """Makes servers that have not been started."""
    servers = []

    def make(**settings):
        servers.append(Server(tmp_path_factory.mktemp("server"), **settings))
        return servers[-1]

    yield make
    for server in servers:
        server.close()


@pytest.fixture
def server(new_server):
    return new_server().start()


@pytest.fixture
def witness():
    witness = Witness()
    yield witness
    witness.close()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def seaweed():
    with Seaweed() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """What to give as a server's `database`."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").fresh_database()
    return None
