import pytest

from workspace import FAULTY


@pytest.mark.parametrize(
    ("table", "arguments", "found"),
    [
        ("", [], ["a.py", "old/b.py"]),
        ("", ["--select", "closure-layer,class-attribute"], []),
        ("", ["--ignore", "tracking"], []),
        ("", ["--exclude", "old"], ["a.py"]),
        ('select = ["closure-layer"]', [], []),
        ('select = ["closure-layer"]', ["--select", "tracking"], ["a.py", "old/b.py"]),
        ('ignore = ["raw-variable"]', [], []),
        ('ignore = ["raw-variable"]', ["--select", "raw-variable"], ["a.py", "old/b.py"]),
        ('exclude = ["old/"]', [], ["a.py"]),
        ('exclude = ["./old/*.py"]', ["old/b.py"], []),
    ],
)
def test_selection(workspace, table, arguments, found):
    workspace.write("a.py", FAULTY)
    workspace.write("old/b.py", FAULTY)
    workspace.write("pyproject.toml", f"[tool.savemend]\n{table}\n")
    assert workspace.found(*arguments) == found


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[tool.savemend]\nselct = []", "unknown option 'selct'. Did you mean 'select'?"),
        (b'[tool.savemend]\nignore = ["closure_layer"]', "Did you mean 'closure-layer'?"),
        (b'[tool.savemend]\nselect = "tracking"', "select must be a list of strings"),
        (b'[tool.savemend]\nunsafe = "no"', "unsafe must be true or false"),
        (b"[tool.savemend]\nkeras = 4", "keras must be the number 2 or 3"),
        (b"[tool.savemend", "not valid TOML"),
        ("[tool.savemend]".encode("utf-16"), "TOML must be UTF-8"),
    ],
)
def test_a_mistake_stops_the_run_and_names_the_file(workspace, content, message):
    workspace.write("a.py", FAULTY)
    workspace.write("pyproject.toml", content)
    result = workspace.run("fix")
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: pyproject.toml: ") and message in result.stderr
    assert workspace.read("a.py") == FAULTY


def test_configuration_saved_on_windows(workspace):
    workspace.write("a.py", FAULTY)
    workspace.write("pyproject.toml", b'\xef\xbb\xbf[tool.savemend]\r\nignore = ["tracking"]\r\n')
    assert workspace.found() == []


def test_each_project_of_a_tree_has_its_own_settings_and_modules(workspace):
    for name, base in [("one", "from keras import Layer as Base"), ("two", "Base = object"), ("three", "")]:
        workspace.write(f"{name}/base.py", base or "from keras import Layer as Base")
        workspace.write(f"{name}/net.py", "from base import Base\n" + FAULTY.replace("tf.keras.layers.Layer", "Base"))
        workspace.write(f"{name}/pyproject.toml", "" if base else '[tool.savemend]\nignore = ["tracking"]')
    assert workspace.found() == ["one/net.py"]


def test_base_classes_from_other_packages_can_be_declared(workspace):
    workspace.write("a.py", "from house.nets import Block\n" + FAULTY.replace("tf.keras.layers.Layer", "Block"))
    assert workspace.found() == []
    workspace.write("pyproject.toml", '[tool.savemend]\nlayer-bases = ["house.nets.Block"]')
    assert workspace.found() == ["a.py"]


@pytest.mark.parametrize(
    ("name", "content", "arguments", "target"),
    [
        ("requirements.txt", "tensorflow", [], "unknown"),
        ("requirements.txt", "tensorflow==2.15.1", [], "Keras 2, from tensorflow==2.15.1 in requirements.txt"),
        ("setup.py", 'requires = ["keras>=3.2"]', [], "Keras 3, from keras>=3.2 in setup.py"),
        ("b.py", "import tf_keras", [], "Keras 2, from its import of tf_keras"),
        ("pyproject.toml", "[tool.savemend]\nkeras = 3", [], "Keras 3, from pyproject.toml"),
        ("pyproject.toml", "[tool.savemend]\nkeras = 3", ["--keras", "2"], "Keras 2, from --keras"),
    ],
)
def test_the_summary_says_where_the_target_comes_from(workspace, name, content, arguments, target):
    workspace.write("a.py", FAULTY)
    workspace.write(name, content)
    assert f"Target: {target}" in workspace.run("check", *arguments).stderr


@pytest.mark.parametrize(
    ("code", "is_ignored"),
    [
        ("tf.Variable(1.0)  # savemend: ignore[raw-variable]", True),
        ("tf.Variable(1.0)  # noqa  # savemend: ignore[closure-layer, tracking] on purpose", True),
        ("tf.Variable(1.0)  # savemend: ignore", True),
        ("tf.Variable(\n1.0\n)  # savemend: ignore[raw-variable]", True),
        ("tf.Variable(1.0)  # savemend: ignore[closure-layer]", False),
        ('tf.Variable(1.0, name="# savemend: ignore")', False),
    ],
)
def test_a_line_opts_out(workspace, code, is_ignored):
    workspace.write("a.py", FAULTY.replace("tf.Variable(1.0)  # learnt", code))
    assert workspace.found() == ([] if is_ignored else ["a.py"])
