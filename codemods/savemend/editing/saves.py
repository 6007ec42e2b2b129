"""Where code can go beside a save."""

import ast

from savemend.errors import NoFix
from savemend.syntax.tree import runs_whenever, statement_of


def statement_saving(call: ast.Call) -> ast.stmt:
    statement = statement_of(call)
    is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return)
    if not (is_simple and runs_whenever(call, statement)):
        raise NoFix("save-is-not-a-statement", "the save is not a statement of its own")
    return statement
