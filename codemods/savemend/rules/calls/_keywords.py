"""Turns positional arguments into keyword arguments, where they stand."""

import ast
import re
from collections.abc import Mapping

from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.syntax.tree import module_of, span


def name_arguments(editor: Editor, names: Mapping[ast.expr, str]) -> None:
    for node, name in names.items():
        if isinstance(node, ast.Starred | ast.GeneratorExp | ast.NamedExpr) or _is_in_parentheses(node):
            raise NoFix(
                "argument-cannot-take-keyword", f"`{fragments.fragment(node)}` can't be given a keyword where it stands"
            )
        editor.surround(node, f"{name}=", "")


def _is_in_parentheses(node: ast.expr) -> bool:
    before = module_of(node).source.text[max(0, span(node)[0] - 200) : span(node)[0]]
    return re.search(r"[,(]\s*\(\s*\Z", before) is not None
