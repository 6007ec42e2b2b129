"""Reads a file as the kind of source that it is."""

import re
from pathlib import Path

from savemend.sources.notebook import Notebook
from savemend.sources.source import Source, require_within

_KINDS = {".py": Source, ".ipynb": Notebook}
SUFFIXES = tuple(_KINDS)
_LOOKS_LIKE_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)"')


def kind_of(path: Path) -> type[Source]:
    return _KINDS.get(path.suffix.lower(), Source)


def read(path: Path) -> Source:
    return kind_of(path).read(path)


def from_bytes(path: Path, data: bytes) -> Source:
    """A source that is not on disk. If its name doesn't say what it is, its first bytes do."""
    kind = _KINDS.get(path.suffix.lower()) or (Notebook if _LOOKS_LIKE_NOTEBOOK.match(data) else Source)
    require_within(len(data), kind.max_size)
    return kind(path, data)
