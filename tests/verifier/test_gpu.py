"""Devices. The tests that need a GPU skip without one."""

import functools
import shutil
import subprocess

import pytest

from runtimes import RUNTIMES
from savemend_verifier.errors import CannotVerify

pytestmark = pytest.mark.tensorflow

PROGRAM = """
import contextlib
import sys
import tensorflow as tf

with tf.device("/CPU:0") if "pinned" in sys.argv else contextlib.nullcontext():
    model = tf.keras.Sequential([tf.keras.Input((64,)), tf.keras.layers.Dense(64), tf.keras.layers.Dense(2)])
    model.save("model.keras")
"""


@functools.cache
def has_gpu(python):
    count = "import tensorflow as tf; print(len(tf.config.list_physical_devices('GPU')))"
    return bool(shutil.which("nvidia-smi")) and int(subprocess.check_output([python, "-c", count])) > 0


@pytest.fixture
def command(project):
    project.write("main.py", PROGRAM)
    return [project.use(RUNTIMES[0]), "main.py"]


@pytest.fixture
def gpu(command):
    if not has_gpu(command[0]):
        pytest.skip("TensorFlow sees no GPU")


def test_gpu_is_refused_when_there_is_none(project, command, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    with pytest.raises(CannotVerify, match=r"sees no GPU: (CUDA_VISIBLE_DEVICES is '-1'|this build has no GPU)"):
        project.verify(command, device="gpu")


@pytest.mark.parametrize("device", ["auto", "gpu"])
def test_a_gpu_save_is_also_loaded_on_the_cpu(project, command, gpu, device):
    run = project.run(command, device=device)
    assert (run.status, run.runtime.device, run.runtime.cuda_build) == ("passed", "GPU", True)
    outcomes = {check.name: check.outcome for check in run.saves[0].checks}
    assert outcomes["reload"] == outcomes["cpu-reload"] == "passed"


def test_cpu_leaves_the_gpu_alone(project, command, gpu):
    assert project.run(command, device="cpu").runtime.device == "CPU"


def test_gpu_is_refused_when_the_computation_misses_it(project, command, gpu):
    with pytest.raises(CannotVerify, match="computed on the CPU"):
        project.verify([*command, "pinned"], device="gpu")
