"""A plain `check` reports the `reload` faults that the project's own code will meet, and others when asked."""

import textwrap

import pytest

LAYERS = """
import keras

class Gain(keras.layers.Layer):
    def call(self, x):
        return 2 * x

class Shift(keras.layers.Layer):
    def call(self, x):
        return x + 1

def with_gain():
    inputs = keras.Input((3,))
    return keras.Model(inputs, Gain()(inputs))

def with_shift():
    inputs = keras.Input((3,))
    return keras.Model(inputs, Shift()(inputs))
"""
HEADER = "import sys\nimport keras\nfrom zoo import layers\n"


@pytest.fixture
def reported(workspace):
    """The classes with a finding in a library of two, once it has these files too."""
    workspace.write("requirements.txt", "keras>=3.5")
    workspace.write("zoo/__init__.py", "from zoo.layers import Gain, Shift")
    workspace.write("zoo/layers.py", LAYERS)

    def check(files, *options):
        for name, code in files.items():
            workspace.write(name, HEADER + code)
        return [finding["message"].split("`")[1] for finding in workspace.report("check", *options)["findings"]]

    return check


def test_a_library_that_saves_nothing_has_no_finding(reported):
    assert reported({}) == reported({}, "--keras", "3") == reported({}, "--select", "tracking,keras3") == []


@pytest.mark.parametrize("options", ["--select reload", "--select unregistered", "--keras 3 --unsafe"])
def test_its_users_saves_are_presumed_when_asked(reported, options):
    assert reported({}, *options.split()) == ["Gain", "Shift"]


def test_the_configuration_can_ask_too(reported, workspace):
    workspace.write("pyproject.toml", '[tool.savemend]\nselect = ["tracking", "reload", "keras3"]')
    assert reported({}) == ["Gain", "Shift"]


@pytest.mark.parametrize(
    "saving",
    [
        "layers.with_gain().save('a.keras')",
        "keras.saving.save_model(layers.with_gain(), sys.argv[1])",
        "model = keras.Sequential()\nmodel.add(layers.Gain())\nmodel.save('a.keras')",
        "keras.Sequential([layers.with_gain()]).save('a.keras')",
        "layers.with_gain().fit(callbacks=[keras.callbacks.ModelCheckpoint('a.keras')])",
        "class Trainer:\n    def __init__(self, net):\n        self.net = net\n"
        "    def stop(self):\n        self.net.save('a.keras')\nTrainer(layers.with_gain()).stop()",
    ],
)
def test_only_the_classes_of_a_saved_model_are_reported(reported, saving):
    assert reported({"train.py": saving}) == ["Gain"]


@pytest.mark.parametrize(
    "saving",
    [
        "getattr(layers, sys.argv[1])().save('a.keras')",
        "def train(model):\n    model.save('a.keras')",
        "getattr(layers, sys.argv[1])().save(sys.argv[2])\nkeras.models.load_model(sys.argv[2])",
    ],
)
def test_a_model_that_cannot_be_followed_may_be_any(reported, saving):
    assert reported({"train.py": saving}) == ["Gain", "Shift"]


def test_a_class_that_many_files_use_is_still_followed(reported):
    files = {f"zoo/net{number}.py": "shared = layers.Gain" for number in range(15)}
    assert reported({**files, "train.py": "keras.Sequential([layers.Gain()]).save('a.keras')"}) == ["Gain"]


def test_a_helper_that_only_a_librarys_users_call_saves_nothing(reported):
    assert reported({"zoo/io.py": "def store(model):\n    model.save('a.keras')"}) == []
    assert reported({"train.py": "from zoo import io\nio.store(getattr(layers, sys.argv[1])())"}) == ["Gain", "Shift"]


def test_checkpoints_that_are_read_as_weights_need_no_class(reported):
    code = "model = layers.with_gain()\nmodel.fit(callbacks=[keras.callbacks.ModelCheckpoint('a.keras')])\n"
    assert reported({"train.py": code + "model.load_weights('a.keras')"}) == []


@pytest.mark.parametrize("name", ["tests/saving.py", "zoo/layers_test.py", "test_layers.py", "zoo/test_utils.py"])
def test_what_tests_save_counts_only_when_asked(reported, name):
    code = "class Probe(keras.Layer):\n    pass\ndef test_it():\n"
    files = {name: code + "    keras.Sequential([Probe(), layers.Gain()]).save('a.keras')"}
    assert reported(files) == []
    assert "Probe" in reported(files, "--select", "reload")


def test_a_script_that_tests_a_model_is_no_test_code(reported):
    code = "def test_model():\n    layers.with_gain().save('a.keras')\ntest_model()"
    assert reported({"test_model.py": code}) == ["Gain"]


def test_a_model_that_cannot_be_followed_is_none_of_another_scripts(reported):
    other = "class Own(keras.Layer):\n    pass\nkeras.Sequential([Own()]).fit()"
    assert reported({"train.py": "getattr(layers, sys.argv[1])().save('a.keras')", "try.py": other}) == [
        "Gain",
        "Shift",
    ]


def test_a_place_that_is_at_fault_twice_over_is_reported_once(workspace):
    code = """
        def losses(a):
            return {"x": lambda y, p: a * p, "y": lambda y, p: a * y}
        model = keras.Sequential()
        model.compile(loss=losses(2))
        model.save("a.keras")
        """
    workspace.write("train.py", HEADER + textwrap.dedent(code))
    assert [finding["rule"] for finding in workspace.report("check")["findings"]] == ["unregistered"]
