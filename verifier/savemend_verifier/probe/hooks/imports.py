"""Imports the project from the mirror, however it was installed, and runs the probe's hooks on libraries."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any, Sequence

from ..core import patching
from ..mirror import paths
from . import lines

# Line tracing would double the time that these take to import, and they call no project code.
UNTRACED = frozenset({"tensorflow", "keras", "tf_keras", "numpy", "pandas", "scipy", "sklearn", "matplotlib"})


def install() -> None:
    sys.path[:] = [paths.redirect(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        for finder in later:
            if not hasattr(finder, "find_spec"):
                return None
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                break
        else:
            spec = _written_by_the_run(name, path)
        if spec is None:
            return None
        spec = _in_mirror(spec)
        if spec.loader is not None and (name in UNTRACED or patching.hooks_for(name)):
            spec.loader = _HookingLoader(spec.loader)  # type: ignore[assignment]
        return spec


def _written_by_the_run(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """The import system reads folders by means of its own, so it misses a module whose file was redirected."""
    folders = list(sys.path if path is None else path)
    return PathFinder.find_spec(name, [moved for folder in folders if (moved := paths.redirect(folder)) != folder])


def _in_mirror(spec: ModuleSpec) -> ModuleSpec:
    """An editable install finds the project's real files by their absolute paths."""
    if not (spec.has_location and spec.origin and spec.origin.endswith(".py")):
        return spec
    origin = paths.redirect(spec.origin)
    if origin == spec.origin:
        return spec
    folders = spec.submodule_search_locations
    if folders is not None:
        folders = [paths.redirect(folder) for folder in folders]
    return spec_from_file_location(spec.name, origin, submodule_search_locations=folders) or spec


class _HookingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        module.__loader__ = self._loader
        if module.__spec__:
            module.__spec__.loader = self._loader
        with lines.paused():
            self._loader.exec_module(module)
        for hook in patching.hooks_for(name):
            hook(module)
