"""The change set: the one value that the patch, the verified tree and the writer all come from."""

import difflib
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from savemend.sources.source import Source


@dataclass(frozen=True)
class Change:
    old: Source
    new: Source

    @property
    def path(self) -> Path:
        return self.old.path


ChangeSet = tuple[Change, ...]


def relative(path: Path, cwd: Path) -> str:
    try:
        return Path(os.path.relpath(path, cwd)).as_posix()
    except ValueError:  # another drive
        return path.as_posix()


def patch(changes: ChangeSet, cwd: Path) -> bytes:
    """A patch that `git apply` takes in `cwd`. It has no `diff --git` lines, which would tie it to the top folder."""
    return b"".join(line for change in changes for line in _file_patch(change, os.fsencode(relative(change.path, cwd))))


def _file_patch(change: Change, name: bytes) -> Iterator[bytes]:
    # git ends lines at a line feed only.
    old, new = (io.BytesIO(source.data).readlines() for source in (change.old, change.new))
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, _quoted(b"a/" + name), _quoted(b"b/" + name)):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    escaped = b"".join(b"\\%03o" % byte if byte < 32 or byte in b'"\\\x7f' else bytes([byte]) for byte in name)
    if escaped != name:
        return b'"' + escaped + b'"'
    return name + b"\t" if b" " in name else name
