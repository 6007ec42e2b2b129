"""Finds the imports and the attribute chains of a file that name what Keras 3 has moved or removed."""

import ast
import builtins
from typing import NamedTuple

from savemend import inference
from savemend.catalog import addons, old_paths, successors
from savemend.catalog.old_paths import BARE, PRIVATE_COPY, PUBLIC, Fate, Verdict, is_below
from savemend.catalog.public_names import KEPT, ONLY_IN_TENSORFLOW
from savemend.catalog.successors import Successor
from savemend.facts import version_guards
from savemend.inference.values import External
from savemend.project import imports, vintage
from savemend.rules.api import _patches
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, bound_name, reads_of, scope_of
from savemend.syntax.summary import Summary
from savemend.syntax.tree import call_of, is_stored, module_of, parent, per_project, place, statement_of

_ROOTS = ("keras", "tensorflow", addons.PACKAGE)
MOVED_WORDS = frozenset(name.rpartition(".")[2] for name in (*successors.OLD_MODULES, "saving"))
REMOVED_WORDS = frozenset(
    name.rpartition(".")[2]
    for name in (*successors.REMOVED, *successors.IN_TENSORFLOW, *successors.IN_BARE_KERAS, "legacy")
)
TENSORFLOW_WORDS = frozenset[str]().union(*ONLY_IN_TENSORFLOW.values())
_WORDS = MOVED_WORDS | REMOVED_WORDS | TENSORFLOW_WORDS | {"python"}


class Use(NamedTuple):
    node: ast.expr
    path: str  # of `node`, as it is spelled
    verdict: Verdict


class Import(NamedTuple):
    """An import that must change, and all that the file does with it."""

    node: ast.alias
    path: str
    verdict: Verdict
    uses: list[Use]


Stale = Use | Import


@per_project
def in_file(tree: ast.Module) -> list[Stale]:
    module = module_of(tree)
    aliases = [alias for alias in module.all(ast.alias) if _is_of_keras(alias)]
    found: list[Stale] = [stale for alias in aliases for stale in _through_import(alias)]
    settled = {root_of(use.node) for stale in found for use in getattr(stale, "uses", [stale])}
    for root in _suspects(module) - settled:
        paths = [value.spelling for value in inference.values_of(root) if isinstance(value, External)]
        # What the name itself stands for is put right where it is bound.
        uses = [None if old_paths.verdict(path, path) else _use(root, path, _imported(root)) for path in paths]
        if uses and all(uses) and (use := min(filter(None, uses), key=lambda use: use.path)) and _is_live(use):
            found += [use] if use.verdict.fate is not Fate.ADDON else []
    return sorted(found, key=lambda stale: place(stale.node))


def path_of(alias: ast.alias) -> str:
    statement = parent(alias)
    if isinstance(statement, ast.ImportFrom):
        return "." * statement.level + f"{statement.module or ''}.{alias.name}".removesuffix(".*")
    return alias.name


def binds_root(alias: ast.alias) -> bool:
    """Whether this is an `import a.b`, which binds `a`."""
    return isinstance(parent(alias), ast.Import) and "." in alias.name and not alias.asname


def verdict_on(alias: ast.alias) -> Verdict | None:
    found = old_paths.verdict(path_of(alias), _statement_path(alias)) if _is_of_keras(alias) else None
    if not (found and found.successor.name):
        return found
    # In `from keras.layers.merging.dot import backend`, `dot` is a module, and not the function of that name.
    is_mistaken = found.trailing or (alias.name == "*" and not old_paths.is_public_module(found.successor.name))
    return found._replace(successor=old_paths.PRIVATE) if is_mistaken else found


def is_exported(alias: ast.alias) -> bool:
    """Whether other code may take the name that `alias` binds from this file."""
    module, name = module_of(alias), bound_name(alias)
    if not isinstance(scope_of(alias), ast.Module):
        return isinstance(scope_of(alias), ast.ClassDef)
    if module.path.stem == "__init__" or any(constant.value == name for constant in module.all(ast.Constant)):
        return True
    if alias.asname == alias.name or _is_meant_to_be_unused(alias) or _only_imports(module):
        return True
    others = (module.index.summary(path) for path in module.index.mentioning(name) if path != module.path)
    return any(_takes(summary, module.path.stem, name) for summary in others)


