"""Spells a TensorFlow or Keras name the way that a file already does, and imports it only if it must."""

import ast
import re
from pathlib import Path

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import importing
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference.values import External, Values, is_none
from savemend.project import imports
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_at, bound_name
from savemend.syntax.tree import block_of, is_within, module_of, parent, per_file, statement_of

# Longest first. Objects from one of these don't mix with those from another.
_KERAS_PACKAGES = ("tensorflow.python.keras", "tensorflow.compat.v1.keras", "tensorflow.keras", "tf_keras", "keras")
_HOLD_KERAS = ["tensorflow", "tensorflow.compat.v1"]
_SHORT_ALIAS = 3
_USUAL_ALIASES = {"tensorflow": "tf", "numpy": "np"}


def spell(editor: Editor, name: str, at: ast.AST, like: set[External] | None = None) -> str:
    """Code for the canonical `name` that works at `at`. A Keras name comes from the same package as `like`."""
    parts = name.split(".")
    packages = {_keras_package(value.spelling) for value in like or ()} - {None} if parts[0] == "keras" else set()
    options = []
    for alias in _candidates(module_of(at).tree):
        if alias in _members_of_project(module_of(at).tree) and alias not in parts:
            continue
        held = _held(at, alias)
        for position in range(len(parts) + 1):
            rest = parts[position:]
            # `keras.Layer` is the same class as `keras.layers.Layer`, but only Keras 3 has it.
            prefixes = [".".join(parts[:position])] if position else _HOLD_KERAS
            is_prefix = all(value.name in prefixes for value in held)
            if held and is_prefix and all(_reaches(value, rest, name) for value in held):
                found = {_keras_package(".".join([value.spelling, *rest])) for value in held}
                if not packages or found & packages:
                    options.append((len(rest), alias, rest))
    if options:
        _, alias, rest = min(options)
        return ".".join([alias, *rest])
    if parts[0] == "keras":
        package = min(filter(None, packages), key=_KERAS_PACKAGES.index, default="tensorflow.keras")
        if not parts[1:]:
            holder = package.rpartition(".")[0]
            return importing.add(editor, at, f"from {holder} import keras" if holder else f"import {package}", "keras")
        return ".".join([importing.add(editor, at, f"from {package} import {parts[1]}", parts[1]), *parts[2:]])
    return ".".join(
        [importing.add(editor, at, f"import {parts[0]}", _USUAL_ALIASES.get(parts[0], parts[0])), *parts[1:]]
    )


def externals(node: ast.expr) -> set[External]:
    return {value for value in inference.values_of(node) if isinstance(value, External)}


def project_module(editor: Editor, at: ast.AST, wanted: Module) -> str:
    """Code for one of the project's modules, which the program has loaded. It is imported only by a proven path."""
    home = module_of(at)

    def is_wanted(location: Path | None) -> bool:
        return location is not None and imports.file_of(home.index, location) == wanted.path

    for alias in _candidates(home.tree):
        if [is_wanted(getattr(value, "location", None)) for value in inference.held_at(at, alias)] == [True]:
            return alias
    for statement in home.all(ast.ImportFrom):
        if statement.module and is_wanted(imports.locate(home, statement.module, statement.level)):
            package, _, name = statement.module.rpartition(".")
            origin = "." * statement.level + package
            return importing.add(
                editor, at, f"from {origin} import {name}" if origin else f"import {name}", name, statement
            )
    dotted = imports.module_name(wanted)
    package, _, name = dotted.rpartition(".")
    origins = [
        *(s.module or "" for s in home.all(ast.ImportFrom) if not s.level),
        *(a.name for a in home.all(ast.alias)),
    ]
    shares_root = not package or any(origin.partition(".")[0] == package.partition(".")[0] for origin in origins)
    if shares_root and wanted.path.suffix == ".py" and is_wanted(imports.locate(home, dotted)):
        return importing.add(editor, at, f"from {package} import {name}" if package else f"import {name}", name)
    raise NoFix("module-is-not-imported", f"{wanted.path.name} is not imported where it would be needed")


def _held(at: ast.AST, alias: str) -> list[External]:
    if _may_be_unbound(at, alias):
        return []
    values: Values = inference.held_at(at, alias)
    held = [value for value in values if isinstance(value, External)]
    return held if len(held) + sum(map(is_none, values)) == len(values) else []


def _may_be_unbound(at: ast.AST, alias: str) -> bool:
    """Whether only a handler, or one side of an `if`, binds the name, and `at` lies outside it. Or a magic drops it."""
    bindings = bindings_at(at, alias)
    if bindings and not any(importing.lasts_until(binding, at) for binding in bindings):
        return True

    def is_optional(binding: ast.AST) -> bool:
        statement = statement_of(binding)
        holder = parent(statement)
        if not isinstance(holder, ast.ExceptHandler | ast.If):
            return False
        block = block_of(statement)
        fork = parent(holder) if isinstance(holder, ast.ExceptHandler) else holder
        elsewhere = [
            other for other in bindings if statement_of(other) not in block and is_within(other, fork or holder)
        ]
        return not elsewhere and not any(is_within(at, each) for each in block)

    return bool(bindings) and all(map(is_optional, bindings))


def _reaches(value: External, rest: list[str], name: str) -> bool:
    return (frameworks.canonical(".".join(rest), value.name) if rest else value.name) == name


def _keras_package(spelling: str) -> str | None:
    spelling = spelling.replace(".compat.v2", "")
    return next((package for package in _KERAS_PACKAGES if f"{spelling}.".startswith(f"{package}.")), None)


@per_file
def _candidates(tree: ast.Module) -> list[str]:
    """Names that an import or a top-level alias binds, and those that a star import usually brings."""
    module = module_of(tree)
    aliased = [s for s in tree.body if isinstance(s, ast.Assign) and isinstance(s.value, ast.Attribute)]
    assigned = {target.id for statement in aliased for target in statement.targets if isinstance(target, ast.Name)}
    used = {name for name in ("tf", "keras", "K", "layers") if module.names(name)}
    return sorted({bound_name(alias) for alias in module.all(ast.alias)} - {"*"} | assigned | used)


@per_file
def _members_of_project(tree: ast.Module) -> set[str]:
    """Imported names that don't look like a package of TensorFlow's. To be sure would mean parsing their modules."""
    origins = (s for s in module_of(tree).all(ast.ImportFrom) if not re.search("keras|tensorflow", s.module or ""))
    imported = {bound_name(alias) for statement in origins for alias in statement.names}
    return {name for name in imported if len(name) > _SHORT_ALIAS and not re.search("keras|tensorflow|^tf", name)}
