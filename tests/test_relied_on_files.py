"""A fix that adds weights is unsafe in a project that depends on files which lack them."""

import pytest

from snippets import IMPORTS, Snippets

MODEL = f"""{IMPORTS}
class Net(keras.Model):
    def build(self, shape):
        self.gain = self.add_weight(name="gain")

    def call(self, x):
        return keras.layers.Dense(2)(x)


model = Net()
"""
HDF5 = b"\x89HDF\r\n\x1a\n"


@pytest.fixture
def rule(workspace):
    return Snippets("layer-in-call", workspace)


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"runs/1/best.keras": b"PK"}, "runs/1/best.keras"),
        ({"build/w.h5": HDF5 + b"layer_names"}, "build/w.h5"),
        ({"w.weights.h5": HDF5 + b"vars\0"}, "w.weights.h5"),
        ({"w.hdf5": b"version https://git-lfs.github.com/spec/v1"}, "w.hdf5"),
        ({"w.h5.dvc": b"outs:"}, "w.h5.dvc"),
        ({"runs/ckpt-1.index": b"", "runs/ckpt-1.data-00000-of-00001": b""}, "runs/ckpt-1.index"),
        ({"served/saved_model.pb": b"", "served/variables/variables.index": b""}, "served"),
    ],
)
def test_a_trained_file_makes_it_unsafe_even_if_git_ignores_it(rule, files, named):
    [finding] = rule.findings({"main.py": MODEL, ".gitignore": "runs/\n*.h5\n", **files})

    assert finding.fix.safety == "unsafe"
    assert f"the project holds `{named}`" in finding.help


@pytest.mark.parametrize(
    "files",
    [
        {"images.h5": HDF5 + b"pixels"},
        {"search.index": b""},
        {"env/pyvenv.cfg": b"", "env/share/demo.keras": b"PK"},
        {".keras/keras.json": b"{}"},
    ],
)
def test_other_files_leave_it_safe(rule, files):
    assert rule.safety({"main.py": MODEL, **files}) == "safe"


def test_a_linked_folder_is_searched_and_a_loop_ends(rule, workspace, tmp_path):
    (tmp_path / "scratch").mkdir()
    (workspace.root / "loop").symlink_to(workspace.root)
    (workspace.root / "runs").symlink_to(tmp_path / "scratch")
    assert rule.safety({"main.py": MODEL}) == "safe"

    (tmp_path / "scratch" / "best.keras").touch()
    assert rule.safety({"main.py": MODEL}) == "unsafe"


@pytest.mark.parametrize(
    "code",
    [
        "model.load_weights('pretrained.h5')",
        "model.save_weights('tuned.h5')\nmodel.load_weights('pretrained.h5')",
        "model.load_weights(keras.utils.get_file(origin=input()))",
        "def load(path):\n    model.load_weights(path)\ndef save(path):\n    model.save_weights(path)",
        "keras.models.load_model('zoo/net.keras')",
        "tf.train.Checkpoint(model=model).restore(tf.train.latest_checkpoint('zoo'))",
        "tf.train.Checkpoint(model=model).read('zoo/net')",
        "model.set_weights(np.load('net.npy', allow_pickle=True))",
    ],
)
def test_loading_what_the_project_does_not_write_makes_it_unsafe(rule, code):
    [finding] = rule.findings({"main.py": MODEL + code})

    assert finding.fix.safety == "unsafe"
    assert "loads weights that the project doesn't write" in finding.help


@pytest.mark.parametrize(
    "code",
    [
        "model.save_weights('w.h5')\nmodel.load_weights('w.h5')",
        "import tempfile\npath = tempfile.mkdtemp()\nmodel.save(path)\nkeras.models.load_model(path)",
        "keras.callbacks.ModelCheckpoint('runs/net-{epoch}.keras')\nmodel.load_weights('runs/net-3.keras')",
        "state = tf.train.Checkpoint(model=model)\nstate.restore(state.save('runs/net'))",
        "state = tf.train.Checkpoint()\nstate.save('runs/net')\nstate.restore(tf.train.latest_checkpoint('runs'))",
        "state = tf.train.Checkpoint()\nkept = tf.train.CheckpointManager(state, 'runs', 3)\n"
        "state.restore(kept.latest_checkpoint)\nkept.save()",
        "Net().set_weights(model.get_weights())",
    ],
)
def test_loading_its_own_files_leaves_it_safe(rule, code):
    [finding] = rule.findings({"main.py": MODEL + code})

    assert finding.fix.safety == "safe"
    assert "savemend convert" in finding.help


def test_a_load_that_skips_mismatches_makes_it_unsafe(rule):
    code = "model.save_weights('w.h5')\nmodel.load_weights('w.h5', by_name=True, skip_mismatch=True)"

    assert rule.safety({"main.py": MODEL + code}) == "unsafe"