def _takes(importer: Summary, stem: str, name: str) -> bool:
    """Whether a file imports this name from a module called `stem`, or reads it there."""
    ends = [each.words[-2:] for each in importer.imports]
    has_module = any(end[-1] == stem for end in ends) or stem in importer.attributes
    return [stem, name] in ends or [stem, "*"] in ends or (has_module and name in importer.attributes)


def _is_meant_to_be_unused(alias: ast.alias) -> bool:
    """As a comment for a linter says. An import has no string that could hold a `#`."""
    lines = map(module_of(alias).source.line, {statement_of(alias).lineno, alias.lineno})
    return any(code in line.partition("#")[2] for line in lines for code in ("F401", "unused-import"))


def _only_imports(module: Module) -> bool:
    statements = module.tree.body[ast.get_docstring(module.tree) is not None :]
    is_in_package = module.index.exists(module.path.with_name("__init__.py"))
    return is_in_package and all(isinstance(each, ast.Import | ast.ImportFrom) for each in statements)


def _through_import(alias: ast.alias) -> list[Stale]:
    path, verdict = path_of(alias), verdict_on(alias)
    is_private = is_below(path, PRIVATE_COPY)
    is_bare_module = is_below(path, BARE) and path.removeprefix("keras.") in ONLY_IN_TENSORFLOW
    if not (verdict or is_private or is_bare_module or alias.name == "*"):
        return []
    if verdict and version_guards.is_provided_for(alias, lambda other: verdict_on(other) is not None, not is_private):
        return []
    if binds_root(alias):
        return [Import(alias, path, verdict, [])] if verdict else []
    if alias.name == "*":
        found = [
            use for name in _starred_names(alias) if (use := _use(name, f"{path}.{name.id}", _statement_path(alias)))
        ]
    else:
        found = [use for name in reads_of(alias) if (use := _use(name, path, _statement_path(alias)))]
    if not verdict:
        live = [
            use for use in found if _is_live(use) and (alias.name == "*" or len(bindings_of(root_of(use.node))) == 1)
        ]
        lacking = [use for use in live if is_below(use.verdict.successor.name, PUBLIC) and is_bare_module]
        if lacking and all(use.verdict.fate is Fate.MOVED for use in lacking):
            whole = Verdict(Fate.MOVED, Successor(f"tensorflow.{path}"))
            return [Import(alias, path, whole, lacking), *(use for use in live if use not in lacking)]
        return list(live)
    if verdict.key in successors.STUBS and not any(map(_is_live, found)):
        return []
    if verdict.is_module and any(use.path == path and call_of(use.node) for use in found):
        return [Import(alias, path, old_paths.as_called(path), found)]
    is_module = any(isinstance(use.node, ast.Attribute) for use in found) and alias.name != "*"
    stuck = [use for use in found if not use.verdict.successor.name]
    # A removed name of a public module is reported once that module is the one that is imported.
    is_same_module = verdict.successor.name.endswith(f".{path.rpartition('.')[2]}")
    goes_along = is_same_module and not is_private and all(use.verdict.key for use in stuck)
    if is_module and stuck and not goes_along:
        return list(found)
    return [Import(alias, path, verdict, found)]


def _use(name: ast.Name, path: str, imported: str) -> Use | None:
    chain: list[ast.expr] = [name]
    parts = [path]
    while isinstance(above := parent(chain[-1]), ast.Attribute):
        chain.append(above)
        parts.append(above.attr)
    verdict = old_paths.verdict(".".join(parts), imported)
    if verdict is None:
        return None
    length = max(len(chain) - verdict.trailing, 1)
    node, path = chain[length - 1], ".".join(parts[:length])
    return Use(node, path, old_paths.as_called(path) if verdict.is_module and call_of(node) else verdict)


