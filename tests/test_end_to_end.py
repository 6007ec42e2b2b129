"""`--verify` through the command line, on real TensorFlow."""

import json
import shlex
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from runtimes import RUNTIMES
from savemend.engine.settings import Options
from savemend_verifier.request import Request, ShellCommand
from savemend_workflows import commands
from savemend_workflows.job import Job
from savemend_workflows.reports import formats, text
from savemend_workflows.reports.account import account_of
from savemend_workflows.reports.terminal import Terminal
from workspace import FAULTY, FIXED

REPOSITORY = Path(__file__).parents[1]
RUNTIME = RUNTIMES[0]
PYTHON = shlex.quote(RUNTIME.python)
HIDDEN = """\
import tensorflow as tf


class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.first = tf.keras.layers.Dense(2)
        last = tf.keras.layers.Dense(1)
        self.finish = lambda x: last(x)

    def call(self, x):
        return self.finish(self.first(x))
"""
TWO_WEIGHTS = """\
import tensorflow as tf


class Net(tf.keras.Model):
    def build(self, _):
        for name in list(["query", "key"]):
            setattr(self, name, self.add_weight(name=name, shape=(3, 3)))

    def call(self, x):
        return tf.tanh(x @ self.query) @ self.key
"""
SAVE = 'model = Net()\nmodel(tf.ones((2, 3)))\nmodel.save_weights("net.weights.h5")\n'


@pytest.fixture(autouse=True)
def _runtime(monkeypatch):
    for name, value in RUNTIME.env.items():
        monkeypatch.setenv(name, value)


@pytest.mark.tensorflow
def test_the_demo_is_repaired_and_verified(workspace):
    workspace.copy(REPOSITORY / "examples/forecaster")
    workspace.write("unused.py", FAULTY)
    names = list(workspace.files())
    report = workspace.report("fix", "--verify", f"{PYTHON} train.py")
    before, after = report["verification"]["runs"]
    assert (report["verification"]["verdict"], before["status"], after["status"]) == ("fixed", "failed", "passed")
    assert {"closure-layer"} <= {problem["rule"] for problem in before["problems"]}
    assert after["runtime"]["keras"].startswith(str(RUNTIME.keras))
    assert [(fix["rule"], fix["exercised"]) for fix in report["fixed"]] == [
        *[("raw-variable", True), ("class-attribute", True), ("closure-layer", True)],
        ("raw-variable", False),
    ]
    assert list(workspace.files()) == names
    assert workspace.run("check").exit_code == 0


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("true", "not-exercised"), ("false", "still-failing"), ("grep -q add_weight net.py", "not-exercised")],
)
def test_nothing_is_written_unless_the_new_code_passes(workspace, command, verdict):
    workspace.write("net.py", FAULTY)
    result = workspace.run("fix", "--verify", command)
    assert (result.exit_code, workspace.read("net.py")) == (1, FAULTY)
    assert f"Verdict: {verdict}." in result.stdout and "Wrote nothing" in result.stderr


@pytest.mark.tensorflow
def test_a_change_that_swaps_the_weights_of_old_files_is_not_written(workspace, tmp_path):
    workspace.write("train.py", TWO_WEIGHTS + SAVE)
    script = tmp_path / "reorder.py"
    script.write_text("from bowler import Query\n\nQuery().select_function('list').rename('sorted').write()\n")
    before = workspace.files()
    request = Request(ShellCommand(f"{PYTHON} train.py"), workspace.root, workspace.root)
    outcome = commands.fix(Job([workspace.root], Options(bowler=script), workspace.root), request)
    assert (outcome.verification.verdict, outcome.exit_code, workspace.files()) == ("regressed", 1, before)
    assert account_of(outcome).has_failed  # so the bot publishes no patch
    reports = [text.render(outcome, Terminal(lambda words, tone: words, None)).results]
    for report in (*reports, *(formats.render(outcome, name) for name in formats.FORMATS)):
        assert "old-file-harmed" in report and "loads without an error, but gives other outputs" in report


@pytest.mark.tensorflow
def test_the_keras_that_the_run_saw_is_the_target(workspace):
    workspace.write("train.py", TWO_WEIGHTS + SAVE.replace("net.weights.h5", "net.h5"))
    assert "Target: unknown" in workspace.run("check").stderr
    result = workspace.run("diff", "--verify", f"{PYTHON} train.py")
    assert f"Target: Keras {RUNTIME.keras}, from the run." in result.stderr
    assert ("The rule weights-path fixes this" in result.stderr) == (RUNTIME.keras == 3)


@pytest.mark.tensorflow
def test_a_command_that_executes_a_notebook(workspace):
    cells = [{"cell_type": "code", "source": source} for source in ("%pwd", HIDDEN, SAVE)]
    cells = [cell | {"metadata": {}, "outputs": [], "execution_count": None} for cell in cells]
    workspace.write("train.ipynb", json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))
    if RUNTIME.python != sys.executable:
        pytest.skip("this runtime has no Jupyter")
    execute = "from nbclient.cli import main; main(['train.ipynb'])"
    report = workspace.report("fix", "--verify", f'{PYTHON} -c "{execute}"')
    assert report["verification"]["verdict"] == "fixed"
    [problem] = report["verification"]["runs"][0]["problems"]
    assert [problem[key] for key in ("path", "cell", "line", "rule")] == ["train.ipynb", 2, 8, "closure-layer"]
    assert [fix["exercised"] for fix in report["fixed"]] == [True]
    assert "self.last = last" in workspace.read("train.ipynb")


@pytest.mark.tensorflow
def test_an_installed_wheel_needs_neither_the_checkout_nor_tensorflow(workspace, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)

    venv.create(tmp_path / "env")
    python, savemend = tmp_path / "env/bin/python", tmp_path / "env/bin/savemend"
    constraints = REPOSITORY / "constraints/tools.txt"
    installed = run(sys.executable, "-m", "pip", "--python", python, "install", "-c", constraints, REPOSITORY)
    assert installed.returncode == 0, installed.stderr
    assert run(python, "-c", "import tensorflow").returncode == 1

    workspace.write("net.py", FAULTY)
    assert [run(savemend, command).returncode for command in ("check", "diff", "fix")] == [1, 1, 0]
    assert workspace.read("net.py") == FIXED
    workspace.write("train.py", HIDDEN + SAVE)
    result = run(savemend, "fix", "--verify", f"{PYTHON} train.py")
    assert result.returncode == 0 and "Verdict: fixed." in result.stdout, result.stdout + result.stderr
