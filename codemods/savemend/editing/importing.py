"""Adds an import, under a free name and at a place where it changes nothing else."""

import ast
import sys

from savemend.editing import naming, statements
from savemend.editing.editor import FIRST, LAST, Editor
from savemend.project import environment
from savemend.syntax.scopes import bindings_in, scopes_around
from savemend.syntax.tree import Def, code, module_of, parent, place, span, statement_in


def add(editor: Editor, at: ast.AST, statement: str, wish: str, after: ast.stmt | None = None) -> str:
    is_same = _is_imported_elsewhere(at, wish, statement)
    alias = wish if is_same else naming.lasting(at, wish, f"{wish}_module", meaning=statement)
    line = statement if statement.endswith(f" {alias}") else f"{statement} as {alias}"
    # A fix that moves an import to this name waits, and then finds it there.
    editor.claims.add((f"{module_of(at).path}:{alias}", statement))
    tree = module_of(at).tree
    top = statement_in(tree, at)
    # After the imports that are there: code above them may have to set up the environment first.
    local = [s for scope in scopes_around(at) if isinstance(scope, Def) for s in scope.body if _imports(s)]
    earlier = [s for s in tree.body if place(s) < place(top) and _imports(s) and lasts_until(s, at)]
    anchors = [s for s in earlier if _imports_framework(s)] or [s for s in local if place(s) < place(at)]
    if not anchors:
        # The first import of Keras must wait for whatever chooses its version, its backend or its devices.
        setup = environment.setup_before(top) if environment.FRAMEWORK.search(statement) else []
        anchors = sorted([*earlier, *setup], key=place)
    if _is_standard(statement) and earlier and not after:
        _import_standard(editor, line, earlier)
    elif not after and (successor := _sorted_next(line, earlier)):
        editor.insert_before(successor, line, FIRST)
    elif after or anchors:
        editor.insert_after(after or anchors[-1], line, FIRST)
    else:
        first = tree.body[ast.get_docstring(tree) is not None]
        first = first if lasts_until(first, at) else top
        editor.insert_before(first, line, -LAST)  # above any new definition, too
        editor.insert_before(first, "\n" * isinstance(first, Def | ast.ClassDef), 1 - LAST)
    return alias


def lasts_until(binding: ast.AST, at: ast.AST) -> bool:
    return module_of(at).source.keeps_names(span(binding)[0], span(at)[0])


def _is_imported_elsewhere(at: ast.AST, name: str, statement: str) -> bool:
    """Whether the file's global `name` only ever means what `statement` imports, as when a later cell repeats it."""
    *functions, tree = scopes_around(at)
    bindings = bindings_in(tree, name)
    is_shadowed = any(bindings_in(scope, name) for scope in functions)
    return bool(bindings) and not is_shadowed and all(_alone(binding) == statement for binding in bindings)


def _alone(binding: ast.AST) -> str | None:
    """The statement that would import only this, without its `as`."""
    match binding, parent(binding):
        case ast.alias(name=name), ast.ImportFrom(module=module, level=level):
            return f"from {'.' * level}{module or ''} import {name}"
        case ast.alias(name=name), _:
            return f"import {name}"
    return None


def _sorted_next(line: str, earlier: list[ast.stmt]) -> ast.stmt | None:
    """The import of TensorFlow above which isort would put this line, unless a comment may head the file there."""
    for statement in earlier if line.startswith(("import numpy", "import tensorflow ")) else ():
        if code(statement).startswith(("from tensorflow ", "from tensorflow.", "import tensorflow")):
            is_later = isinstance(statement, ast.ImportFrom) or code(statement) > line
            has_comment = statements.first_offset(statement, with_comments=True) != statements.first_offset(statement)
            return statement if is_later and not has_comment else None
    return None


def _import_standard(editor: Editor, line: str, earlier: list[ast.stmt]) -> None:
    """In its place among the standard library's imports, but never above a comment that may head the file."""
    standard = [s for s in earlier if isinstance(s, ast.Import | ast.ImportFrom) and _is_standard(ast.unparse(s))]
    before = [s for s in standard if "__future__" in ast.unparse(s) or (isinstance(s, ast.Import) and code(s) < line)]
    first = (standard or earlier)[0]
    if before or statements.first_offset(first, with_comments=True) != statements.first_offset(first):
        editor.insert_after(before[-1] if before else first, line, FIRST)
    else:
        editor.insert_before(first, line if standard else f"{line}\n", FIRST)


def _imports(statement: ast.AST) -> bool:
    parts = statement.body if isinstance(statement, ast.Try | ast.If | ast.With) else [statement]
    return any(isinstance(part, ast.Import | ast.ImportFrom) for part in parts)


def _is_standard(statement: str) -> bool:
    return statement.split()[1].partition(".")[0].rstrip(",") in sys.stdlib_module_names


def _imports_framework(statement: ast.stmt) -> bool:
    return bool(environment.FRAMEWORK.search(ast.unparse(statement)))
