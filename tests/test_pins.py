"""The target, as real projects' packaging files give it."""

import pytest

from savemend.project.pins import pins_of

PIP, PROJECT, SETUP, CONDA = "requirements.txt", "pyproject.toml", "setup.py", "environment.yml"
POETRY = "[tool.poetry.dependencies]\npython = '^3.9'\n"
NEEDS = "[project]\ndependencies = [{}]\n"
EXTRAS = "[project.optional-dependencies]\n"
BY_PYTHON = "tensorflow<2.16; python_version < '3.12'\ntensorflow>=2.16; python_version >= '3.12'"


@pytest.fixture
def pins(workspace):
    def read(files):
        for name, content in files.items():
            workspace.write(name, content)
        return pins_of(workspace.root)

    return read


@pytest.mark.parametrize(
    ("name", "content", "keras"),
    [
        (PIP, "tensorflow>=2.12,<3", None),
        (PIP, "tensorflow==2.*", None),
        (PIP, "tensorflow~=2.15", None),
        (PIP, "tensorflow~=2.15.0", 2),
        (PIP, "tensorflow >= 2.4, < 2.16  # Keras 3 breaks us", 2),
        (PIP, "tensorflow[and-cuda]==2.17.0 \\\n    --hash=sha256:00", 3),
        (PIP, "tensorflow==2.16.0rc0", 3),
        (PIP, "Keras==2.2.4", 2),
        (PIP, "keras<3", 2),
        (PIP, "keras==2.*", 2),
        (PIP, "# tensorflow==2.4\nkeras-tuner==1.4\ntensorflow-datasets==4.9", None),
        (PIP, "tensorflow==2.10.1\r\n".encode("utf-16"), 2),
        (PIP, "tensorflow>=2.16\ntf_keras", 2),
        (PIP, "keras==3.8.0\ntensorflow==2.18.0\ntf_keras==2.18.0", None),
        (PIP, BY_PYTHON, None),
        (PIP, "tensorflow==2.13; sys_platform != 'darwin'\ntensorflow-macos==2.13; sys_platform == 'darwin'", 2),
        (PIP, "tensorflow<2.11; sys_platform == 'win32'\ntensorflow; sys_platform != 'win32'", None),
        ("requirements/base.txt", "keras>=3", 3),
        ("training/requirements.txt", "tensorflow==2.9.1", 2),
        ("docs/requirements.txt", "tensorflow==2.9.1", None),
        (PROJECT, "[project]\nkeywords = ['tf-keras']\ndependencies = ['keras (>=3.4,<4.0)']", 3),
        (PROJECT, NEEDS.format("'keras>=3'") + EXTRAS + "convert = ['tf-keras']", 3),
        (PROJECT, NEEDS.format("'keras>=3'") + "[dependency-groups]\ndev = ['tf-keras', {include-group = 'a'}]", 3),
        (PROJECT, NEEDS.format("'tensorflow>=2.8'") + EXTRAS + "new = ['keras>=3']", None),
        (PROJECT, EXTRAS + "tf = ['tensorflow>=2.16', 'tf-keras']\ntorch = ['torch']", 2),
        (PROJECT, EXTRAS + "old = ['tensorflow<2.16']\nnew = ['keras>=3']", None),
        (PROJECT, POETRY + "tensorflow = '^2.12'", None),
        (PROJECT, POETRY + "tensorflow = '~2.12'", 2),
        (PROJECT, POETRY + "keras = '^2.12.0'", 2),
        (PROJECT, POETRY + "tensorflow = '2.12.0'", 2),
        (PROJECT, POETRY + "tensorflow = {version = '^2.17', extras = ['and-cuda']}", 3),
        (PROJECT, POETRY + "keras = '^3.1'\ntf-keras = {version = '*', optional = true}", 3),
        (PROJECT, POETRY + "keras = '^3.1'\n[tool.poetry.group.dev.dependencies]\ntf-keras = '*'", 3),
        (PROJECT, POETRY + "tensorflow = [{version = '2.13', python = '<3.9'}, {version = '*'}]", None),
        (PROJECT, "[project\ndependencies = ['keras>=3']", None),
        (PROJECT, "project = 3", None),
        ("Pipfile", "[packages]\ntensorflow = '==2.11.0'", 2),
        ("Pipfile", "[packages]\nkeras = {version = '>=3'}\n[dev-packages]\ntf-keras = '*'", 3),
        (CONDA, "name: tf-keras\ndependencies:\n  - conda-forge::tensorflow=2.17", 3),
        (CONDA, "dependencies:\n  - tensorflow=2.4.1=gpu_py39h8236f22_0", 2),
        (CONDA, "dependencies:\n  - tensorflow 2.12.*", 2),
        (CONDA, "dependencies:\n  - tensorflow=2", None),
        (CONDA, "dependencies:\n  - pip:\n    - 'keras>=3.5'  # for ops", 3),
        ("setup.cfg", "[options]\ninstall_requires =\n  keras>=3\n[options.extras_require]\nold = tf-keras", 3),
        (SETUP, "setup(install_requires=['keras>=3'], extras_require={'test': ['tf-keras']})", 3),
        (SETUP, "NEEDS = ['numpy']\nNEEDS.append('keras<3')\nsetup(install_requires=NEEDS)", 2),
        (SETUP, "setup(keywords=['tf-keras'], install_requires=['tensorflow'])", None),
    ],
)
def test_the_generation_that_one_file_allows(pins, name, content, keras):
    assert pins({name: content}).keras == keras


@pytest.mark.parametrize(
    ("files", "keras"),
    [
        ({SETUP: "setup(install_requires=['tensorflow'])", PIP: "tensorflow==2.4.0"}, 2),
        ({PROJECT: NEEDS.format("'keras>=3'"), PIP: "tensorflow==2.4.0"}, None),
        ({PIP: "keras>=3", "requirements-dev.txt": "-r requirements.txt\ntf-keras"}, 3),
        ({PIP: "keras>=3", "legacy/requirements.txt": "keras==2.2.4"}, 3),
        ({PIP: "-r pins/shared.txt", "pins/shared.txt": "-r ../requirements.txt\nkeras==2.2.4"}, 2),
        ({"one/requirements.txt": "keras>=3", "two/requirements.txt": "keras==2.2.4"}, None),
        ({"other/requirements.txt": "keras>=3", "other/setup.py": ""}, None),
    ],
)
def test_the_generation_that_several_files_allow(pins, files, keras):
    assert pins(files).keras == keras


@pytest.mark.parametrize(
    ("files", "oldest"),
    [
        ({}, (3, 3)),
        ({PIP: "keras>=3.0"}, (3, 3)),
        ({PIP: "keras>=3.10,<4"}, (3, 10)),
        ({PIP: "keras>3.8.0"}, (3, 8)),
        ({PIP: "tensorflow>=2.19"}, (3, 5)),
        ({PIP: "tensorflow==2.20.0\nkeras>=3.4"}, (3, 10)),
        ({PIP: "keras>=3.9; python_version >= '3.10'\nkeras>=3.5; python_version < '3.10'"}, (3, 5)),
        ({PROJECT: NEEDS.format("'keras>=3.4'"), PIP: "keras==3.12.0"}, (3, 4)),
        ({PROJECT: NEEDS.format("'keras>=3.4'") + EXTRAS + "docs = ['keras>=3.12']"}, (3, 4)),
    ],
)
def test_the_oldest_keras_3_that_is_allowed(pins, files, oldest):
    assert pins(files).oldest_keras_3 == oldest
