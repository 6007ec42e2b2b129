import pytest
from hypothesis import settings

from forkserver import ForkServer
from snippets import Snippets
from workspace import Workspace

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--bless", action="store_true", help="write what savemend does now into the golden cases")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Workspace(tmp_path / "project")


@pytest.fixture
def rule(request, workspace):
    """The rule that a file in `tests/rules/` is named after, to try on snippets."""
    return Snippets(request.path.stem.removeprefix("test_").replace("_", "-"), workspace)


@pytest.fixture(scope="session")
def run_on():
    """Runs a script on a runtime."""
    servers = {}

    def run(runtime, script):
        if runtime not in servers:
            servers[runtime] = ForkServer(runtime)
        return servers[runtime].run(script)

    yield run
    for server in servers.values():
        server.close()
