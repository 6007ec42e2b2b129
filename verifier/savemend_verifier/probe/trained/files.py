"""Says what a model file is, by its content. Such a file is untrusted."""

from __future__ import annotations

import glob
import json
import os
import re
import zipfile
from typing import Any, NamedTuple

import h5py

from . import configs, wire

MOST_GROWTH = 100  # weights hardly compress, so a file that unpacks to far more is a trap
SLACK_BYTES = 2**28
MOST_CONFIG_BYTES = 2**26
MOST_ENTRIES = 200_000
WEIGHTS_MEMBER = "model.weights.h5"
_TABLE_MAGIC = bytes.fromhex("57fb808b247547db")
_FOREIGN = {
    rb"version https://git-lfs": "it is a Git LFS pointer, and not the file itself: run `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|\?xml)": "it is a saved web page: download the file again",
    rb"\x80[\x02-\x05]": "it is a pickle, which could run code, and is not opened",
    rb"(?s).{4}TFL3": "it is a TensorFlow Lite model, which has no way back to Keras",
    rb"\x1f\x8b": "it is compressed with gzip: unpack it first",
    rb"model_checkpoint_path:": "it is only the list of a folder's checkpoints: name the folder, or one of them",
    rb"\Z": "it is empty",
}


class Refusal(Exception):
    """The file can't be read, or carried over. The message says why."""


class File(NamedTuple):
    path: str  # of a checkpoint, its prefix
    format: str  # h5, weights-h5, keras, checkpoint or saved-model
    keras: int | None  # the generation that wrote it
    version: str | None = None  # with its product's name
    config: Any = None  # of a whole model
    records: Any = ()  # what a SavedModel keeps about each layer, by its attribute path

    @property
    def is_whole(self) -> bool:
        return self.config is not None or self.format == "saved-model"


def identify(path: str) -> File:
    try:
        return _identify(path)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, zipfile.BadZipFile) as error:
        raise Refusal(f"it is damaged or can't be read: {getattr(error, 'strerror', None) or error}") from error


def exists(path: str) -> bool:
    return os.path.lexists(path) or os.path.exists(f"{path}.index") or bool(_shards(path))


def _identify(path: str) -> File:
    if os.path.basename(path) in ("saved_model.pb", "keras_metadata.pb"):
        path = os.path.dirname(path) or "."
    if os.path.isdir(path):
        return _folder(path)
    prefix = re.sub(r"\.(index|data-\d+-of-\d+)$", "", path)
    if prefix != path or os.path.exists(f"{path}.index") or not os.path.exists(path):
        return _checkpoint(prefix)
    _require_model_bytes(path)
    if h5py.is_hdf5(path):
        return _hdf5(path)
    if _start(path).startswith(b"PK"):
        return _archive(path)
    raise Refusal("it is neither HDF5, a .keras archive, a checkpoint nor a SavedModel")


def _start(path: str) -> bytes:
    if not os.path.isfile(path):
        raise Refusal(f"{os.path.basename(path)} is not a regular file")
    with open(path, "rb") as file:
        return file.read(512)


def _require_model_bytes(path: str) -> None:
    start = _start(path)
    for pattern, cause in _FOREIGN.items():
        if re.match(pattern, start):
            raise Refusal(cause)


def _folder(path: str) -> File:
    if os.path.exists(os.path.join(path, "saved_model.pb")):
        return _saved_model(path)
    indexes = sorted(glob.glob(os.path.join(glob.escape(path), "*.index")))
    if len(indexes) == 1:
        return _identify(indexes[0])
    names = ", ".join(os.path.basename(each)[: -len(".index")] for each in indexes[-5:])
    raise Refusal(f"it holds several checkpoints, such as {names}: name one" if names else "the folder holds no model")


def _shards(prefix: str) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(prefix)}.data-*-of-[0-9][0-9][0-9][0-9][0-9]"))


def _checkpoint(prefix: str) -> File:
    index, shards = f"{prefix}.index", _shards(prefix)
    if not os.path.exists(index):
        raise Refusal(f"it is half a checkpoint: {os.path.basename(index)} is missing")
    _require_model_bytes(index)
    if not _read(index).endswith(_TABLE_MAGIC):
        raise Refusal(f"{os.path.basename(index)} is cut short, or is not a checkpoint's")
    if not shards or len(shards) < int(shards[0][-5:]):
        raise Refusal(f"it is half a checkpoint: a file {os.path.basename(prefix)}.data-* is missing")
    if _start(shards[0]).startswith(b"version https://git-lfs"):
        _require_model_bytes(shards[0])
    return File(prefix, "checkpoint", None)


