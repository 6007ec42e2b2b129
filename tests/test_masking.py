"""The fix for a load error is not applied alone where another fault would then spoil the load silently."""

import pytest

from savemend.engine.settings import Options
from savemend.engine.survey import survey

PARTS = """
import tensorflow as tf
from tensorflow import keras

class Plain(keras.layers.Layer):
    def call(self, x):
        return 2 * x

@keras.utils.register_keras_serializable("demo")
class Lossy(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        {}

    def call(self, x):
        return x * self.gain
"""
FIXABLE = "self.gain = tf.Variable(1.0)"
UNFIXABLE = "self.gain = tf.Variable(1.0, shape=tf.TensorShape(None))"
TOGETHER = "keras.Sequential([Plain(), Lossy()]).save('a.keras')\n"
APART = "keras.Sequential([Plain()]).save('a.keras')\nkeras.Sequential([Lossy()]).save('b.keras')\n"


def is_registered(workspace):
    return "(package=" in workspace.read("main.py")


def test_the_two_are_fixed_together(workspace):
    workspace.write("main.py", PARTS.format(FIXABLE) + TOGETHER)
    assert workspace.report("fix")["findings"] == []


def test_the_error_stays_while_the_silent_fault_does(workspace):
    workspace.write("main.py", PARTS.format(UNFIXABLE) + TOGETHER)
    error, _ = workspace.report("check")["findings"]
    assert error["fix"] == "unsafe" and "`raw-variable` fault at main.py:12" in error["help"]
    workspace.run("fix")
    assert not is_registered(workspace)
    workspace.run("fix", "--unsafe")
    assert is_registered(workspace)


def test_a_fault_of_another_model_holds_nothing_back(workspace):
    workspace.write("main.py", PARTS.format(UNFIXABLE) + APART)
    workspace.run("fix")
    assert is_registered(workspace)


@pytest.mark.parametrize("options", ["--select unregistered", "--ignore raw-variable"])
def test_a_rule_that_is_left_out_still_counts(workspace, options):
    workspace.write("main.py", PARTS.format(FIXABLE) + TOGETHER)
    workspace.run("fix", *options.split())
    assert not is_registered(workspace)


def test_so_does_a_file_that_is_left_out(workspace):
    workspace.write("parts.py", PARTS.format(FIXABLE))
    own = "from parts import *\nclass Plain(keras.layers.Layer):\n    pass\n"
    workspace.write("main.py", own + TOGETHER)
    workspace.run("fix", "main.py")
    assert not is_registered(workspace)
    workspace.run("fix")
    assert is_registered(workspace)


def test_and_a_fix_that_is_declined(workspace):
    workspace.write("main.py", PARTS.format(FIXABLE) + TOGETHER)
    root = workspace.root
    plan = survey([root], Options(), root, fix=True, review=lambda finding, _: finding.rule == "unregistered").plan
    assert plan.changes == ()


def test_an_old_file_that_lacks_an_argument_is_not_made_to_load(workspace):
    code = """
        import keras

        class Net(keras.Model):
            def __init__(self, gain=1.0):
                super().__init__()
                self.gain = gain

        Net(3.0).save("a.keras")
        keras.models.load_model("a.keras", custom_objects={"Net": Net})
        """
    workspace.write("main.py", code)
    before = workspace.files()
    left = workspace.report("fix", "--keras", "3")["findings"]
    assert {(f["rule"], f["fix"]) for f in left} == {("init-kwargs", "unsafe"), ("missing-config", "unsafe")}
    assert workspace.files() == before


def swish_like(name):
    layer = f"keras.layers.Dense(2, activation={name})"
    return f"def {name}(x):\n    return x * tf.sigmoid(2 * x)\nkeras.Sequential([Plain(), {layer}]).save('a.keras')\n"


RESCALED = """
@keras.utils.register_keras_serializable("demo")
class Rescaled(keras.layers.Layer):
    def __init__(self, scale=1.0, **kwargs):
        super().__init__(**kwargs)
        self.scale = scale

    def build(self, shape):
        self.scale = self.scale / shape[-1]

    def get_config(self):
        return {**super().get_config(), "scale": self.scale}

keras.Sequential([Plain(), Rescaled(2.0)]).save('a.keras')
"""


@pytest.mark.parametrize(
    ("state", "program", "rule"),
    [
        ("self.gain = tf.random.normal((3,))", TOGETHER, "random-constant"),
        ("self.gain = 1.0", f"lossy = Lossy()\nlossy.gain = 0.25\n{TOGETHER.replace('Lossy()', 'lossy')}", "unsaved-"),
        ("self.gain = 1.0", swish_like("swish"), "unregistered"),
    ],
)
def test_state_outside_the_file_holds_the_fix_back(workspace, state, program, rule):
    workspace.write("main.py", PARTS.format(state) + program)
    assert f"`{rule}" in workspace.report("check")["findings"][0]["help"]
    workspace.run("fix")
    assert not is_registered(workspace)


def test_a_setting_that_build_rescales_is_fixed_with_the_error(workspace):
    workspace.write("main.py", PARTS.format("self.gain = 1.0") + RESCALED)
    workspace.run("fix")
    assert is_registered(workspace) and '"scale": self._scale_arg' in workspace.read("main.py")


def test_an_activation_with_a_name_of_its_own_holds_nothing_back(workspace):
    workspace.write("main.py", PARTS.format("self.gain = 1.0") + swish_like("steep_swish"))
    assert workspace.report("fix")["findings"] == []
