"""Fixes take account of what magics and shell lines do."""

import json

import pytest

from notebooks import IMPORTS, KERAS, LAYER, MODEL, fixed, notebook

SAVES_LAMBDA = (
    "x = keras.Input((1,))\nmodel = keras.Model(x, keras.layers.Lambda(lambda t: t * 2)(x))\nmodel.save('m.keras')"
)
MIGRATE = ("--keras", "3", "--unsafe")


@pytest.mark.parametrize(
    ("cells", "definitions"),
    [
        ([KERAS, SAVES_LAMBDA, SAVES_LAMBDA], [0, 1, 0]),
        ([KERAS, f"%%timeit\n{SAVES_LAMBDA}", SAVES_LAMBDA], [0, 1, 1]),
        ([KERAS, SAVES_LAMBDA, f"%reset -f\n{KERAS}", SAVES_LAMBDA], [0, 1, 0, 1]),
    ],
)
def test_a_new_class_is_defined_again_where_its_name_is_gone(workspace, cells, definitions):
    assert [cell.count("class ") for cell in fixed(workspace, *cells)] == definitions


def test_an_import_is_made_again_after_a_reset(workspace):
    cells = fixed(
        workspace, f"import os\n{KERAS}", f"%reset -f\n{KERAS}\n{MODEL}\nmodel.save('out/net')", options=MIGRATE
    )
    assert "import os\n" in cells[1] and "\nos.makedirs(" in cells[1]


def test_an_import_that_a_later_cell_repeats_keeps_its_name(workspace):
    assert (
        "\nos.makedirs(" in fixed(workspace, KERAS, f"{MODEL}\nmodel.save('out/net')", "import os", options=MIGRATE)[1]
    )


def test_a_cell_magic_keeps_a_body(workspace):
    cells = ["import tensorflow as tf", "%%capture\nimport tensorflow_addons as tfa"]
    assert fixed(workspace, *cells, options=MIGRATE) == [cells[0], "%%capture\npass"]


@pytest.mark.parametrize(("header", "is_fixed"), [("", True), ("%%capture\n", True), ("%%time\n", False)])
def test_autograph_is_added_only_where_a_cell_keeps_its_source(workspace, header, is_fixed):
    layer = LAYER.replace(
        "return inputs", "if tf.reduce_max(inputs) > 1:\n            inputs /= 2\n        return inputs"
    )
    assert ("to_graph" in fixed(workspace, IMPORTS, header + layer, options=MIGRATE)[1]) == is_fixed


@pytest.mark.parametrize(
    ("cell", "is_renamed"),
    [
        ("!cp best.h5 out", False),
        ("!ls; cp best.h5 out", False),
        ("!cp $name.h5 out", False),
        ("!cp {name}.h5 out", False),
        ("cp best.h5 out", False),
        ("%%bash\ncp best.h5 out", False),
        ("%%writefile serve.py\nmodel.load_weights('best.h5')", False),
        ("!cp *st.h5 out", False),
        ("import os\nos.environ['BEST'] = name\n!sh -c 'cp $BEST.h5 out'", False),
        ("!cp *.h5 out", True),
        ("!cp *.index best* out", True),
        ("%%bash\n# makes best.h5\ncp other.h5 out", True),
        ("%%markdown\nSee best.h5", True),
        ("%time model.load_weights('best.h5')", True),
        ("done = %time model.load_weights('best.h5')", True),
    ],
)
def test_a_file_that_a_command_names_keeps_its_name(workspace, cell, is_renamed):
    cells = fixed(workspace, KERAS, f"{MODEL}\nname = 'best'\nmodel.save_weights('best.h5')", cell, options=MIGRATE)
    assert ("best.weights.h5" in cells[1]) == is_renamed
    assert cells[2] == cell.replace(
        "weights('best.h5", "weights('best.weights.h5" if is_renamed else "weights('best.h5"
    )


@pytest.mark.parametrize(
    ("command", "is_renamed"),
    [("cp ckpt/*.index ckpt/*.data* out", False), ("cp ckpt/* out", True), ("cp logs/*.index out", True)],
)
@pytest.mark.parametrize("is_in_script", [False, True])
def test_a_checkpoint_that_a_glob_would_lose_keeps_its_name(workspace, command, is_renamed, is_in_script):
    workspace.write("backup.sh", command * is_in_script)
    cells = [KERAS, f"{MODEL}\nmodel.save_weights('ckpt/w')", f"!{command}" * (not is_in_script)]
    assert ("w.weights.h5" in fixed(workspace, *cells, options=MIGRATE)[1]) == is_renamed


def test_a_saved_model_that_a_shell_cell_finds_through_the_environment_stays_one(workspace):
    save = f"{MODEL}\nfolder = 'export/net'\nmodel.save(folder)\nos.environ['NET'] = folder"
    cells = [f"import os\n{KERAS}", save, "%%bash\ntest -f $NET/saved_model.pb", "keras.models.load_model(folder)"]
    assert "model.export(folder)" in fixed(workspace, *cells, options=MIGRATE)[1]


def test_a_file_that_an_unfinished_notebook_names_keeps_its_name(workspace):
    workspace.write("train.py", f"{KERAS}\n{MODEL}\nmodel.save_weights('best.h5')\n")
    workspace.write("n.ipynb", json.dumps(notebook("model.load_weights('best.h5')\nx = # later")))
    assert "n.ipynb:cell 2:1" in workspace.run("fix", *MIGRATE, "train.py").stderr
    assert "'best.h5'" in workspace.read("train.py")


def test_a_magic_can_choose_keras_2(workspace):
    cells = ["%env TF_USE_LEGACY_KERAS=1", KERAS, f"{MODEL}\nmodel.save('net')"]
    assert fixed(workspace, *cells, options=MIGRATE) == cells
    assert [finding["rule"] for finding in workspace.report("check", *MIGRATE)["findings"]] == ["needs-keras-2"]


@pytest.mark.parametrize("name", ["base.py", "base.ipynb"])
def test_names_that_run_brings_in_are_followed(workspace, name):
    base = "from keras import Layer as Base"
    workspace.write(name, base if name.endswith(".py") else json.dumps(notebook(base, "%run n.ipynb")))
    layer = LAYER.replace("tf.keras.layers.Layer", "Base")
    assert "add_weight" in fixed(workspace, IMPORTS, f"%run -i ./{name}", layer)[2]
