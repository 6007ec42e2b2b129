"""Changes that last only as long as one save."""

import ast
from collections.abc import Mapping

from savemend.analysis.tree import last_name, runs_whenever, statement_of
from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.errors import NoFix


def statement_saving(call: ast.Call) -> ast.stmt:
    statement = statement_of(call)
    is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return)
    if not (is_simple and runs_whenever(call, statement)):
        raise NoFix("the save is not a statement of its own")
    return statement


def swap_during(editor: Editor, statement: ast.stmt, stand_ins: Mapping[str, str]) -> None:
    """Assign each stand-in to its target for the length of `statement`, and put the old value back whatever happens."""
    keeping, swapping, restoring, chosen = [], [], [], set[str]()
    for target, stand_in in stand_ins.items():
        words = target.replace(".", "_").split("_")
        wishes = [str(last_name(ast.parse(target, mode="eval").body)).lstrip("_"), "_".join(["kept", *words[-3:]])]
        kept = naming.first_free(wishes, lambda name: name in chosen or naming.local(statement, name) != name)
        chosen.add(kept)
        keeping.append(f"{kept} = {target}")
        swapping.append(f"{target} = {stand_in}")
        restoring.append(f"{target} = {kept}")
    editor.insert_before(statement, "\n".join([*keeping, *swapping]))
    editor.wrap(statement, "try:")
    editor.insert_after(statement, fragments.block("finally:", restoring, statement))
