"""Devices. The tests that need a GPU skip without one."""

import functools
import re
import shlex
import shutil
import subprocess
import sys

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
NEEDS_GPU = """
import tensorflow as tf

# hide


class Picky(tf.keras.layers.Layer):
    def call(self, inputs):
        assert tf.config.get_visible_devices("GPU")
        return inputs


tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(2), Picky()]).save("model.keras")
"""
EMBEDDING = """
import os
import tensorflow as tf

ROWS, WIDTH = 2**18, 64
held = []


def resident():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class Lookup(tf.keras.layers.Embedding):
    def call(self, ids):
        held.append(resident())
        return super().call(ids)


model = tf.keras.Sequential([tf.keras.Input((2,), dtype="int32"), Lookup(ROWS, WIDTH)])
model(tf.ones((2, 2), tf.int32))
before, held[:] = resident(), []
model.save_weights("table.weights.h5")
print("copies:", (max(held) - before) / (4 * ROWS * WIDTH))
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


def test_a_helper_that_hides_the_gpu_is_no_reason_to_refuse(project, command, gpu):
    python = shlex.quote(command[0])
    run = project.run(f"{python} main.py && CUDA_VISIBLE_DEVICES=-1 {python} main.py", device="gpu")
    assert (run.status, run.runtime.device, len(run.saves)) == ("passed", "GPU", 2)


def test_a_helper_that_hides_the_gpu_does_not_end_the_run(project, command, monkeypatch):
    """So a run in which no process had one is refused only at its end."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with pytest.raises(CannotVerify, match="sees no GPU"):
        project.verify(f"CUDA_VISIBLE_DEVICES=-1 {shlex.join(command)}", device="gpu")
    assert "reloading in a new process" in project.progress


def test_a_file_that_loads_only_on_a_gpu_is_a_note(project, command, gpu):
    project.write("main.py", NEEDS_GPU)
    run = project.run(command)
    assert run.status == "passed" and "needs a GPU" in run.notes[0]


def test_a_gpu_that_the_program_hid_stays_hidden(project, command, gpu):
    hidden = NEEDS_GPU.replace("assert tf", "assert not tf").replace(
        "# hide", "tf.config.set_visible_devices([], 'GPU')"
    )
    project.write("main.py", hidden)
    run = project.run(command)
    assert (run.status, run.runtime.device) == ("passed", "CPU")


def test_a_deep_network_agrees_with_the_cpu_at_the_tight_tolerance(project, command, gpu):
    layers = "[tf.keras.Input((16, 16, 64)), *(tf.keras.layers.Conv2D(64, 3, padding='same') for _ in range(20))]"
    project.write("main.py", f"import tensorflow as tf\ntf.keras.Sequential({layers}).save('deep.keras')\n")
    assert {check.outcome for check in project.run(command).saves[0].checks} == {"passed"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_checks_hold_at_most_two_more_copies_of_the_weights(project):
    project.write("main.py", EMBEDDING)
    run = project.run([project.use(RUNTIMES[-1]), "main.py"], device="cpu")
    assert run.status == "passed", run.problems
    assert float(re.search(r"copies: (\S+)", run.log.read_text())[1]) < 2


def test_cpu_leaves_the_gpu_alone(project, command, gpu):
    assert project.run(command, device="cpu").runtime.device == "CPU"


def test_gpu_is_refused_when_the_computation_misses_it(project, command, gpu):
    with pytest.raises(CannotVerify, match="computed on the CPU"):
        project.verify([*command, "pinned"], device="gpu")
