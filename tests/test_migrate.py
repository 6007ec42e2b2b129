"""`migrate --verify` and the repair loop, on real TensorFlow."""

import shlex
import sys
from pathlib import Path

import pytest

from runtimes import RUNTIMES

pytestmark = [
    pytest.mark.tensorflow,
    pytest.mark.skipif(len(RUNTIMES) < 2, reason="it needs Keras 3 and tf-keras in one environment"),
]
COMMAND = f"{shlex.quote(sys.executable)} main.py"
# The first fault shows in the code, and the second only in a run. It never saves.
PROGRAM = """\
import keras
import numpy as np

model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(lr=0.1), "mse")
model.fit([[0.0, 1.0], [1.0, 0.0]], [1.0, 0.0], verbose=0)
"""


def test_it_repairs_until_the_models_agree(workspace):
    workspace.write("main.py", PROGRAM)
    workspace.write("requirements.txt", "keras==2.15.0\n")
    report = workspace.report("migrate", "--verify", COMMAND)
    verification = report["verification"]

    assert [run["runtime"]["keras"][0] for run in verification["runs"]] == ["2", "3"]
    assert (verification["verdict"], verification["equivalence"]) == ("passed", "same")
    assert report["repair"] == {"runs": 2, "ending": "passed"}
    assert [(fix["rule"], fix["from_evidence"]) for fix in report["fixed"]] == [
        ("removed-argument", False),
        *[("stricter-input", True)] * 2,
    ]
    assert "fit(np.array([[0.0, 1.0], [1.0, 0.0]])" in workspace.read("main.py")
    assert workspace.read("requirements.txt") == f"keras=={verification['runs'][1]['runtime']['keras']}\n"


def test_it_writes_what_it_reached_and_names_the_next_failure(workspace):
    workspace.write("main.py", PROGRAM)
    result = workspace.run("migrate", "--verify", COMMAND, "--baseline", "exit 3", "--max-runs", "1")

    assert result.exit_code == 1
    assert "learning_rate=0.1" in workspace.read("main.py")
    for words in "Baseline: The old code fails", "Next failure: main.py:6: ", "Raise --max-runs", "Verified: no fix":
        assert words in result.stderr


def test_it_goes_on_without_tf_keras(workspace):
    workspace.write("main.py", PROGRAM.replace("[[0.0, 1.0], [1.0, 0.0]], [1.0, 0.0]", "np.eye(2), np.ones(2)"))
    # What Python does for a package that is not installed.
    workspace.write("run.py", "import sys\n\nsys.modules['tf_keras'] = None\nimport main\n")
    report = workspace.report("migrate", "--verify", COMMAND.replace("main.py", "run.py"))

    assert (report["verification"]["verdict"], report["verification"]["equivalence"]) == ("passed", "not-shown")
    assert "-m pip install 'tf-keras~=2." in report["migration"]["baseline"]


def test_a_step_that_cures_nothing_is_taken_back(workspace):
    code = """\
        import keras

        ids = {word: number for number, word in enumerate(set("abc"))}
        keras.Sequential([keras.Input((1,)), keras.layers.Embedding(len(ids), 1)]).save("m.keras")
        assert not ids
        """
    workspace.write("main.py", code)
    report = workspace.report("diff", "--unsafe", "--verify", COMMAND)

    assert report["repair"]["ending"] == "no-fix"
    assert report["patch"] == ""


def test_the_demo_needs_its_runs(workspace):
    workspace.copy(Path(__file__).parents[1] / "examples/readings")
    report = workspace.report("migrate", "--verify", COMMAND.replace("main.py", "train.py"))

    assert (report["verification"]["verdict"], report["verification"]["equivalence"]) == ("passed", "same")
    assert {"unbuilt-model", "weight-as-variable"} <= {fix["rule"] for fix in report["fixed"] if fix["from_evidence"]}
