"""A git repository for the mirror, in which the command can commit and tag."""

import os
import shutil
from pathlib import Path

from savemend_verifier.probe.mirror.links import add_stand_in

COPIED_FOLDERS = frozenset({"refs", "reftable", "logs", "info"})


def is_repository(folder: Path) -> bool:
    return folder.name == ".git" and not folder.is_symlink() and os.access(folder / "objects", os.R_OK)


def mirror_repository(source: Path, copy: Path, base: Path) -> None:
    """Copy the little that git rewrites, and borrow the objects."""
    (copy / "objects/info").mkdir(parents=True)
    (copy / "objects/info/alternates").write_bytes(os.fsencode(source / "objects") + b"\n")
    for entry in source.iterdir():
        if entry.name in COPIED_FOLDERS:
            shutil.copytree(entry, copy / entry.name, symlinks=True)
        elif entry.is_file() and os.access(entry, os.R_OK):
            shutil.copy2(entry, copy / entry.name)
        elif entry.name != "objects":
            add_stand_in(str(entry), str(copy / entry.name), str(base))
