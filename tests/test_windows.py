"""Windows's paths and its lack of Unix modules, as far as another system can show them."""

import ntpath
import subprocess
import sys
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from savemend.sources import changes, walking
from workspace import FAULTY

WINDOWS = SimpleNamespace(path=ntpath, sep="\\", name="nt")


@pytest.mark.parametrize(
    ("path", "is_excluded"),
    [
        (r"C:\repo\vendor\lib\net.py", True),
        (r"c:\Repo\tests\unit\test_net.py", True),
        (r"C:\repo\src\generated.py", True),
        (r"C:\repo\src\net.py", False),
        (r"C:\repository\vendor\net.py", False),
        (r"D:\repo\vendor\net.py", False),
    ],
)
def test_patterns_take_backslashes(monkeypatch, path, is_excluded):
    patterns = walking.Patterns.of(PureWindowsPath(r"C:\repo"), ["vendor/", "tests/**", "/src/generated.py"])
    monkeypatch.setattr(walking, "os", WINDOWS)
    assert bool(patterns.verdict(path)) == is_excluded


def test_reports_and_patches_have_forward_slashes(monkeypatch):
    monkeypatch.setattr(changes, "os", WINDOWS)
    monkeypatch.setattr(changes, "Path", PureWindowsPath)
    here = PureWindowsPath(r"C:\repo")
    assert changes.relative(here / "src" / "net.py", here) == "src/net.py"
    assert changes.relative(PureWindowsPath(r"D:\other\net.py"), here) == "D:/other/net.py"


@pytest.mark.parametrize("command", ["fix", "migrate"])
def test_a_rewrite_needs_nothing_that_only_unix_has(workspace, command):
    script = """
import os, signal, sys
import click, tempfile, multiprocessing.connection
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
del os.chown, os.getuid, os.killpg, os.sched_getaffinity
from savemend_cli.__main__ import start
start()
"""
    workspace.write("net.py", FAULTY)
    result = subprocess.run([sys.executable, "-c", script, command], cwd=workspace.root, capture_output=True, text=True)
    assert "add_weight" in workspace.read("net.py"), result.stderr
