import os

import pytest

from bot.actions import Actions
from bot.github_server import GitHub
from savemend_workflows.bot import api


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the bot asks for, which no test sits through."""
    asked = []
    monkeypatch.setattr(api, "sleep", asked.append)
    monkeypatch.setattr(api, "SECONDS_BETWEEN_WRITES", 0)
    return asked


@pytest.fixture
def github(tmp_path, monkeypatch, waits):
    # The tests may themselves be running in GitHub Actions, or in a git hook.
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GIT_"))]:
        monkeypatch.delenv(name)
    settings = tmp_path / "gitconfig"
    settings.write_text("[user]\nname = Author\nemail = author@example.invalid\n[maintenance]\nauto = false\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = GitHub(tmp_path / "github")
    yield server
    server.close()


@pytest.fixture
def actions(workspace, github, monkeypatch):
    return Actions(workspace, github, monkeypatch)
