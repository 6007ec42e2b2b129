"""A load of another script's model is reported only if it surely lacks one of that script's classes."""

import json

import pytest

from notebooks import KERAS, MODEL, notebook

CLASS = "class Double(keras.layers.Layer):\n    def call(self, x):\n        return x * 2"
REGISTERED = f"@keras.utils.register_keras_serializable()\n{CLASS}"
STACK = "model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, name='first'), Double()])"
SAVE = "model.save('m.keras')"


def is_reported(workspace, saving=f"{STACK}\n{SAVE}", before_load="pass"):
    workspace.write("train.py", f"{KERAS}\n{REGISTERED}\n{saving}\n")
    workspace.write("n.ipynb", json.dumps(notebook(KERAS, before_load, "keras.models.load_model('m.keras')")))
    return any("only train.py registers" in finding["message"] for finding in workspace.report("check")["findings"])


@pytest.mark.parametrize("before_load", ["pass", CLASS])
def test_a_loader_without_the_class(workspace, before_load):
    assert is_reported(workspace, before_load=before_load)


@pytest.mark.parametrize(
    "before_load",
    [
        REGISTERED,
        REGISTERED.replace("()", "(name='Double')").replace("class Double", "class Twice"),
        f"%%writefile extra.py\n{REGISTERED}",
        "exec(open('train.py').read())",
        "%run train.py",
    ],
)
def test_a_loader_that_may_have_it(workspace, before_load):
    assert not is_reported(workspace, before_load=before_load)


@pytest.mark.parametrize(
    "saving",
    [
        f"{MODEL}\n{SAVE}\n{STACK}",
        f"{STACK}\nmodel = keras.Model(model.inputs, model.get_layer('first').output)\n{SAVE}",
        f"{STACK}\nmodel = keras.Sequential(model.layers[:-1])\n{SAVE}",
    ],
)
def test_a_saved_model_that_may_not_hold_it(workspace, saving):
    assert not is_reported(workspace, saving)
