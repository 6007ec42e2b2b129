"""Which file an import names.

A module's *location* is its path without `.py`: that of a plain file, a package or a namespace package.
"""

import os
import sys
from pathlib import Path

from savemend.catalog.frameworks import PACKAGES
from savemend.project.index import Index, per_run
from savemend.syntax.module import Module


def locate(importer: Module, name: str, level: int = 0) -> Path | None:
    """The location of the module that `importer` calls `name`, or None if it is not the project's."""
    key = (locate, name, level)
    if key not in importer.memo:
        importer.memo[key] = _locate(importer, name, level)
    location: Path | None = importer.memo[key]
    return location


def _locate(importer: Module, name: str, level: int) -> Path | None:
    index, parts = importer.index, name.split(".") if name else []
    if level:
        folders = importer.path.parents
        return submodule(index, folders[level - 1], *parts) if level <= len(folders) else None
    if parts[0] in PACKAGES or parts[0] in sys.stdlib_module_names:
        return None
    return _search(index, importer.path.parent, *parts)


@per_run
def submodule(index: Index, location: Path, *parts: str) -> Path | None:
    location = location.joinpath(*parts)
    return location if file_of(index, location) or index.exists(location) else None


@per_run
def file_of(index: Index, location: Path) -> Path | None:
    found = next((path for path in (location / "__init__.py", Path(f"{location}.py")) if index.exists(path)), None)
    return found and Path(os.path.realpath(found))


def module_name(module: Module) -> str:
    """A dotted name for `module` that is unique in its project."""
    path = module.path.parent if module.path.stem == "__init__" else module.path.with_suffix("")
    root = module.index.project.root
    parts = path.relative_to(root).parts if path.is_relative_to(root) and path != root else (path.name,)
    return ".".join(parts[1:] if parts[0] == "src" and len(parts) > 1 else parts)


@per_run
def _search(index: Index, folder: Path, *parts: str) -> Path | None:
    root = index.project.root
    above = [f for f in (folder, *folder.parents) if f.is_relative_to(root.parent)]
    outside_packages = [f for f in above if not index.exists(f / "__init__.py") and f != root.parent]
    # The folders of a package are on the path too when one of its files runs as a script.
    roots = [*outside_packages, root / "src", *(f for f in above if f != root.parent)]
    if parts[0] == root.name and index.exists(root / "__init__.py"):
        roots.append(root.parent)
    found = [location for base in roots if (location := submodule(index, base, *parts))]
    if found:
        return next((location for location in found if file_of(index, location)), found[0])
    # Programs also extend `sys.path`. If one top-level module has the name, it is the one.
    tops = _top_level_modules(index.whole).get(parts[0], [])
    return submodule(index, tops[0], *parts[1:]) if len(tops) == 1 else None


@per_run
def _top_level_modules(index: Index) -> dict[str, list[Path]]:
    # On strings, since a project has thousands of files and `Path` is slow.
    plain = [file.removesuffix(".py") for file in map(str, index.project.files) if file.endswith(".py")]
    packages = {folder for folder, name in map(os.path.split, plain) if name == "__init__"}
    tops: dict[str, list[Path]] = {}
    for folder, name in map(os.path.split, [*plain, *sorted(packages)]):
        if folder not in packages:
            tops.setdefault(name, []).append(Path(folder, name))
    return tops
