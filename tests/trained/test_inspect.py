"""`inspect`, and what neither command will open."""

import json
import zipfile

import h5py
import pytest

LAYERS = [{"class_name": name, "config": {"name": name.lower()}} for name in ("Dense", "Gate", "Lambda")]


def legacy(path, layers=None):
    with h5py.File(path, "w") as file:
        file.attrs.update(keras_version="2.4.0", layer_names=["dense"])
        if layers:
            file.attrs["model_config"] = json.dumps({"class_name": "Sequential", "config": {"layers": layers}})


def test_it_goes_by_content(workspace):
    legacy(workspace.root / "my net.bin", LAYERS)
    found = json.loads(workspace.run("inspect", "my net.bin", "--format", "json").stdout)

    assert (found["format"], found["written_by"], found["holds"]) == ("h5", "Keras 2.4.0", "model")
    assert (found["custom_classes"], found["lambdas"]) == (["Gate"], ["lambda"])
    assert found["convert"] == "savemend convert 'my net.bin' 'my net.bin.keras' --model MODULE:FACTORY"


def test_weights_with_a_models_suffix(workspace):
    legacy(workspace.root / "net.keras")
    assert "It has weights only" in workspace.run("inspect", "net.keras").stdout


def test_a_name_stays_text(workspace):
    legacy(workspace.root / "net.h5", [{"class_name": "\x1b[2J", "config": {}}])
    assert "\x1b" not in workspace.run("inspect", "net.h5").stdout


def cut_short(path):
    legacy(path)
    path.write_bytes(path.read_bytes()[:600])


def linked(path):
    legacy(path)
    with h5py.File(path, "a") as file:
        file["dense"] = h5py.ExternalLink("other.h5", "/")


def stored_elsewhere(path):
    legacy(path)
    with h5py.File(path, "a") as file:
        file.create_dataset("kernel", (4,), "f", external=[("other.bin", 0, 16)])


def claims_too_much(path):
    legacy(path)
    with h5py.File(path, "a") as file:
        file.create_dataset("kernel", (2**40,), "f", chunks=(16,))


def other_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.pkl", "")


BAD_FILES = {
    "Git LFS pointer": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
    "saved web page": lambda path: path.write_text("\n<!DOCTYPE html><title>Sign in</title>"),
    "it is empty": lambda path: path.touch(),
    "a pickle": lambda path: path.write_bytes(b"\x80\x04N."),
    "half a checkpoint": lambda path: path.with_name("net.h5.data-00000-of-00001").touch(),
    "it is damaged": cut_short,
    "'dense' links to other data": linked,
    "'kernel' links to other data": stored_elsewhere,
    "past the limit": claims_too_much,
    "not a .keras file": other_archive,
}


@pytest.mark.parametrize("words", BAD_FILES)
@pytest.mark.parametrize("command", [("inspect", "net.h5"), ("convert", "net.h5", "new.keras")], ids=lambda c: c[0])
def test_a_bad_file_is_named_with_its_fault(workspace, command, words):
    BAD_FILES[words](workspace.root / "net.h5")
    before = workspace.files()
    result = workspace.run(*command)

    assert result.exit_code == 1 and result.stderr.startswith("net.h5: ") and words in result.stderr
    assert workspace.files() == before


def test_a_missing_file(workspace):
    assert workspace.run("inspect", "net.h5").exit_code == 2
