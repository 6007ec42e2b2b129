"""Sorts the paths that the user named into projects."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from savemend.errors import UsageError
from savemend.sources import trained
from savemend.sources.reading import SUFFIXES
from savemend.sources.walking import walk

_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


@dataclass(frozen=True)
class Project:
    root: Path
    # A lone script may lie in a home folder, which is too much to read for context.
    loose: bool = False
    named: tuple[Path, ...] = field(default=(), compare=False)  # a walk might not find them, if git ignores them
    unlisted: dict[Path, str] = field(default_factory=dict, compare=False)  # the folders that `files` lacks, and why

    @cached_property
    def files(self) -> list[Path]:
        """Every source file, named by the user or not."""
        return list(
            dict.fromkeys(
                [*(self._around() if self.loose else walk(self.root, self.unlisted.__setitem__)), *self.named]
            )
        )

    @cached_property
    def trained_file(self) -> Path | None:
        """One of the files of weights that it holds."""
        return next(trained.under(self.root, only_near=self.loose), None)

    def _around(self) -> list[Path]:
        neighbours = [path for suffix in SUFFIXES for path in sorted(self.root.glob(f"*{suffix}"))]
        packages = [marker.parent for marker in sorted(self.root.glob("*/__init__.py"))]
        return [*(Path(os.path.realpath(path)) for path in neighbours), *(f for p in packages for f in walk(p))]


def resolve(paths: Sequence[Path]) -> list[Path]:
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(f"{path}: no such file or folder")
    return [path.resolve() for path in paths]


def group_by_project(paths: Sequence[Path], on_error: Callable[[Path, str], None]) -> dict[Project, list[Path]]:
    """The source files in resolved `paths`, each under its project."""
    roots: dict[Path, Path | None] = {}

    def marked_root(folder: Path) -> Path | None:
        if folder not in roots:
            above = None if folder == folder.parent else marked_root(folder.parent)
            roots[folder] = folder if is_marked(folder) else above
        return roots[folder]

    grouped: dict[Project, list[Path]] = defaultdict(list)
    seen = set()
    for path in sorted(paths):
        is_folder = path.is_dir()
        unmarked = Project(path) if is_folder else Project(_above_packages(path.parent), loose=True)
        for file in walk(path, on_error) if is_folder else [path]:
            if file not in seen:
                seen.add(file)
                root = marked_root(file.parent)
                grouped[Project(root) if root else unmarked].append(file)
    return {replace(project, named=tuple(files)): files for project, files in grouped.items()}


def root_of(folder: Path) -> Path:
    return next((above for above in (folder, *folder.parents) if is_marked(above)), folder)


def is_marked(folder: Path) -> bool:
    return any(os.path.exists(os.path.join(folder, marker)) for marker in _MARKERS)


def _above_packages(folder: Path) -> Path:
    return next((above for above in (folder, *folder.parents) if not (above / "__init__.py").exists()), folder)
