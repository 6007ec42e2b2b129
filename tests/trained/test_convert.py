"""`convert` on files that Keras 2 really wrote."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from generations import KERAS2_COMMAND, KERAS3_COMMAND

pytestmark = [pytest.mark.tensorflow, pytest.mark.xdist_group("trained")]
HERE = Path(__file__).parent
NEEDS_CODE = ("ladder", "blocks", "bytecode")


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    for name in "zoo.py", "each_format.py":
        shutil.copy(HERE / name, folder)
    subprocess.run(f"{KERAS2_COMMAND} zoo.py", shell=True, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def convert(workspace, zoo):
    shutil.copy(HERE / "zoo.py", workspace.root)
    return lambda old, *more: workspace.run("convert", str(zoo / old), *more, "--python", sys.executable)


def expected(name, file, mode):
    if name == "masked" or (name, mode) == ("gated", "code"):
        return "doubted"
    lacks_words = name == "text" and file not in ("whole.keras", "saved")
    if lacks_words or (name in NEEDS_CODE and mode == "alone") or (name, file) == ("branches", "new.weights.h5"):
        return "refused"
    return "resumes" if name == "compiled" and file not in ("whole.keras", "legacy.h5", "new.weights.h5") else "right"


def test_each_model_from_each_format(zoo):
    run = subprocess.run(f"{KERAS3_COMMAND} each_format.py", shell=True, cwd=zoo, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    fates = json.loads(run.stdout)

    assert len(fates) > 90
    assert {case: fate for case, fate in fates.items() if not fate.startswith(expected(*case.split()))} == {}


@pytest.mark.parametrize(
    ("old", "options", "reference"),
    [
        ("branches/saved", (), "the SavedModel's own"),
        ("gated/whole.h5", (), "those of the old model on tf-keras"),
        ("ladder/checkpoint", ("--model", "zoo:ladder"), "those of the same code on tf-keras"),
        ("images/twins", ("--model", "zoo:images", "--part", "net"), "those of the same code on tf-keras"),
    ],
)
def test_it_proves_the_new_file(convert, workspace, old, options, reference):
    result = convert(old, "new.keras", *options, "--format", "json")

    assert result.exit_code == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["reference"] == reference and report["largest_error"] < 1e-4
    assert set(workspace.files()) == {"zoo.py", "new.keras"}


@pytest.mark.parametrize(
    ("old", "model", "words"),
    [
        ("gated/legacy.h5", "gated", "hard sigmoid"),
        ("images/twins", "images", "--part from among net, twin"),
        ("blocks/legacy.h5", "compiled", "Only in the file: block"),
    ],
)
def test_a_refusal_writes_nothing(convert, workspace, old, model, words):
    result = convert(old, "new.weights.h5", "--model", f"zoo:{model}")

    assert result.exit_code == 1 and words in result.stderr, result.stderr
    assert set(workspace.files()) == {"zoo.py"}


def test_it_overwrites_only_when_told_and_never_the_old_file(convert, workspace, zoo):
    workspace.write("new.keras", "mine")
    assert "--overwrite" in convert("images/whole.h5", "new.keras").stderr
    assert (
        "would change the old file"
        in convert("images/whole.keras", str(zoo / "images/whole.keras"), "--overwrite").stderr
    )
    assert workspace.read("new.keras") == "mine"


def test_a_weight_that_a_fix_added_is_named(workspace):
    code = """\
        import keras

        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.kernel = self.add_weight(name="kernel", shape=(2, 2))
                if __name__ != "__main__":
                    self.gain = self.add_weight(name="gain", shape=(2,))
                    open("old.weights.h5", "w").close()  # a script that saves as it is imported

            def call(self, x):
                return x @ self.kernel

        def make():
            return keras.Sequential([keras.Input((2,)), Scale(name="scale")])

        if __name__ == "__main__":
            make().save_weights("old.weights.h5")
        """
    workspace.write("net.py", code)
    subprocess.run(f"{KERAS3_COMMAND} net.py", shell=True, cwd=workspace.root, check=True, capture_output=True)
    old = workspace.files()["old.weights.h5"]
    result = workspace.run("convert", "old.weights.h5", "new.weights.h5", "--model", "net:make")

    assert "1 weight placed, not compared" in result.stdout, result.stderr
    assert "scale/gain (2,) is not in the file" in result.stdout
    assert workspace.files()["old.weights.h5"] == old


def test_a_migration_brings_the_weights_along(workspace):
    model = """\
        from tensorflow import keras

        def make():
            return keras.Sequential([keras.Input((2,)), keras.layers.Dense(2), keras.layers.Dense(2)])
        """
    workspace.write("model.py", model)
    workspace.write("train.py", 'from model import make\n\nmake().save_weights("best")\nmake().save("other.h5")\n')
    predict = 'import numpy as np\nfrom model import make\n\nnet = make()\nnet.load_weights("best")\n'
    workspace.write("predict.py", predict + "print(net(np.ones((1, 2))).numpy().round(3))\n")

    def run(command):
        return subprocess.run(command, shell=True, cwd=workspace.root, check=True, capture_output=True).stdout

    before = run(f"{KERAS2_COMMAND} train.py && {KERAS2_COMMAND} predict.py")
    commands = "--verify", f"{KERAS3_COMMAND} predict.py", "--baseline", f"{KERAS2_COMMAND} predict.py"
    migration = workspace.report("migrate", *commands)["migration"]

    assert [(each["new"], each["reference"]) for each in migration["converted"]] == [
        ("best.weights.h5", "the old code's")
    ]
    assert migration["to_convert"] == ["savemend convert other.h5 other.keras"]
    assert run(f"{KERAS3_COMMAND} predict.py") == before