def _read(path: str, limit: int = 2**31) -> bytes:
    if _start(path) and os.path.getsize(path) > limit:
        raise Refusal(f"{os.path.basename(path)} is larger than the limit of {limit >> 20} MB")
    with open(path, "rb") as file:
        return file.read()


def _saved_model(path: str) -> File:
    graph, about = (os.path.join(path, name) for name in ("saved_model.pb", "keras_metadata.pb"))
    _require_model_bytes(graph)
    versions = [each.decode() for each in wire.fields(_read(graph), 2, 1, 5)]
    _checkpoint(os.path.join(path, "variables", "variables"))
    nodes = wire.fields(_read(about, MOST_CONFIG_BYTES), 1) if os.path.exists(about) else ()
    records = {b"".join(wire.fields(n, 3)).decode(): configs.parse(b"".join(wire.fields(n, 5))) for n in nodes}
    if not records:  # until TensorFlow 2.4, they are in the graph's file, with the model's first
        held = filter(None, wire.fields(_read(graph), 2, 7, 1, 4, 3))
        records = {str(number or "root"): configs.parse(each) for number, each in enumerate(held)}
    version = f"TensorFlow {versions[0]}" if versions else None
    return File(path, "saved-model", 2 if records else None, version, records.get("root"), records)


def _hdf5(path: str) -> File:
    with h5py.File(path, "r") as file:
        require_contained(file, os.path.getsize(path))
        version = text(file.attrs.get("keras_version", ""))
        if "model_config" in file.attrs or any(key.startswith("layer_names") for key in file.attrs):
            config = configs.parse(file.attrs["model_config"]) if "model_config" in file.attrs else None
            return File(
                path, "h5", 3 if version.startswith("3") else 2, f"Keras {version}" if version else None, config
            )
        if "model_weights" in file:
            return File(path, "h5", 2, f"Keras {version}" if version else None)
        if "vars" in file:
            return File(path, "weights-h5", 3 if "name" in file["vars"].attrs else 2)
    raise Refusal("it is HDF5, but holds no weights of Keras's")


def _archive(path: str) -> File:
    with zipfile.ZipFile(path) as archive:
        if not {"config.json", "metadata.json", WEIGHTS_MEMBER} <= set(archive.namelist()):
            raise Refusal("it is a zip archive, but not a .keras file with its weights in HDF5")
        _require_size(sum(each.file_size for each in archive.infolist()), os.path.getsize(path))
        if any(archive.getinfo(name).file_size > MOST_CONFIG_BYTES for name in ("config.json", "metadata.json")):
            raise Refusal(f"its config is larger than the limit of {MOST_CONFIG_BYTES >> 20} MB")
        version = str(json.loads(archive.read("metadata.json"))["keras_version"])
        config = configs.parse(archive.read("config.json"))
    return File(path, "keras", 2 if version.startswith("2") else 3, f"Keras {version}", config)


def require_contained(file: Any, size: int) -> None:
    """HDF5 can name other files, and can claim far more data than it holds."""
    groups, declared = [file], 0
    for group in groups:
        for name in group:
            is_link = not isinstance(group.get(name, getlink=True), h5py.HardLink)
            item = None if is_link else group[name]
            if is_link or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
                raise Refusal(f"its entry {name!r} links to other data, and no link is followed")
            groups += [item] if isinstance(item, h5py.Group) else []
            declared += item.nbytes if isinstance(item, h5py.Dataset) else 0
        if len(groups) > MOST_ENTRIES or group.name.count("/") > 100:
            raise Refusal(f"it has more than the limit of {MOST_ENTRIES:,} groups, or they form a circle")
    _require_size(declared, size)


def _require_size(declared: int, size: int) -> None:
    if declared > size * MOST_GROWTH + SLACK_BYTES:
        raise Refusal(f"it would unpack to {declared >> 20} MB, past the limit of {MOST_GROWTH} times its size")


def text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
