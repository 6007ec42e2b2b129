"""A fix never makes a program import Keras before it has chosen its version, backend or devices."""

import json

import pytest

from notebooks import KERAS, MODEL, fixed, notebook

LOSS = "def quartic(y_true, y_pred):\n    return (y_true - y_pred) ** 4"
SAVES_LOSS = f"{KERAS}\n{MODEL}\nmodel.compile('sgd', quartic)\nmodel.save('m.keras')"
NEW_IMPORT = "from tensorflow.keras import utils"
CHOOSES = "os.environ['KERAS_BACKEND'] = 'jax'"
SETUPS = [
    f"import os\n{CHOOSES}",
    "%env CUDA_VISIBLE_DEVICES=1",
    "!pip install keras==3.3",
    "import choices",
    "import settings",
    "import devices\ndevices.pick()",
    "from devices import *\npick()",
    "%run prepare.ipynb",
]


@pytest.fixture
def project(workspace):
    workspace.write("choices.py", f"import os\n{CHOOSES}\n")
    workspace.write("settings.py", "from . import (\n    choices,\n)\n")
    workspace.write("devices.py", f"import os\ndef pick():\n    {CHOOSES}\n")
    workspace.write("prepare.ipynb", json.dumps(notebook("%env KERAS_BACKEND=jax")))
    return workspace


@pytest.mark.parametrize("setup", SETUPS)
def test_in_the_same_file(project, setup):
    assert fixed(project, LOSS, setup, SAVES_LOSS) == [LOSS, setup, SAVES_LOSS]
    [finding] = project.report("check")["findings"]
    assert "before n.ipynb:cell 3:" in finding["help"]
    assert fixed(project, setup, LOSS, SAVES_LOSS)[0] == f"{setup}\n{NEW_IMPORT}"


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("module", ["losses", "everything"])
def test_in_a_file_that_imports_the_fixed_one(project, setup, module):
    project.write("losses.py", f"{LOSS}\n")
    project.write("everything.py", "from losses import quartic\n")
    fixed(project, f"from {module} import quartic", setup, SAVES_LOSS)
    assert project.read("losses.py") == f"{LOSS}\n"
    fixed(project, setup, f"from {module} import quartic", SAVES_LOSS)
    assert NEW_IMPORT in project.read("losses.py")


def test_setup_that_follows_the_import_of_keras_is_no_obstacle(project):
    assert NEW_IMPORT in fixed(project, LOSS, SAVES_LOSS, "import choices")[0]


def test_nor_is_setup_that_follows_a_module_which_imports_keras(project):
    project.write("models.py", f"{KERAS}\n{MODEL}\n")
    assert NEW_IMPORT in fixed(project, "from models import model", LOSS, "import choices", SAVES_LOSS)[0]


def test_the_import_follows_those_in_a_with_block(project):
    imports = "import devices\ndevices.pick()\nwith quiet():\n    from tensorflow.keras import layers"
    assert fixed(project, imports, LOSS, SAVES_LOSS)[0] == f"{imports}\n{NEW_IMPORT}"
