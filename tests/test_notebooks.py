import json
import subprocess
import sys

import pytest

from notebooks import FIXED_LAYER, IMPORTS, LAYER, OUTPUT, fixed, notebook

WRITERS = {
    "jupyter": lambda *cells: json.dumps(notebook(*cells), indent=1, sort_keys=True, ensure_ascii=False) + "\n",
    "colab": lambda *cells: json.dumps(notebook(*cells), indent=2, ensure_ascii=False),
    "kaggle": lambda *cells: json.dumps(notebook(*cells, split=str), separators=(",", ":"), ensure_ascii=False),
    "ascii-on-one-line": lambda *cells: json.dumps(notebook(*cells)),
    "one-piece": lambda *cells: json.dumps(notebook(*cells, split=lambda source: [source]), indent="\t"),
    "html-escapes": lambda *cells: json.dumps(notebook(*cells), indent=1).replace("<", "\\u003C").replace("/", "\\/"),
    "crlf-and-bom": lambda *cells: "\ufeff" + json.dumps(notebook(*cells), indent=1).replace("\n", "\r\n"),
    "crlf-in-cells": lambda *cells: json.dumps(notebook(*(cell.replace("\n", "\r\n") for cell in cells)), indent=1),
    "version-3": lambda *cells: json.dumps(
        {"worksheets": [{"cells": [{"cell_type": "code", "input": c.splitlines(True)} for c in cells]}]}, indent=1
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_only_the_changed_source_changes(workspace, writer):
    def saved(layer):
        return WRITERS[writer](IMPORTS, layer.replace("learnt", "é 🙂 < /"), "Scale()").encode()

    path = workspace.write("n.ipynb", saved(LAYER))
    patch = workspace.run("diff").stdout_bytes
    assert workspace.run("fix").exit_code == 0
    assert path.read_bytes() == saved(FIXED_LAYER)
    path.write_bytes(saved(LAYER))
    workspace.git("apply", stdin=patch)
    assert path.read_bytes() == saved(FIXED_LAYER)


def test_a_finding_names_the_cell_and_the_line(workspace):
    workspace.write("n.ipynb", json.dumps(notebook(IMPORTS, "%%time\n" + LAYER)))
    [finding] = workspace.report("check")["findings"]
    assert (finding["cell"], finding["line"], finding["column"]) == (3, 4, 21)
    assert "--> n.ipynb:cell 3:4:21" in workspace.run("check").stdout


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!pip install -q 'a b' \\\n  it's\n%env A=(",
        "for name in range(2):\n    !echo {name}\n    %cd ..",
        "files = !ls\nhere = %pwd\na, b = !ls\n!x",
        "tf.Variable?\n??tf.keras",
        "pip install tensorflow",
        "cd ../data\n",
        'print("loss = %f" % 0.5)',
        '!ls\nprint("loss = %f" % 0.5)\nprint("a = !b", x % y, "why?")',
        "%%capture\n  !pip install a\n  x = 1",
        "!echo é 'it\n%cd ü\ngröße = !du",
        "!\n%\n?",
        "%%bash\nfor f in *; do\n  echo $f\ndone",
        "# fetch it\n%%writefile x.txt\nclass (",
        "%%capture out\nx = 1",
        "x = (7\n% 2\n!= 1)\ny = '''\n!not a magic\n%%'''",
        "%time x = 1\n%timeit -n1 x + 1\n%time for i in []: pass\n%time",
        "  x = 1\n  y = 2",
        "await task()",
        "",
    ],
)
def test_ipython_syntax_is_left_alone(workspace, cell):
    assert fixed(workspace, IMPORTS, cell, LAYER, cell) == [IMPORTS, cell, FIXED_LAYER, cell]


def test_a_fix_spans_cells_and_reaches_into_time(workspace):
    uses = "layer = Scale()\n%time value = layer.gain.read_value()"
    assert fixed(workspace, IMPORTS, LAYER, uses)[1:] == [
        FIXED_LAYER,
        "layer = Scale()\n%time value = tf.convert_to_tensor(layer.gain)",
    ]


def test_edits_at_the_edges_of_cells(workspace):
    cells = [
        "from tensorflow.keras.layers import Dense, Layer",
        "class Head(Layer):\n    def call(self, x):\n        return self.dense(x)\n\n    dense = Dense(1)",
        "from tensorflow import Variable",
        "class Gain(Layer):\n    def build(self, _):\n        self.gain = Variable(2.0)",
    ]
    result = fixed(workspace, *cells)
    assert result[1].endswith("self.dense = Dense(1)\n\n    def call(self, x):\n        return self.dense(x)")
    assert result[2] == "from tensorflow import Variable\nfrom tensorflow.keras import initializers"
    assert result[3].endswith("initializer=initializers.Constant(2.0),\n        )")


