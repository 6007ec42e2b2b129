"""What goes wrong when `from old import *` becomes `from new import *`."""

import ast
from collections.abc import Iterator
from pathlib import Path

from savemend import inference
from savemend.catalog import frameworks, old_paths
from savemend.catalog.public_names import ADDED, KEPT
from savemend.inference.values import External, Values
from savemend.project import imports
from savemend.rules.api import _stale_names
from savemend.rules.api._stale_names import Import
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_in, bindings_of
from savemend.syntax.tree import is_stored, module_of, parent, place


def hidden_name(stale: Import) -> str:
    """A name that would get another meaning, since the public module has more names than the old one had."""
    new, module = stale.verdict.successor.name, module_of(stale.node)
    home = new.partition("keras.")[2]
    had_all = stale.path.endswith(f"keras.{home}")
    brought = ADDED.get(home, frozenset()) | (frozenset() if had_all else KEPT.get(home, frozenset()))
    stars = [stale.node, *_stars_taking(module)]
    return next((name for star in stars for name in sorted(brought) if _would_hide(star, name, home)), "")


def leaked_name(stale: Import) -> str:
    """A name that nothing else accounts for. The old modules also passed on what they had imported."""
    module = module_of(stale.node)
    if not all("keras" in _stale_names.path_of(alias) for alias in _stars(module)):
        return ""
    leaks = {"K", "activations", "constraints", "initializers", "regularizers", "np", "tf"}
    if stale.verdict.successor.name.endswith("keras"):
        leaks &= {"K", "np", "tf"}
    return min((name for name in leaks if any(not bindings_of(read) for read in module.names(name))), default="")


def possible_takers(module: Module) -> list[Path]:
    """The files that import `*` from a module of this one's name, other than Keras's."""
    stem = module.path.parent.name if module.path.stem == "__init__" else module.path.stem
    found = (
        (path, each.words) for path in module.index.mentioning(stem) for each in module.index.summary(path).imports
    )
    return sorted({path for path, words in found if words[-2:] == [stem, "*"] and words[-3:-2] != ["keras"]})


def _would_hide(star: ast.alias, name: str, home: str) -> bool:
    module, meant = module_of(star), frameworks.canonical(f"keras.{home}.{name}")
    for binding in bindings_in(module.tree, name):
        if place(binding) < place(star) and not _is_only(meant, inference.held_by([binding], None)):
            return True
    if not any(not is_stored(read) and not bindings_of(read) for read in module.names(name)):
        return False
    return any(_may_bring_another(each, name, home) for each in _stars(module) if place(each) < place(star))


def _may_bring_another(star: ast.alias, name: str, home: str) -> bool:
    meant, path = frameworks.canonical(f"keras.{home}.{name}"), _stale_names.path_of(star)
    if location := _location(star):
        held = inference.module_member(module_of(star).index, location, name)
        return bool(held) and not _is_only(meant, held)
    if frameworks.canonical(path).partition(".")[0] == "keras":
        verdict = _stale_names.verdict_on(star)
        other = frameworks.canonical((verdict and verdict.successor.name) or path)
        return frameworks.star_exports(other, name) and frameworks.member(other, name) != meant
    # Another library may have a `dot` or a `Pipeline`, but hardly a `Conv2D`.
    return name.islower() or name in ADDED.get(home, ())


def _is_only(meant: str, values: Values) -> bool:
    found = {_current_name(value) if isinstance(value, External) else "" for value in values}
    return found == {meant}


def _current_name(value: External) -> str:
    verdict = old_paths.verdict(value.spelling)
    return frameworks.canonical(verdict.successor.name) if verdict else value.name


def _stars(module: Module) -> list[ast.alias]:
    return [alias for alias in module.all(ast.alias) if alias.name == "*"]


def _stars_taking(module: Module) -> Iterator[ast.alias]:
    """The star imports of `module` in other files, which pass the new names on."""
    index = module.index
    for taker in index.modules(possible_takers(module)):
        for star in _stars(taker):
            if (location := _location(star)) and imports.file_of(index, location) == module.path:
                yield star


def _location(star: ast.alias) -> Path | None:
    statement = parent(star)
    assert isinstance(statement, ast.ImportFrom)
    return imports.locate(module_of(star), statement.module or "", statement.level)
