"""Statuses, errors and process control, for commands that need no TensorFlow."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from savemend_verifier import logs
from savemend_verifier.errors import CannotVerify
from savemend_verifier.request import ArgvCommand, ModelFactory, ShellCommand
from savemend_verifier.verify import verdict

PYTHON = shlex.quote(sys.executable)
STUBBORN = """
import os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork() == 0:
    print(os.getpid(), flush=True)
time.sleep(600)
"""


def eventually(condition):
    for _ in range(600):
        if result := condition():
            return result
        time.sleep(0.1)
    return None


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("failed", "passed", "fixed"),
        ("passed", "passed", "already-passing"),
        ("inconclusive", "passed", "already-passing"),
        ("passed", "failed", "regressed"),
        ("not-exercised", "failed", "still-failing"),
        ("failed", "inconclusive", "inconclusive"),
        ("passed", "not-exercised", "not-exercised"),
    ],
)
def test_verdicts(before, after, expected):
    assert verdict(before, after) == expected


def test_a_command_that_saves_nothing_is_not_exercised(project, capfd):
    run = project.run([sys.executable, "-c", "print('hello')"])
    assert (run.label, run.status, run.runtime, run.exit_code) == ("current", "not-exercised", None, 0)
    assert run.log.read_text() == "hello\n"
    assert capfd.readouterr() == ("", "")
    assert project.progress == ["running in a scratch copy of the project"]


def test_a_crash_is_traced_to_the_users_line(project):
    helper = project.write("app/helper.py", "import json\n\ndef read():\n    return json.loads('\\x1b[2J')\n")
    project.write("app/main.py", "import helper\nhelper.read()\n")
    run = project.run([sys.executable, "main.py"], cwd=project.root / "app")
    [problem] = run.problems
    assert (run.status, problem.kind, problem.path, problem.line) == ("failed", "command-failed", helper, 4)
    assert problem.message.startswith("JSONDecodeError")
    assert f'File "{helper}", line 4' in run.log.read_text()


def test_a_crash_is_seen_past_the_programs_own_hook(project):
    main = project.write("main.py", "import sys\nsys.excepthook = print\n{}['key']\n")
    [problem] = project.run([sys.executable, "main.py"]).problems
    assert (problem.message, problem.path, problem.line) == ("KeyError: 'key'", main, 3)


def test_a_failing_test_is_traced_to_its_line(project):
    test = project.write("test_it.py", "def test_it():\n    assert 1 == 2\n")
    [problem] = project.run([sys.executable, "-m", "pytest"]).problems
    assert (problem.path, problem.line) == (test, 2)


def test_messages_are_plain_text_with_relative_paths(project):
    project.write("main.py", "import os, sys\nsys.exit('\\x1b[31m[bold]no ' + os.path.abspath('data.csv'))\n")
    [problem] = project.run([sys.executable, "main.py"]).problems
    assert problem.message == "the command exited with status 1; its last output: [bold]no data.csv"


def test_a_python_that_the_probe_cannot_enter_is_noted(project):
    [note] = project.run([sys.executable, "-I", "-c", "pass"]).notes
    assert "python -I" in note


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        (ArgvCommand(("no-such-python", "main.py")), "'no-such-python': no such executable"),
        (ArgvCommand(("./main.py",)), "it is not executable"),
        (ArgvCommand(()), "empty"),
        (ShellCommand("no-such-python main.py"), "no-such-python"),
        (ModelFactory(("models.py",)), "package.module:factory"),
        (ModelFactory(("models:make",), "no-such-python"), "no such executable"),
    ],
)
def test_what_cannot_be_run_is_refused(project, subject, cause):
    project.write("main.py", "")
    with pytest.raises(CannotVerify, match=cause):
        project.verify(subject)


@pytest.mark.parametrize("prelude", ["", "import os; os.setsid()"], ids=["same group", "own session"])
def test_a_timeout_ends_every_process(project, prelude):
    project.write("main.py", prelude + STUBBORN)
    runs = (project.run(f"{PYTHON} main.py; true", timeout=seconds) for seconds in (1, 10, 100))
    run = next(run for run in runs if run.log.read_text())  # a busy machine may be slow to start Python
    assert (run.status, run.exit_code, run.problems[0].kind) == ("inconclusive", None, "timed-out")
    assert "--timeout" in run.problems[0].message
    assert eventually(lambda: has_ended(int(run.log.read_text())))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_whole_group(project, tmp_path, number):
    project.write("main.py", STUBBORN)
    driver = """
import pathlib, signal, sys
from savemend_verifier.request import ArgvCommand, Request
from savemend_verifier.verify import verify
signal.signal(signal.SIGINT, signal.default_int_handler)
verify(Request(ArgvCommand((sys.executable, "main.py")), pathlib.Path.cwd(), pathlib.Path.cwd()), {}, print)
"""
    (tmp_path / "temp").mkdir()
    env = {**os.environ, "TMPDIR": str(tmp_path / "temp")}
    with subprocess.Popen([sys.executable, "-c", driver], cwd=project.root, env=env) as process:
        child = eventually(lambda: "".join(log.read_text() for log in tmp_path.glob("cache/savemend/logs/*.log")))
        process.send_signal(number)
    assert process.returncode != 0
    assert eventually(lambda: has_ended(int(child)))
    assert list((tmp_path / "temp").iterdir()) == []


def test_old_logs_are_pruned(project):
    made = [logs.new_log("current", project.root) for _ in range(logs.KEPT + 5)]
    for log in made:
        os.utime(log, (0, 0))
    newest = logs.new_log("current", project.root)
    assert len(list(newest.parent.iterdir())) == logs.KEPT + 1
