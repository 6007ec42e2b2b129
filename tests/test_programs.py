"""Each notebook is a program of its own, apart from what it really shares."""

import json

import pytest

from notebooks import IMPORTS, KERAS, LAYER, MODEL, notebook

MIGRATE = ("--keras", "3", "--unsafe")
OLD = f"{KERAS}\nkeras.optimizers.Adam(lr=0.1)\n"
HUB = "import tensorflow_hub as hub\nlayer = hub.KerasLayer('encoder')"
CHOICES = [HUB, "import tf_keras", "import os\nos.environ['TF_USE_LEGACY_KERAS'] = '1'", "%env TF_USE_LEGACY_KERAS=1"]
SAVES = f"{KERAS}\n{MODEL}\nmodel.save_weights('best.h5')\n"
LOADS = f"{KERAS}\n{MODEL}\nmodel.load_weights('best.h5')\n"
SCORER = """\
from tensorflow import keras


class Scorer(keras.Model):
    head = keras.layers.Dense(1)

    def call(self, x):
        return self.head(x)
"""


def write(workspace, **files):
    """A list of cells makes a notebook, and a string a module."""
    for name, code in files.items():
        is_module = isinstance(code, str)
        workspace.write(
            f"{name}.py" if is_module else f"{name}.ipynb", code if is_module else json.dumps(notebook(*code))
        )


def changed(workspace, *options):
    before = workspace.files()
    assert workspace.report("fix", *options)["skipped"] == []
    return [name for name, data in workspace.files().items() if data != before[name]]


def renamed(workspace):
    return [name for name, data in workspace.files().items() if b"best.weights.h5" in data]


@pytest.mark.parametrize("choice", CHOICES)
def test_a_notebook_ties_only_itself_to_keras_2(workspace, choice):
    write(workspace, a=[choice, OLD], b=[OLD], c=[choice, OLD], train=OLD)
    assert changed(workspace, *MIGRATE) == ["b.ipynb", "train.py"]
    findings = workspace.report("check", *MIGRATE)["findings"]
    assert [(f["path"], f["rule"]) for f in findings] == [("a.ipynb", "needs-keras-2"), ("c.ipynb", "needs-keras-2")]


@pytest.mark.parametrize("choice", CHOICES)
def test_a_notebook_does_not_overrule_the_pins_for_others(workspace, choice):
    workspace.write("requirements.txt", "keras>=3\n")
    write(workspace, a=[choice, OLD], b=[OLD], train=OLD)
    found = [f["path"] for f in workspace.report("check")["findings"] if f["rule"] != "needs-keras-2"]
    assert found == ["b.ipynb", "train.py"]


def test_the_summary_gives_each_target(workspace):
    write(workspace, a=[HUB], b=[OLD], train=OLD)
    summary = workspace.run("check", *MIGRATE).stderr
    assert "\n  .: Keras 3, from --keras\n  a.ipynb: Keras 2, from its use of tensorflow_hub.KerasLayer" in summary


@pytest.mark.parametrize("use", ["import helpers", "from helpers import *", "%run helpers.py", "!python helpers.py"])
def test_the_modules_that_a_tied_notebook_uses_stay_on_keras_2(workspace, use):
    write(workspace, a=[HUB, use], helpers=f"import base\n{OLD}", base=OLD, train=OLD)
    assert changed(workspace, *MIGRATE) == ["train.py"]


def test_a_module_ties_every_notebook(workspace):
    write(workspace, a=[OLD], encoder=HUB)
    assert changed(workspace, *MIGRATE) == []
    assert workspace.found(*MIGRATE) == ["encoder.py"]


@pytest.mark.parametrize("use", ["%run 'my base.ipynb'", "import import_ipynb\nimport base"])
@pytest.mark.parametrize(("first", "second"), [(HUB, OLD), (OLD, HUB)])
def test_notebooks_that_run_together_have_one_target(workspace, use, first, second):
    write(workspace, **{"my base" if "%" in use else "base": [first]}, main=[use, second], other=[OLD])
    assert changed(workspace, *MIGRATE) == ["other.ipynb"]


