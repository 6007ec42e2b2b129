"""`--baseline` through the command line, and what the summary of a migration claims."""

import json

import pytest

from generations import KERAS2_COMMAND, KERAS3_COMMAND
from workspace import FAULTY

TRAIN = """\
import tensorflow as tf


class Scale(tf.keras.layers.Layer):
    def build(self, input_shape):
        self.gain = self.add_weight("gain", (input_shape[-1],))

    def call(self, inputs):
        return inputs * self.gain


inputs = tf.keras.Input((3,))
hidden = tf.keras.layers.Dense(3, name="body/dense")(inputs)
model = tf.keras.Model(inputs, Scale()(hidden))
model.save_weights("net.h5")
"""
BY_HAND = FAULTY.replace("self.gain = tf.Variable(1.0)", "pass").replace("* self.gain", "* tf.Variable(1.0)")
MIGRATE = ("--keras", "3", "--unsafe")


def counts(entries):
    return {entry["rule"]: entry["count"] for entry in entries}


@pytest.mark.tensorflow
def test_a_migration_is_proved_across_the_generations(workspace):
    for name, content in {"train.py": TRAIN, "unused.py": FAULTY, "hand.py": BY_HAND}.items():
        workspace.write(name, content)
    commands = ("--verify", f"{KERAS3_COMMAND} train.py", "--baseline", f"{KERAS2_COMMAND} train.py")
    result = workspace.run("fix", *MIGRATE, *commands, "--format", "json")
    report = json.loads(result.stdout)
    verification, summary = report["verification"], report["summary"]
    assert [run["runtime"]["keras"][0] for run in verification["runs"]] == ["2", "3"]
    assert (verification["verdict"], verification["equivalence"]) == ("already-passing", "same")
    assert [(check["name"], check["outcome"], check["target"]) for check in verification["comparisons"]] == [
        (name, "passed", "net.weights.h5") for name in ("same-weights", "same-outputs", "old-files-load")
    ]
    assert {"add-weight-arguments", "slash-in-name"} <= counts(summary["verified"]).keys()
    assert summary["not_verified"] == [{"rule": "raw-variable", "count": 1, "places": ["unused.py:6"]}]
    assert summary["left_by_hand"] == [{"rule": "raw-variable", "count": 1, "places": ["hand.py:9"]}]
    assert "Not verified: 1 fix: the run did not reach that code." in result.stderr
    assert "Left by hand: 1 finding." in result.stderr
    assert "net.weights.h5" in workspace.read("train.py")


def test_each_command_runs_its_own_code_and_old_code_that_did_not_run_is_named(workspace):
    workspace.write("net.py", FAULTY)
    commands = ("--verify", "grep -q add_weight net.py", "--baseline", "grep -q tf.Variable net.py && exit 3")
    verification = workspace.report("fix", *commands)["verification"]
    assert [run["exit_code"] for run in verification["runs"]] == [3, 0]
    assert verification["equivalence"] == "not-shown"
    for name in "text", "markdown":
        assert "nothing shows that the models are the same" in workspace.run("fix", *commands, "--format", name).stdout
    assert "the old code did not run as far as a save" in workspace.run("fix", *commands).stdout
    assert workspace.read("net.py") == FAULTY


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["fix", "--baseline", "true"], "--baseline goes with --verify."),
        (["diff", "--baseline", "true"], "--baseline goes with --verify."),
        (["bot", "prepare", "--artifact", "out", "--baseline", "true"], "--baseline goes with --verify."),
        (["fix", "--verify", "true", "--baseline", " "], "--baseline needs a command."),
        (["fix", "--verify", "true", "--baseline", "./no-such-python"], "could not run the baseline command"),
    ],
)
def test_a_baseline_that_cannot_serve_is_an_error(workspace, arguments, complaint):
    workspace.write("net.py", FAULTY)
    result = workspace.run(*arguments)
    assert (result.exit_code, workspace.read("net.py")) == (2, FAULTY) and complaint in result.stderr


def test_a_project_cannot_configure_a_baseline(workspace):
    workspace.write("net.py", FAULTY)
    workspace.write("pyproject.toml", '[tool.savemend]\nbaseline = "true"\n')
    result = workspace.run("fix", "--verify", "true")
    assert result.exit_code == 2 and "baseline" in result.stderr


def test_a_migration_that_was_not_run_claims_nothing(workspace):
    workspace.write("train.py", TRAIN)
    result = workspace.run("fix", *MIGRATE, "--format", "json")
    report = json.loads(result.stdout)
    assert report["summary"]["verified"] == []
    assert sum(counts(report["summary"]["not_verified"]).values()) == len(report["fixed"]) > 0
    assert "Verified: no fix." in result.stderr and "no code was run" in result.stderr
    assert "--baseline" in result.stderr and "migrated" not in result.stderr.lower()


def test_many_fixes_are_summed_up_by_rule(workspace):
    for number in range(30):
        workspace.write(f"net{number:02}.py", FAULTY)
    markdown = workspace.run("diff", "--format", "markdown").stdout
    assert "| `raw-variable` | 30 | 0 | 0 | 30 |" in markdown and "`net29.py:6`" in markdown
    assert workspace.run("fix").stderr.splitlines()[:-1] == [
        "Fixed 30 findings in 30 files (not verified).",
        "Verified: no fix.",
        "Not verified: 30 fixes: no code was run.",
        "  raw-variable (30): 1 in net00.py, 1 in net01.py, 1 in net02.py, and 27 in 27 other files",
    ]
