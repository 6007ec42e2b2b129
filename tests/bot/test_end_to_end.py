"""Both jobs, by the scripts in action.yml, on real TensorFlow."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bot.github_server import TOKEN
from generations import KERAS2_COMMAND, KERAS3_COMMAND
from runtimes import RUNTIMES
from workspace import FAULTY

HOME = Path(__file__).parents[2]
ACTION = yaml.safe_load((HOME / "action.yml").read_text())
RUNTIME = RUNTIMES[0]
MODEL = """\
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
# It judges the save itself, so that the last word is not savemend's.
TRAIN = """\
import numpy as np
from model import Net

x = np.ones((2, 3), "float32")
saved, restored = Net(), Net()
saved(x), restored(x)
saved.save_weights("net.weights.h5")
restored.load_weights("net.weights.h5")
np.testing.assert_allclose(saved(x), restored(x))
"""


def run_step(actions, name, folder, **given):
    """One step of the action, with the savemend under test where the action installs it."""
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("name") == name]
    inputs = {key: each.get("default") for key, each in ACTION["inputs"].items()} | given
    variables = {
        key: inputs[value.removeprefix("${{ inputs.").removesuffix(" }}")] for key, value in step["env"].items()
    }
    if not (installed := actions.temp / "savemend-env").exists():
        installed.symlink_to(sys.prefix)
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    environment = (
        os.environ | RUNTIME.env | variables | {"RUNNER_TEMP": str(actions.temp), "GITHUB_ACTION_PATH": str(HOME)}
    )
    result = subprocess.run(command, cwd=folder.root, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and TOKEN not in result.stdout + result.stderr, result.stdout + result.stderr


@pytest.mark.tensorflow
def test_a_broken_model_gets_a_commit_whose_save_passes_and_a_second_run_does_nothing(actions, github):
    def both_jobs():
        run_step(actions, "Prepare", actions.project, verify=f"{shlex.quote(RUNTIME.python)} 'train.py'")
        github.requests.clear()
        run_step(actions, "Publish", actions.publisher, mode="commit", token=TOKEN)

    actions.open_pull_request({"model.py": MODEL, "train.py": TRAIN})
    broken = actions.head
    both_jobs()
    assert github.git("rev-parse", "feature~").strip() == broken
    assert github.git("diff", "--name-only", broken, "feature") == "model.py\n"
    assert "Verdict: fixed. The run exercised 1 of 1 fix." in github.git("log", "-1", "feature")
    assert "**1 fix, verified.**" in actions.comment and "Old code: **failed**, on TensorFlow" in actions.comment

    actions.switch_to("feature")
    saved = subprocess.run([RUNTIME.python, "train.py"], cwd=actions.project.root, env=os.environ | RUNTIME.env)
    assert saved.returncode == 0
    actions.on_pull_request()
    both_jobs()
    assert (github.writes, github.tip("feature")) == ([], actions.head)


def test_the_actions_arguments_are_split_and_never_run(actions):
    actions.open_pull_request({"a.py": FAULTY, "b.py": FAULTY, "$(false);*.py": FAULTY})
    run_step(actions, "Prepare", actions.project, args="a.py\n$(false);*.py\n")
    assert [fix["place"] for fix in actions.manifest["report"]["fixes"]] == ["$(false);*.py:6", "a.py:6"]
    assert actions.manifest["report"]["verification"] is None


def test_the_action_gives_the_old_code_its_own_command(actions):
    actions.open_pull_request({"a.py": FAULTY})
    run_step(actions, "Prepare", actions.project, verify="true", baseline="echo 'two words'; exit 3")
    verification = actions.manifest["report"]["verification"]
    assert [run["status"] for run in verification["runs"]] == ["failed", "not-exercised"]
    assert verification["equivalence"] == "not-shown"


@pytest.mark.parametrize("own", [None, "/opt/cuda/lib:/opt/other"])
def test_the_projects_command_keeps_its_own_library_path(actions, monkeypatch, own):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    if own:
        monkeypatch.setenv("LD_LIBRARY_PATH", own)
    actions.open_pull_request({"a.py": FAULTY})
    run_step(actions, "Prepare", actions.project, verify='echo "[${LD_LIBRARY_PATH-unset}]"; exit 1')
    assert f"[{own or 'unset'}]" in (actions.artifact / "savemend.log").read_text()


@pytest.mark.tensorflow
def test_a_scheduled_migration_opens_a_pull_request(actions, github):
    program = "import keras\n\nmodel = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])\n"
    actions.push({"train.py": program + 'model.save_weights("net.h5")\n'})
    actions.on_schedule()
    run_step(
        actions,
        "Prepare",
        actions.project,
        verify=f"{KERAS3_COMMAND} train.py",
        args="--migrate",
        baseline=f"{KERAS2_COMMAND} train.py",
    )
    run_step(actions, "Publish", actions.publisher, token=TOKEN)
    assert "net.weights.h5" in github.read("savemend/main", "train.py") and len(github.pulls) == 1
