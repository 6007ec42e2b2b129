"""`migrate` moves the requirements with the code."""

import pytest

from savemend.sources.repinning import Wishes, repin

CODE = "from tensorflow import keras\n\nkeras.optimizers.Adam(lr=0.1)\n"
ADDONS = "import tensorflow_addons as tfa\nfrom tensorflow import keras\n\nnorm = tfa.layers.GroupNormalization()\n"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "requirements.txt",
            "# tensorflow==2.4\r\ntensorflow == 2.15.0  # TPU\r\nKeras<3; os_name != 'nt'\r\nkeras-tuner==1.3\r\n",
            "# tensorflow==2.4\r\ntensorflow>=2.16.1  # TPU\r\nKeras>=3.3; os_name != 'nt'\r\nkeras-tuner==1.3\r\n",
        ),
        ("requirements.txt", "tensorflow-gpu==2.4.1", "tensorflow[and-cuda]>=2.16.1"),
        ("requirements.txt", "tensorflow\nkeras>=3.5\nnumpy==1.23\n", None),
        (
            "pyproject.toml",
            '[project]\nkeywords = ["keras"]\ndependencies = ["tensorflow[and-cuda]>=2.9,<2.16"]  # pinned\n',
            '[project]\nkeywords = ["keras"]\ndependencies = ["tensorflow[and-cuda]>=2.16.1"]  # pinned\n',
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\ntensorflow = { version = "~2.12", optional = true }\nkeras = "2.12.0"\n',
            '[tool.poetry.dependencies]\ntensorflow = { version = ">=2.16.1", optional = true }\nkeras = ">=3.3"\n',
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n    tensorflow~=2.10.0\n",
            "[options]\ninstall_requires =\n    tensorflow>=2.16.1\n",
        ),
        (
            "setup.py",
            "setup(install_requires=['tensorflow<2.16'])\n",
            "setup(install_requires=['tensorflow>=2.16.1'])\n",
        ),
        (
            "conda.yml",
            "dependencies:\n  - pip:\n    - tensorflow-gpu==2.4.1\n",
            "dependencies:\n  - pip:\n    - tensorflow[and-cuda]>=2.16.1\n",
        ),
        ("setup.py", 'REFUSED = ["keras==2.3.1"]\nsetup(install_requires=["keras"])\n', None),
        ("setup.cfg", "[metadata]\nkeywords =\n    tensorflow-gpu\n", None),
        ("pyproject.toml", '[project]\ndescription = "tensorflow<2.16"\n', None),
        (
            "environment.yml",
            "dependencies:\n  - conda-forge::tensorflow=2.10  # old\n  - pip:\n    - keras==2.10.0\n",
            "dependencies:\n  - conda-forge::tensorflow>=2.16.1  # old\n  - pip:\n    - keras>=3.3\n",
        ),
    ],
)
def test_each_kind_of_file_keeps_all_else(workspace, name, old, new):
    workspace.write("main.py", CODE)
    workspace.write(name, old.encode())

    assert workspace.run("migrate").exit_code == 0
    assert workspace.read(name) == (new or old)
    assert workspace.report("migrate")["migration"]["pins"] == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("requirements.txt", "tensorflow-addons==0.20  # norms\nscipy\n", "# norms\nscipy\n"),
        ("setup.py", 'setup(install_requires=["scipy", "tensorflow_addons"])', 'setup(install_requires=["scipy"])'),
        ("setup.py", 'setup(install_requires=["tensorflow_addons", "scipy"])', 'setup(install_requires=["scipy"])'),
    ],
)
def test_a_package_goes_with_its_last_import(workspace, name, old, new):
    workspace.write("main.py", ADDONS)
    workspace.write(name, old)
    workspace.write("other.py", "import tensorflow_addons as tfa\n\ntfa.image.rotate(image, 1)\n")
    assert workspace.report("migrate", "--diff")["migration"]["pins"] == []

    workspace.write("other.py", "")
    workspace.run("migrate")
    assert workspace.read(name) == new


def test_exact_pins_take_the_releases_that_ran(workspace):
    path = workspace.write("requirements.txt", "tensorflow==2.10.0\nnumpy==1.23.5\nh5py>=3\nscipy==1.9\n")
    installed = {"tensorflow": "2.22.0", "numpy": "2.3.1", "h5py": "3.14", "scipy": "1.16"}
    changes = {}
    repin(workspace.root, changes, Wishes(installed, set()))
    assert changes[path].new.text == "tensorflow==2.22.0\nnumpy==2.3.1\nh5py>=3\nscipy==1.9\n"


@pytest.mark.parametrize(
    "content", [b"tensorflow==2.15.0 \\\n    --hash=sha256:00\n", "tensorflow==2.15.0\n".encode("utf-16")]
)
def test_a_pin_that_can_not_be_edited_is_left_by_hand(workspace, content):
    workspace.write("main.py", CODE)
    workspace.write("requirements.txt", content)
    result = workspace.run("migrate")

    assert (result.exit_code, workspace.files()["requirements.txt"]) == (1, content)
    assert "requirements.txt:1: Change `tensorflow==2.15.0`" in result.stderr


@pytest.mark.parametrize(
    ("code", "arguments"), [(CODE, ["main.py"]), (CODE, ["--diff"]), ("import tensorflow_recommenders\n", [])]
)
def test_pins_stay_unless_the_whole_project_moves(workspace, code, arguments):
    workspace.write("main.py", code)
    workspace.write("requirements.txt", "tensorflow==2.15.0\n")
    workspace.run("migrate", *arguments)
    assert workspace.read("requirements.txt") == "tensorflow==2.15.0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pyproject.toml", '[tool.poetry.dependencies]\ntensorflow = [{ version = "2.13.0", platform = "linux" }]\n'),
        ("setup.py", 'setup(install_requires=["tensorflow==" + RELEASE])\n'),
        ("requirements.txt", "tensorflow-text==2.15.0\n"),
    ],
)
def test_no_pin_is_passed_over_in_silence(workspace, name, content):
    workspace.write("main.py", CODE)
    workspace.write(name, content)
    [pin] = workspace.report("migrate")["migration"]["pins"]
    assert pin["obstacle"] and workspace.read(name) == content
