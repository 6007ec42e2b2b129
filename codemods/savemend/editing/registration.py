"""Registers a class or a function with Keras, under a name that is unique in the project."""

import ast

from savemend.editing import fragments, members, naming, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import registry
from savemend.facts.saving import files
from savemend.inference import classes
from savemend.inference.values import External
from savemend.project.imports import module_name
from savemend.syntax.scopes import bindings_in, bindings_of, free_names, owner_of, scope_of, scopes_around
from savemend.syntax.tree import Def, Function, ancestors, is_within, module_of, place, where

_DEFAULT_PACKAGE = "Custom"  # Keras's own, for standard input with no file name


def _decorator(editor: Editor, at: ast.stmt, like: set[External] | None, within: str = "") -> str:
    module = module_name(module_of(at))
    package = style_of(at).string((_DEFAULT_PACKAGE if module == "-" else module) + within)
    return f"@{spelling.spell(editor, registry.REGISTER, at, like)}(package={package})"


def register(editor: Editor, definition: Def | ast.ClassDef, like: set[External] | None = None) -> None:
    if other := files.stand_in(module_of(definition).index, definition, definition.name):
        raise NoFix(
            "loaded-as-another-object",
            f"{where(other)} loads it as another object, which a registered name would bypass",
        )
    if isinstance(definition, ast.ClassDef):
        like = classes.external_bases(definition)
    outer = [str(scope.name) for scope in scopes_around(definition) if isinstance(scope, Def | ast.ClassDef)]
    within = "".join(f".{name}" for name in reversed(outer))
    editor.decorate(definition, _decorator(editor, definition, like, within + _version(definition)))


def _version(definition: Def | ast.ClassDef) -> str:
    """Tells a redefinition, as in a later cell, from what it replaces: models of both may be saved."""
    namesakes = bindings_in(scope_of(definition), definition.name)
    earlier = [each for each in namesakes if isinstance(each, Def | ast.ClassDef) and place(each) < place(definition)]
    # Of definitions in different branches only one runs, and a file must load whichever that is.
    replaced = [each for each in earlier if not _are_alternatives(each, definition)]
    return f".v{len(replaced) + 1}" if replaced else ""


def _are_alternatives(first: ast.stmt, second: ast.stmt) -> bool:
    fork = next(above for above in ancestors(first) if is_within(second, above))
    if isinstance(fork, ast.If):
        return any(is_within(first, s) for s in fork.body) and any(is_within(second, s) for s in fork.orelse)
    return isinstance(fork, ast.Try | ast.Match)


def define(editor: Editor, user: ast.AST, name: str, text: str, like: set[External] | None) -> None:
    """Add a registered definition at the top level, above `user`."""
    members.add_definition(editor, user, name, lambda top: _decorated(text, _decorator(editor, top, like)))


def hoist(editor: Editor, function: Function, wish: str, like: set[External] | None) -> str:
    """Move a local function, or a lambda, to the top level and register it. Returns its name."""
    tree = module_of(function).tree
    if captured := local_captures(function):
        raise NoFix("function-uses-outer-local", f"it uses `{captured[0].id}` from the function around it")
    if isinstance(function, ast.Lambda):
        name = naming.lasting(function, wish, meaning=ast.dump(function))
        header = f"def {name}({ast.unparse(function.args)}):"
        text = fragments.block(header, [f"return {fragments.fragment(function.body)}"], function)
        editor.replace(function, name, moves_comments=True)
    else:
        name = function.name
        namesakes = [other for other in module_of(function).all(type(function)) if other.name == name]
        if len(namesakes) > 1 or bindings_in(tree, name) or len(bindings_in(scope_of(function), name)) > 1:
            raise NoFix("function-name-is-taken", f"the name `{name}` is not free at the top level")
        text = editor.cut_block(function)
    define(editor, function, name, text, like)
    return name


def local_captures(function: Function) -> list[ast.Name]:
    """The names that a function takes from the functions, or the loop, around it."""
    tree = module_of(function).tree
    defaults = [
        d for d in (*function.args.defaults, *function.args.kw_defaults, *getattr(function, "decorator_list", ())) if d
    ]
    names = [*free_names(function), *(n for default in defaults for n in ast.walk(default) if isinstance(n, ast.Name))]
    return [n for n in names if any(owner_of(b) is not tree and not is_within(b, function) for b in bindings_of(n))]


def _decorated(text: str, line: str) -> str:
    lines = text.split("\n")
    first = next(row for row, each in enumerate(lines) if not each.startswith("#"))
    return "\n".join([*lines[:first], line, *lines[first:]])
