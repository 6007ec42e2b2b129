import os
import textwrap
from pathlib import Path

import pytest

from savemend_verifier.request import ArgvCommand, Request, ShellCommand
from savemend_verifier.verify import verify

PROGRAMS = Path(__file__).parent / "programs"
TIMEOUT_SECONDS = 400  # only so that a hang ends


def snapshot(folder):
    return {
        path: os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


class Project:
    """A user's project, beside a folder `outside`. Each verification must leave both as they were."""

    def __init__(self, home, monkeypatch):
        self.home = home
        self.root = home / "project"
        self.outside = home / "outside"
        self.root.mkdir(parents=True)
        self.outside.mkdir()
        self.progress = []
        self._monkeypatch = monkeypatch

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def add_program(self, name):
        return self.write(name, (PROGRAMS / name).read_text())

    def use(self, runtime):
        for name, value in runtime.env.items():
            self._monkeypatch.setenv(name, value)
        return runtime.python

    def verify(self, subject, rewritten=None, cwd=None, **options):
        if isinstance(subject, str):
            subject = ShellCommand(subject)
        elif isinstance(subject, list):
            subject = ArgvCommand(tuple(map(str, subject)))
        rewritten = {path: textwrap.dedent(text).lstrip("\n").encode() for path, text in (rewritten or {}).items()}
        request = Request(subject, self.root, cwd or self.root, **{"timeout": TIMEOUT_SECONDS, **options})
        before = snapshot(self.home)
        verification = verify(request, rewritten, self.progress.append)
        assert snapshot(self.home) == before
        return verification

    def run(self, subject, **options):
        [run] = self.verify(subject, **options).runs
        return run


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Project(tmp_path / "home", monkeypatch)
