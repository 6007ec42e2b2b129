"""Turns positional arguments into keyword arguments, where they stand."""

import ast
from collections.abc import Mapping

from savemend.editing import fragments
from savemend.editing.argument_lists import has_own_parentheses
from savemend.editing.editor import Editor
from savemend.errors import NoFix


def name_arguments(editor: Editor, names: Mapping[ast.expr, str]) -> None:
    for node, name in names.items():
        if isinstance(node, ast.Starred | ast.GeneratorExp | ast.NamedExpr) or has_own_parentheses(node):
            raise NoFix(
                "argument-cannot-take-keyword", f"`{fragments.fragment(node)}` can't be given a keyword where it stands"
            )
        editor.surround(node, f"{name}=", "")