@pytest.mark.parametrize(
    ("writer", "reader"), [([HUB, SAVES], [LOADS]), ([SAVES], [HUB, LOADS]), (SAVES, [HUB, LOADS])]
)
def test_a_model_file_ties_its_writer_and_its_reader_together(workspace, writer, reader):
    write(workspace, a=writer, b=reader)
    assert changed(workspace, *MIGRATE) == []


def test_notebooks_that_each_write_their_own_file_share_nothing(workspace):
    write(workspace, a=[HUB, SAVES, LOADS], b=[SAVES, LOADS], c=[SAVES, "!cp best.h5 out"])
    assert changed(workspace, *MIGRATE) == ["b.ipynb", "c.ipynb"]
    assert renamed(workspace) == ["b.ipynb"]


@pytest.mark.parametrize("writer", [[SAVES], SAVES])
def test_a_shared_file_is_renamed_everywhere_or_nowhere(workspace, writer):
    write(workspace, a=writer, b=[LOADS], c=[LOADS, SAVES])
    everything = list(workspace.files())
    for given in everything:
        assert changed(workspace, *MIGRATE, given) == []
    assert changed(workspace, *MIGRATE) == everything
    assert not any(b"best.h5" in data for data in workspace.files().values())


@pytest.mark.parametrize("writer", [[SAVES], SAVES])
@pytest.mark.parametrize("cell", ["!cp best.h5 out", "!cp *st.h5 out", "name = 'best'\n!cp {name}.h5 out"])
def test_a_file_that_another_notebook_copies_keeps_its_name(workspace, writer, cell):
    write(workspace, a=writer, b=[cell])
    assert changed(workspace, *MIGRATE) and renamed(workspace) == []


def test_another_notebook_that_opens_a_file_follows_its_new_name(workspace):
    write(workspace, a=[SAVES], b=["import os\nos.path.getsize('best.h5')"])
    assert changed(workspace, *MIGRATE) == ["a.ipynb", "b.ipynb"]


def test_a_load_in_one_notebook_is_held_against_the_save_in_another(workspace):
    layer = "@keras.saving.register_keras_serializable()\nclass Same(keras.Layer):\n    def call(self, x): return x"
    saves = "keras.Sequential([keras.Input((1,)), Same()]).save('m.keras')"
    write(workspace, a=["import keras", layer, saves], b=["import keras\nkeras.models.load_model('m.keras')"])
    assert workspace.found("--keras", "3") == ["b.ipynb"]


@pytest.mark.parametrize("other", ["def show(layer):\n    layer.gain = None", f"{SCORER}\nprint(Scorer.head)"])
def test_names_in_another_notebook_block_nothing(workspace, other):
    write(workspace, a=[IMPORTS, LAYER, SCORER], b=[other])
    assert "a.ipynb" not in [finding["path"] for finding in workspace.report("fix")["findings"]]


def test_a_fix_to_a_module_takes_account_of_each_notebook_that_uses_it(workspace):
    uses = ["from net import Scale", "Scale().gain.read_value()"]
    write(
        workspace, net=f"{IMPORTS}\n{LAYER}\n", a=uses, b=uses, scorer=SCORER, c=["import scorer\nscorer.Scorer.head"]
    )
    assert changed(workspace) == ["a.ipynb", "b.ipynb", "net.py"]


def test_a_notebooks_fix_to_a_module_takes_account_of_its_other_notebooks(workspace):
    saves = f"from paths import BEST\n{KERAS}\n{MODEL}\nmodel.save_weights(BEST)"
    parses = "from paths import BEST\nname = BEST.removesuffix('.h5')"
    write(workspace, paths="BEST = 'best.h5'\n", a=[saves])
    assert "best.weights.h5" in workspace.run("diff", *MIGRATE).stdout
    write(workspace, b=["from paths import BEST\n!cp $BEST out", parses, "open(BEST)"])
    assert changed(workspace, *MIGRATE) == ["a.ipynb"]