def _is_live(use: Use) -> bool:
    """Whether `use` is reached on Keras 3, and goes wrong there."""
    if isinstance(use.node, ast.Name | ast.Attribute) and is_stored(use.node):
        return False
    # The constant is still there, and only a loss rejects it.
    if use.verdict.key == "losses.Reduction.AUTO" and not isinstance(parent(use.node), ast.keyword | ast.arguments):
        return False
    if use.verdict.key in successors.STUBS and _only_names_a_type(use.node):
        return False
    fails = not is_below(use.path, PRIVATE_COPY)
    return not (version_guards.is_provided_for(use.node, fails=fails) or _patches.restores_name(use.node))


def _only_names_a_type(node: ast.expr) -> bool:
    above = parent(node)
    while isinstance(above, ast.Tuple | ast.BinOp):
        node, above = above, parent(above)
    if isinstance(above, ast.Subscript):
        return above.slice is node
    if isinstance(above, ast.Call) and not call_of(node):
        return inference.callee(above) in ("builtins.isinstance", "builtins.issubclass")
    return node in (getattr(above, "annotation", None), getattr(above, "returns", None))


def _suspects(module: Module) -> set[ast.Name]:
    """The names at the start of the chains that have a telling word in them."""
    aliases = module.all(ast.alias)
    bound = {bound_name(alias) for alias in aliases}
    renaming = (s for s in module.all(ast.Assign) if isinstance(s.value, ast.Attribute))
    for statement in renaming:
        if getattr(_start(statement.value), "id", None) in bound:
            bound |= {target.id for target in statement.targets if isinstance(target, ast.Name)}
    starts = (_start(attribute) for attribute in module.all(ast.Attribute) if attribute.attr in _WORDS)
    names = (start for start in starts if isinstance(start, ast.Name))
    return {name for name in names if name.id in bound or ("*" in bound and not bindings_of(name))}


def _starred_names(alias: ast.alias) -> list[ast.Name]:
    """The names that a file takes from a star import of one of Keras's modules."""
    path, module = path_of(alias), module_of(alias)
    verdict = verdict_on(alias)
    public = (verdict.successor.name if verdict else old_paths.normal(path)).partition("keras.")[2]
    removed = (key.rpartition(".") for key in (*successors.REMOVED, *successors.IN_TENSORFLOW))
    known = KEPT.get(public, frozenset()) | {name for home, _, name in removed if home == public}
    # Code that was written for Keras 3 means Python's own `max` and `sum`.
    if is_below(path, BARE) and not verdict and not vintage.is_for_keras_2(module.index):
        known -= vars(builtins).keys()
    names = (name for name in module.all(ast.Name) if name.id in known and not bindings_of(name))
    # Another star import may be where a name comes from.
    return [name for name in names if _has_only_keras_stars(module) or _is_from(name, path)]


def _is_from(name: ast.Name, path: str) -> bool:
    return [getattr(value, "spelling", "") for value in inference.values_of(name)] == [f"{path}.{name.id}"]


def _has_only_keras_stars(module: Module) -> bool:
    return all(_is_of_keras(alias) for alias in module.all(ast.alias) if alias.name == "*")


def _imported(root: ast.Name) -> str:
    """`tensorflow.keras.saving` is an attribute only after it has been imported."""
    paths = (path_of(alias) for alias in module_of(root).all(ast.alias))
    return next((each for each in paths if is_below(each, f"{PUBLIC}.saving")), "")


def _statement_path(alias: ast.alias) -> str:
    return path_of(alias) + ("." if alias.name == "*" or isinstance(parent(alias), ast.Import) else "")


def _is_of_keras(alias: ast.alias) -> bool:
    root = path_of(alias).partition(".")[0]
    return root in _ROOTS and not (root == addons.PACKAGE and imports.locate(module_of(alias), root))


def _start(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def root_of(node: ast.expr) -> ast.Name:
    start = _start(node)
    assert isinstance(start, ast.Name)
    return start
