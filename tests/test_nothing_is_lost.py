import os
import resource
import signal
import subprocess
import sys
from collections import namedtuple

import pytest

from savemend.engine import fixing
from savemend.rules import AtLoad, Fault, all_rules
from savemend.sources.source import MAX_CODE_SIZE
from workspace import FAULTY, FIXED

USER = "from net import Scale\n\nScale().gain.read_value()\n"
UNREADABLE = {
    "python-2": ("bad.py", b'print "hello"\n', "line 1 is Python 2"),
    "syntax-error": ("bad.py", b"x = 1\nlazier import json\n", "line 2 is not valid Python: invalid syntax"),
    "binary": ("bad.py", b"\x7fELF\0\0", "binary data"),
    "utf-16": ("bad.py", FAULTY.encode("utf-16"), "UTF-16"),
    "undeclared-encoding": ("bad.py", b"x = 1\ny = '\xe9'\n", "line 2 is not valid utf-8"),
    "unknown-encoding": ("bad.py", b"# coding: klingon\n", "unknown encoding"),
    "too-big": ("bad.py", b"#" * (MAX_CODE_SIZE + 1), "larger than the limit of 10 MB"),
    "too-deep": ("bad.py", b"x = " + b"1 + " * 20000 + b"1\n", "nested deeper than the limit"),
    "too-many-brackets": ("bad.py", b"x = " + b"[" * 5000, "too many nested parentheses"),
    "cut-notebook": ("bad.ipynb", b'{"cells": [\n{"cell_type": "co', "damaged notebook: line 2 is not valid JSON"),
    "empty-notebook": ("bad.ipynb", b"", "damaged notebook"),
    "other-json": ("bad.ipynb", b'{"rows": []}', "it has no cells"),
    "cell-without-source": ("bad.ipynb", b'{"cells": [{"cell_type": "code"}]}', "cell 1 has no source"),
    "deep-notebook": ("bad.ipynb", b'{"metadata": ' + b"[" * 100000, "nested too deep"),
    "lfs-pointer": ("bad.ipynb", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
}
SAYS_ANYTHING = ("binary", "utf-16", "undeclared-encoding", "unknown-encoding", "too-big", "lfs-pointer")


@pytest.mark.parametrize("kind", UNREADABLE)
def test_an_unreadable_file_gets_one_line_and_the_rest_go_on(workspace, kind):
    name, content, reason = UNREADABLE[kind]
    workspace.write(name, content)
    workspace.write("net.py", FAULTY)
    result = workspace.run("fix")
    [line] = [line for line in result.stderr.split("\n") if name in line]
    assert line.startswith(f"skipped {name}: ") and reason in line
    assert result.exit_code == 1
    assert workspace.files() == {name: content, "net.py": (FAULTY if kind in SAYS_ANYTHING else FIXED).encode()}
    assert ("savemend can't read it" in result.stdout) == (kind in SAYS_ANYTHING)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads most of these")
@pytest.mark.parametrize(
    ("code", "is_newer"),
    [
        ('print(f"loss {logs["loss"]}")', True),
        ("""print(f"{'\\n'.join(lines)}")""", True),
        ("type Shape = tuple[int, ...]", True),
        ("def first[T](items: list[T]) -> T: ...", True),
        ("class Box[T]: ...", True),
        ("try: ...\nexcept KeyError, OSError: ...", True),
        ('print(f"loss {logs")', False),
        ('print(f"loss {loss}"', False),
        ('open(f"C:\\Users\\{name}")', False),
        ('print(f"{a}" sep="")', False),
        ("def first[T(items): ...", False),
        ("try: ...\nexcept KeyError, error: ...", False),
    ],
)
def test_a_newer_python_is_advised_only_where_it_would_help(workspace, code, is_newer):
    workspace.write("new.py", f"{code}\n")
    [skipped] = workspace.report("check")["skipped"]
    assert ("run savemend on a newer Python" in skipped["reason"]) == is_newer


def test_a_pipe_is_not_read(workspace):
    os.mkfifo(workspace.root / "pipe.py")
    assert workspace.report("check")["skipped"] == [{"path": "pipe.py", "reason": "not a regular file"}]


def test_a_read_only_file_holds_back_only_the_fix_that_needs_it(workspace):
    workspace.write("net.py", FAULTY)
    workspace.write("use.py", USER).chmod(0o444)
    workspace.write("other.py", FAULTY)
    report = workspace.report("fix")
    assert [(s["path"], "read-only" in s["reason"]) for s in report["skipped"]] == [("use.py", True)]
    assert [finding["path"] for finding in report["findings"]] == ["net.py"]
    assert [workspace.read(name) for name in ("net.py", "use.py", "other.py")] == [FAULTY, USER, FIXED]


def test_a_file_that_changed_since_it_was_read_is_kept(workspace, monkeypatch):
    def plan_while_the_user_edits(*arguments):
        result = plan(*arguments)
        workspace.write("net.py", "edited = True\n")
        return result

    plan = fixing.plan
    monkeypatch.setattr(fixing, "plan", plan_while_the_user_edits)
    workspace.write("net.py", FAULTY)
    workspace.write("other.py", FAULTY)
    assert "net.py: not written: it changed after savemend read it" in workspace.run("fix").stderr
    assert workspace.files() == {"net.py": b"edited = True\n", "other.py": FIXED.encode()}


def test_a_full_disk_leaves_no_half_fix(workspace):
    workspace.write("net.py", FAULTY)
    workspace.write("use.py", USER + "# padding\n" * 1000)
    before = workspace.files()
    result = subprocess.run(
        [sys.executable, "-B", "-m", "savemend_cli", "fix"],
        cwd=workspace.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert result.returncode == 1 and "use.py: not written: File too large" in result.stderr
    assert workspace.files() == before


def test_a_failed_swap_undoes_the_earlier_ones(workspace, monkeypatch):
    def replace(source, target):
        if target.name == "use.py":
            raise PermissionError(13, "Permission denied")
        os.rename(source, target)

    workspace.write("net.py", FAULTY)
    workspace.write("use.py", USER)
    before = workspace.files()
    monkeypatch.setattr(os, "replace", replace)
    assert workspace.run("fix").exit_code == 1
    assert workspace.files() == before


def test_ctrl_c_waits_for_the_whole_fix(workspace, monkeypatch):
    def replace(source, target):
        os.rename(source, target)
        signal.raise_signal(signal.SIGINT)

    workspace.write("net.py", FAULTY)
    workspace.write("use.py", USER)
    monkeypatch.setattr(os, "replace", replace)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        assert workspace.run("fix").exit_code == 130
    finally:
        signal.signal(signal.SIGINT, handler)
    assert list(workspace.files()) == ["net.py", "use.py"]
    assert workspace.read("net.py") == FIXED and "convert_to_tensor" in workspace.read("use.py")


def add_rule(monkeypatch, name, check):
    stand_in = namedtuple("StandIn", "name group check at_load is_only_if_asked")
    rule = stand_in(name, "tracking", check, AtLoad.NOTHING, False)
    monkeypatch.setitem(all_rules(), name, rule)


@pytest.mark.parametrize(
    ("fail", "reason"),
    [(lambda: 1 / 0, "a bug in savemend stopped the rule"), (lambda: os._exit(139), "crashed")],
    ids=["rule-raises", "process-crashes"],
)
def test_a_failure_costs_one_file(workspace, monkeypatch, fail, reason):
    rule = all_rules()["raw-variable"]
    add_rule(monkeypatch, rule.name, lambda m: fail() if m.path.name == "net_12.py" else rule.check(m))
    for number in range(30):
        workspace.write(f"net_{number}.py", FAULTY)
    report = workspace.report("fix")
    assert [(s["path"], reason in s["reason"]) for s in report["skipped"]] == [("net_12.py", True)]
    assert len(report["fixed"]) == 29
    for number in range(30, 60):
        workspace.write(f"net_{number}.py", FAULTY)
    [alone] = workspace.report("check", "--keras", "3", "net_12.py")["skipped"]
    assert reason in alone["reason"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_crash_among_several_projects_costs_one_file(workspace, monkeypatch, jobs):
    rule = all_rules()["raw-variable"]
    add_rule(monkeypatch, rule.name, lambda m: os._exit(139) if m.path.match("b/net_1.py") else rule.check(m))
    for project in "abc":
        workspace.write(f"{project}/pyproject.toml", "")
        for number in range(3):
            workspace.write(f"{project}/net_{number}.py", FAULTY)
    report = workspace.report("fix", "--jobs", jobs)
    assert [skipped["path"] for skipped in report["skipped"]] == ["b/net_1.py"]
    assert len(report["fixed"]) == 8


def test_projects_side_by_side_give_what_they_give_one_by_one(workspace):
    for project in "abc":
        workspace.write(f"{project}/pyproject.toml", "")
        workspace.write(f"{project}/net.py", FAULTY)
    alone, together = (workspace.run("diff", "--format", "markdown", "--jobs", jobs).stdout for jobs in "12")
    assert alone == together
    assert "c/net.py" in together


def test_an_expression_that_would_crash_the_rewriter_is_declined(workspace):
    terms = " + ".join(["(" + " + ".join(["1"] * 100) + ")"] * 90)
    source = f"from keras.layers import *\nx, y = Input((1,)), Input((1,))\nLambda(lambda v: v * y * ({terms}))(x)\n"
    workspace.write("net.py", source)
    [finding] = workspace.report("fix")["findings"]
    assert "too long to rewrite" in finding["help"]
    assert workspace.read("net.py") == source


def test_a_fix_that_does_not_cure_its_finding_is_not_applied(workspace, monkeypatch):
    def check(module):
        def fix(editor):
            editor.insert_after(module.tree.body[0], "pass")
            return "Changes nothing that matters."

        yield Fault(module.tree.body[0], "It is always there.", "", fix)

    add_rule(monkeypatch, "endless", check)
    workspace.write("net.py", FAULTY)
    [finding] = workspace.report("fix")["findings"]
    assert (finding["rule"], finding["fix"]) == ("endless", None)
    assert workspace.read("net.py") == FIXED


def test_a_fix_that_was_not_written_is_not_blamed_on_a_missing_flag(workspace):
    workspace.write("net.py", "import keras\n\nkeras.Sequential().save('net')\n").chmod(0o444)
    remarks = workspace.run("fix", "--keras", "3", "--unsafe").stderr
    assert "read-only" in remarks and "`--unsafe` fixes" not in remarks
