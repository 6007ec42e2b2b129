"""Commands that execute a notebook, whose code runs in a kernel."""

import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat
import pytest

from savemend_verifier.project_loads import find_project_loads

EXECUTE = Path(sys.executable).with_name("jupyter-execute")


def notebook(*cells):
    """A title, and then these as cells 2, 3 and so on."""
    code = [nbformat.v4.new_code_cell(textwrap.dedent(cell)) for cell in cells]
    return nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# Title"), *code]))


@pytest.fixture(autouse=True)
def own_home(project, monkeypatch):
    """So that `project` sees it if Jupyter leaves its connection files or its history there."""
    monkeypatch.setenv("HOME", str(project.outside))
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.delenv(name, raising=False)


def test_a_crash_is_traced_to_its_cell(project):
    step = "count += 1\nassert count < 2"
    path = project.write("train.ipynb", notebook("count = 0", step, step))
    project.write("copy.ipynb", notebook("pass", "pass", "count = 0", step, step))
    [problem] = project.run([EXECUTE, "train.ipynb"]).problems
    assert (problem.kind, problem.path, problem.cell, problem.line) == ("command-failed", path, 4, 2)


def test_code_from_no_notebook_is_blamed_on_no_line(project):
    project.write(
        "main.py",
        """
        import sys
        from IPython import InteractiveShell
        sys.exit(not InteractiveShell().run_cell("1 / 0").success)
        """,
    )
    [problem] = project.run([sys.executable, "main.py"]).problems
    assert (problem.message, problem.path) == ("ZeroDivisionError: division by zero", None)


def test_a_notebook_says_how_the_project_loads(project):
    path = project.write("serve.ipynb", notebook("%%bash\necho ${", "!ls\nmodel = load_model(path, compile=False)"))
    [loader] = find_project_loads([path]).loaders
    assert (loader.path, loader.line, loader.options) == (str(path), None, {"compile": False})


@pytest.mark.tensorflow
def test_a_notebook_is_fixed_and_verified(project, monkeypatch):
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "0")
    used = """
        class Gain(keras.layers.Layer):
            def build(self, input_shape):
                self.gain = tf.Variable(tf.ones(3))

            @tf.function
            def call(self, x):
                if tf.reduce_sum(x) > 0:  # the reload needs the cell's text, for AutoGraph
                    x = 2 * x
                return x * self.gain
        """
    unused = "class Shift(keras.layers.Layer):\n    def build(self, shape):\n        self.by = tf.Variable(0.0)"
    save = "%%capture\nmodel = keras.Sequential([keras.Input((3,)), Gain()])\nmodel.save('model.keras')"
    project.write("train.ipynb", notebook("import keras\nimport tensorflow as tf\n%pwd", used, unused, save))
    command = f"{shlex.quote(str(EXECUTE))} --inplace train.ipynb"

    result = subprocess.run(
        [sys.executable, "-m", "savemend_cli", "fix", "--select", "raw-variable", "--verify", command],
        cwd=project.root,
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stdout + result.stderr
    lines = result.stdout.splitlines()
    assert lines[1] == "  failed train.ipynb:cell 5:3: Model.save to model.keras (variables)"
    assert lines[2].startswith("  train.ipynb:cell 3:4: weight-not-saved: the variable of shape (3,) is missing")
    assert lines[3] == "    The rule raw-variable fixes this."
    assert "  passed train.ipynb:cell 5:3: Model.save to model.keras (save, variables, reload)" in lines
    assert "  model.keras: passed same-outputs" in lines
    assert "cell 3:4:21: raw-variable (exercised)" in result.stderr
    assert "cell 4:3:19: raw-variable (not exercised" in result.stderr
    assert all(cell.get("execution_count") is None for cell in nbformat.read(project.root / "train.ipynb", 4).cells)
