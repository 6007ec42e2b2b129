"""Writes a small activation function that Keras 3 has no name for into the file that needs it."""

import ast

from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.project import imports
from savemend.syntax.tree import module_of, statement_in


def define(editor: Editor, at: ast.AST, wish: str, result: str, register: str) -> str:
    """The name of a registered function of `x` that returns `result`. `register` spells the decorator."""
    module = module_of(at)
    top = statement_in(module.tree, at)
    for earlier in module.tree.body[: module.tree.body.index(top)]:
        is_ours = isinstance(earlier, ast.FunctionDef) and ast.unparse(earlier.body[0]) == f"return {result}"
        if isinstance(earlier, ast.FunctionDef) and is_ours and earlier.name.startswith(wish):
            return earlier.name
    name = naming.lasting(at, wish, meaning=result)
    # The first fix in a file writes it, and the others find it there in the next round.
    editor.claims.add((f"{module.path}:{name}", str(top.lineno)))
    package = style_of(at).string(imports.module_name(module))
    definition = fragments.block(f"def {name}(x):", [f"return {result}"], at)
    before = module.source.text[: module.source.line_starts[top.lineno - 1]]
    gap = "" if isinstance(top, ast.FunctionDef | ast.ClassDef) or before.endswith("\n\n\n") else "\n"
    editor.insert_before(top, f"{gap}@{register}(package={package})\n{definition}\n\n", 0)
    return name
