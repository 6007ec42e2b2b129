"""Which files may import or run which. It goes by names alone, since it must answer for those that can't be parsed."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from savemend.catalog.frameworks import PACKAGES
from savemend.catalog.keras_api import words
from savemend.project import commands
from savemend.project.index import Index, per_run
from savemend.syntax.summary import of_unparsed

_RUN_BY_NAME = words("__import__ exec execfile import_module run_module run_path spec_from_file_location")
_IMPORT_NOTEBOOKS = words("import_ipynb importnb ipynb nbimporter")
_SCRIPT = re.compile(r"([\w-]+)\.py\b|-m +([\w.]+)")
_WORD = re.compile(r"[\w-]+")
Item = TypeVar("Item")


@per_run
def used_by(index: Index, path: Path) -> set[Path]:
    """The file, and all that it may bring in, itself or through others."""
    return closure([path], lambda each: _brought_in(index, each))


@per_run
def users_of(index: Index, path: Path) -> set[Path]:
    """The file, and all that may bring it in."""
    return closure([path], lambda each: _bringing_in(index, each))


def run_together(index: Index, one: Path, other: Path) -> bool:
    return any(other in used_by(index, user) for user in users_of(index, one))


def closure(start: Iterable[Item], step: Callable[[Item], Iterable[Item]]) -> set[Item]:
    found = set(start)
    pending = list(found)
    for item in pending:
        new = set(step(item)) - found
        pending += new
        found |= new
    return found


def _bringing_in(index: Index, path: Path) -> list[Path]:
    suspects = {*index.mentioning(name_of(path), *_RUN_BY_NAME), *index.notebooks}
    return [suspect for suspect in suspects if path in _brought_in(index, suspect)]


@per_run
def _brought_in(index: Index, path: Path) -> set[Path]:
    summary, by_name = index.summary(path), _files_by_name(index)
    lines = () if summary.fault else index.source(path).commands
    imports = [*summary.imports, *of_unparsed("\n".join(command.text for command in lines), "").imports]
    names = {word for each in imports if _may_be_own(index, each.package) for word in each.words}
    given = [" ".join(script) for command in lines for script in _SCRIPT.findall(command.text)]
    given += () if _RUN_BY_NAME.isdisjoint(summary.read) else summary.strings
    names.update(word for text in given for word in _WORD.findall(text))
    takes_notebooks = not _IMPORT_NOTEBOOKS.isdisjoint(summary.words)
    found = {file for name in names for file in by_name.get(name, ()) if takes_notebooks or file.suffix != ".ipynb"}
    for name in filter(None, map(commands.name_run, lines)):
        # After a `%cd`, the name is relative to some other folder.
        alike = by_name.get(Path(name).stem, [])
        found.update([file for file in alike if file == Path(os.path.normpath(path.parent / name))] or alike)
    return found


def _may_be_own(index: Index, top: str) -> bool:
    is_installed = top in PACKAGES or top in sys.stdlib_module_names
    return not is_installed and (top in ("", "ipynb") or top in _files_by_name(index) or top in _folder_names(index))


@per_run
def _files_by_name(index: Index) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in index.project.files:
        found[name_of(path)].append(path)
    return dict(found)


@per_run
def _folder_names(index: Index) -> set[str]:
    above = len(index.project.root.parent.parts)
    return {name for path in index.project.files for name in path.parts[above:-1]}


def name_of(path: Path) -> str:
    """The word by which a file is imported."""
    return path.parent.name if path.stem == "__init__" else path.stem