def test_a_magic_is_never_broken_over_lines(workspace):
    cells = [
        f"{IMPORTS}\ntf.summary.create_file_writer('logs').set_as_default()",
        "class Net(tf.keras.Model):\n    def call(self, x):\n        tf.summary.scalar('x', x, step=0)",
        "model = Net()\n%time model.export('out')",
    ]
    assert fixed(workspace, *cells) == cells
    [finding] = workspace.report("fix")["findings"]
    assert "would break a magic in cell 4" in finding["help"]
    assert "2 | %time model.export('out')" in workspace.run("check").stdout


def test_a_notebook_uses_the_projects_modules(workspace):
    workspace.write("zoo.py", "from keras import Layer as Base\n")
    layer = LAYER.replace("tf.keras.layers.Layer", "Base")
    assert "add_weight" in fixed(workspace, IMPORTS, "from zoo import Base", layer)[2]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("x = 1\nif x\n", "line 2 is not valid Python: expected ':'"),
        ("TODO try Scale in a bigger model", "line 1 is not valid Python"),
        ("!ls\nmodel.fit(x,", "line 2 is not valid Python: '(' was never closed"),
        ("text = '''", "line 1 is not valid Python: unterminated"),
        ("  x = 1\n y = 2", "line 2 is not valid Python: unindent"),
        ("@tf.function", "line 1 is not valid Python"),
        ("x = 1 + \\", "line 1 is not valid Python"),
        ("pip install a\npip install b", "line 1 is not valid Python"),
        ("print 'loss'", "line 1 is Python 2"),
        (">>> x = 1", "line 1 starts with a `>>>` prompt"),
    ],
)
def test_an_invalid_cell_is_named_and_costs_only_itself(workspace, cell, reason):
    workspace.write("n.ipynb", json.dumps(notebook(IMPORTS, cell, LAYER)))
    report = workspace.report("fix")
    [skipped] = report["skipped"]
    assert skipped["cell"] == 3 and skipped["reason"].startswith(f"cell 3, {reason}")
    assert workspace.read("n.ipynb") == json.dumps(notebook(IMPORTS, cell, FIXED_LAYER))


def test_reports_say_that_only_a_cell_was_skipped(workspace):
    workspace.write("n.ipynb", json.dumps(notebook(IMPORTS, "if x")))
    result = workspace.run("check")
    assert result.exit_code == 1 and "No findings in 1 file, 1 cell skipped." in result.stderr
    assert "1 cell skipped." in workspace.run("check", "--format", "markdown").stdout
    assert "skipped a cell of this notebook" in workspace.run("check", "--format", "sarif").stdout


@pytest.mark.parametrize(("cell", "is_needed"), [('print("a = %f" % 0.5)', False), ("!ls", True)])
def test_ipython_is_imported_only_for_its_own_syntax(workspace, cell, is_needed):
    workspace.write("n.ipynb", json.dumps(notebook(IMPORTS, cell)))
    command = [sys.executable, "-X", "importtime", "-m", "savemend_cli", "check"]
    result = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True, check=True)
    assert ("IPython" in result.stderr) == is_needed


def test_another_language_is_no_fault(workspace):
    workspace.write("n.ipynb", json.dumps(notebook("f <- function(x) { x }", language="R")))
    assert workspace.run("check").exit_code == 0


def test_large_outputs(workspace):
    content = notebook(IMPORTS, LAYER)
    content["cells"][1]["outputs"] = [{**OUTPUT, "data": {"image/png": "QUJD" * 8_000_000}}]
    workspace.write("n.ipynb", json.dumps(content, indent=1))
    assert workspace.run("fix").exit_code == 0
    content["cells"][2]["source"] = FIXED_LAYER.splitlines(keepends=True)
    assert workspace.read("n.ipynb") == json.dumps(content, indent=1)


def test_standard_input(workspace):
    result = workspace.run("fix", "-", stdin=WRITERS["jupyter"](IMPORTS, LAYER))
    assert result.stdout == WRITERS["jupyter"](IMPORTS, FIXED_LAYER)


def test_an_import_that_fills_a_cell_can_be_removed(workspace):
    sources = ["import tensorflow as tf", "import tensorflow_addons as tfa", "tf.ones(1)"]
    workspace.write("net.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}))
    workspace.run("fix", "--keras", "3", "--unsafe")
    assert [cell["source"] for cell in json.loads(workspace.read("net.ipynb"))["cells"]] == [sources[0], "", sources[2]]
