"""Inert modules in place of libraries that a release imports and its models never use."""

import contextlib
import importlib.machinery
import sys
from unittest.mock import MagicMock


class _Finder:
    def __init__(self, packages):
        self.packages = packages

    def covers(self, module):
        return module.partition(".")[0] in self.packages

    def find_spec(self, name, path=None, target=None):
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if self.covers(name) else None

    def create_module(self, spec):
        return MagicMock(name=spec.name)

    def exec_module(self, module):
        pass


@contextlib.contextmanager
def standing_in(packages):
    """Only while the release is imported: Keras looks for some of these later, and must not find a stand-in."""
    finder = _Finder(packages)

    def take_out():
        return {name: sys.modules.pop(name) for name in list(sys.modules) if finder.covers(name)}

    real = take_out()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        take_out()
        sys.modules.update(real)
