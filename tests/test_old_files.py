"""The files that a program wrote before its safe fixes load right after them, or are refused if they lacked state."""

import shutil
from functools import partial
from pathlib import Path

import pytest

from cases import CASES
from old_files import OldFiles
from runtimes import RUNTIMES

pytestmark = pytest.mark.tensorflow

ORDERS = Path(__file__).parent / "programs" / "orders"
NET = """
import tensorflow as tf

class Net(tf.keras.Model):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.w = {}

    def call(self, x):
        return x * self.w["q"] + self.w["k"]

Net()(tf.ones((2, 3)))
"""
# The cases of the other rules are left to `make verify-golden`.
TOUCH_WEIGHTS = {
    *("class-attribute", "closure-layer", "lambda-state", "layer-in-call"),
    *("raw-variable", "untracked-container", "weight-name"),
}
RUNS = [
    pytest.param(
        runtime, case, id=f"{runtime.name}-{case}", marks=[pytest.mark.slow] * (case.rule not in TOUCH_WEIGHTS)
    )
    for runtime in RUNTIMES
    for case in CASES
    if case.changes and runtime.keras in case.spec["keras"]
]


@pytest.mark.parametrize(("runtime", "case"), RUNS)
def test_safe_fixes_keep_old_files(runtime, case, workspace, run_on, tmp_path):
    workspace.copy(case.before)
    before = workspace.files()
    workspace.run("fix", *(option for option in case.spec["options"] if option != "--unsafe"))
    if workspace.files() == before:
        pytest.skip("it has no safe fix")
    files = OldFiles(partial(run_on, runtime), case.before, tmp_path / "old")
    if not files.written:
        pytest.skip("it runs no model before the fix")

    assert files.harms(workspace.root) == {}


@pytest.mark.slow
@pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)
def test_layers_that_invite_a_swap_keep_their_files(runtime, workspace, run_on, tmp_path):
    workspace.copy(ORDERS)
    workspace.run("fix", "--select", "tracking,untracked-container,weight-name")
    files = OldFiles(partial(run_on, runtime), ORDERS, tmp_path / "old")

    assert len(files.written) == (ORDERS / "main.py").read_text().count("\nclass ")
    assert files.harms(workspace.root) == {}


@pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)
def test_a_harmful_rewrite_is_caught(runtime, run_on, tmp_path):
    """Keras 2 sorts the dict, which `add_weight` doesn't. Keras 3's files were whole without the constant."""
    old, new, file, harm = {
        2: (
            '{"q": tf.Variable(1.0), "k": tf.Variable(1.0)}',
            '{"q": self.add_weight(name="q"), "k": self.add_weight(name="k")}',
            "net-only.weights.h5",
            "right, now wrong",
        ),
        3: (
            '{"q": 1.0, "k": tf.Variable(1.0, trainable=False)}',
            '{"q": 1.0, "k": self.add_weight(initializer="ones", shape=(), trainable=False)}',
            "net-whole.keras",
            "right, now refused",
        ),
    }[runtime.keras]
    for name, weights in {"before": old, "after": new}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "main.py").write_text(NET.format(weights))

    harms = OldFiles(partial(run_on, runtime), tmp_path / "before", tmp_path / "old").harms(tmp_path / "after")

    assert harms[file].startswith(harm)


@pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)
def test_the_advice_for_carrying_a_file_over_works(runtime, run_on, tmp_path):
    (tmp_path / "project").mkdir()
    result = run_on(runtime, Path(shutil.copy(ORDERS.with_name("carry_over.py"), tmp_path / "project")))

    assert result.exit_code == 0, result.output
