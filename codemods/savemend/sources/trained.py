"""Finds the files of trained weights that a project holds, whether or not git ignores them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from savemend.sources.walking import NEVER_SOURCE, is_environment

_HDF5_MAGIC = b"\x89HDF"
# What Keras calls the top groups and attributes of its files. Other HDF5 files are data sets.
_KERAS_MARKS = (b"keras_version", b"layer_names", b"model_config", b"model_weights", b"vars\0")
_HEAD = 1 << 18
_ANY_DEPTH = 1 << 10
# A link, or the folder of a lone script, may lead to a whole disk.
_FEW_LEVELS = 3


def under(root: Path, *, only_near: bool = False) -> Iterator[Path]:
    pending = [(str(root), _FEW_LEVELS if only_near else _ANY_DEPTH)]
    for folder, levels in pending:
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            continue
        names = {entry.name for entry in entries}
        if folder != str(root) and is_environment(names):
            continue
        if found := list(_with_weights(folder, names)):
            yield from found
            if Path(folder) in found:
                continue  # a SavedModel, whose checkpoint is a part of it
        pending += sorted(
            (entry.path, min(levels, _FEW_LEVELS) - 1 if entry.is_symlink() else levels - 1)
            for entry in entries
            if levels > 1 and entry.name not in NEVER_SOURCE and _is_folder(entry)
        )


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()


def _with_weights(folder: str, names: set[str]) -> Iterator[Path]:
    opened = set()
    for name in sorted(name for name in names if name.endswith((".h5", ".hdf5", ".keras", ".index", ".pb", ".dvc"))):
        path, (stem, _, suffix) = Path(folder, name), name.rpartition(".")
        if suffix == "index":
            is_model = any(other.startswith(f"{stem}.data-") for other in names)
        elif suffix == "pb":
            path, is_model = Path(folder), stem == "saved_model" and "variables" in names
        elif suffix == "dvc":
            is_model = stem.endswith((".h5", ".hdf5", ".keras"))
        elif suffix == "keras":
            is_model = bool(stem)  # a folder named `.keras` holds settings
        else:
            # One shard of a data set speaks for the rest.
            series = re.sub(r"\d+", "", name)
            is_model = series not in opened and not _is_data_set(path)
            opened.add(series)
        yield from [path] if is_model else []


def _is_data_set(path: Path) -> bool:
    """False for what can't be read, and for a pointer such as Git LFS leaves."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD)
    except OSError:
        return False
    return head.startswith(_HDF5_MAGIC) and not any(mark in head for mark in _KERAS_MARKS)
