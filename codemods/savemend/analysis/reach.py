"""Which files may import or run which. It goes by their text, since it must answer for those that can't be parsed."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from savemend.analysis import commands
from savemend.analysis.frameworks import PACKAGES
from savemend.analysis.index import Index, summary

_IMPORT = re.compile(r"(?m)(?:^|[;:}])[ \t]*(?:from[ \t]+(\S.*?)[ \t]+)?import\b[ \t]*(\([^)]*|(?:.*\\\n)*[^#;\n]*)")
_BY_STRING = re.compile(r"(?:import_module|__import__|run_path|run_module|execfile|exec|from_file_location)\(.*")
_SCRIPT = re.compile(r"([\w-]+)\.py\b|-m +([\w.]+)")
_IMPORTS_NOTEBOOKS = re.compile(r"\b(?:import_ipynb|importnb|nbimporter|ipynb\.fs)\b")
_WORD = re.compile(r"[\w-]+")


@summary
def used_by(index: Index, path: Path) -> set[Path]:
    """The file, and all that it may bring in, itself or through others."""
    return closure([path], lambda each: _brought_in(index, each))


@summary
def users_of(index: Index, path: Path) -> set[Path]:
    """The file, and all that may bring it in."""
    return closure([path], lambda each: _bringing_in(index, each))


def run_together(index: Index, one: Path, other: Path) -> bool:
    return any(other in used_by(index, user) for user in users_of(index, one))


def closure(start: Iterable[Path], step: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found = set(start)
    pending = list(found)
    for path in pending:
        new = set(step(path)) - found
        pending += new
        found |= new
    return found


def _bringing_in(index: Index, path: Path) -> list[Path]:
    suspects = {*index.mentioning(_name_of(path)), *index.notebooks, *index.unreadable}
    return [suspect for suspect in suspects if path in _brought_in(index, suspect)]


@summary
def _brought_in(index: Index, path: Path) -> set[Path]:
    unreadable = index.unreadable.get(path)
    lines = () if unreadable else index.source(path).commands
    magics = "\n".join(command.text for command in lines)
    text = (unreadable.text or "") if unreadable else f"{index.text(path)}\n{magics}"
    by_name = _files_by_name(index)
    names = {word for statement in _IMPORT.findall(text) for word in _imported(index, *statement)}
    names.update(
        word
        for given in (*_BY_STRING.findall(text), *map(" ".join, _SCRIPT.findall(magics)))
        for word in _WORD.findall(given)
    )
    takes_notebooks = _IMPORTS_NOTEBOOKS.search(text)
    found = {file for name in names for file in by_name.get(name, ()) if takes_notebooks or file.suffix != ".ipynb"}
    for name in filter(None, map(commands.name_run, lines)):
        # After a `%cd`, the name is relative to some other folder.
        alike = by_name.get(Path(name).stem, [])
        found.update([file for file in alike if file == Path(os.path.normpath(path.parent / name))] or alike)
    return found


def _imported(index: Index, origin: str, names: str) -> list[str]:
    """The words of an import that may name the project's files."""
    imports = [f"{origin} {names}"] if origin else names.split(",")
    own = (each for each in imports if not (top := _WORD.match(each.strip())) or _may_be_own(index, top[0]))
    return [word for each in own for word in _WORD.findall(each)]


def _may_be_own(index: Index, top: str) -> bool:
    is_installed = top in PACKAGES or top in sys.stdlib_module_names
    return not is_installed and (top == "ipynb" or top in _files_by_name(index) or top in _folder_names(index))


@summary
def _files_by_name(index: Index) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in index.project.files:
        found[_name_of(path)].append(path)
    return dict(found)


@summary
def _folder_names(index: Index) -> set[str]:
    above = len(index.project.root.parent.parts)
    return {name for path in index.project.files for name in path.parts[above:-1]}


def _name_of(path: Path) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem
