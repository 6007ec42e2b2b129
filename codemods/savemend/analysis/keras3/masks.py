"""A layer with several inputs and no mask gets None from Keras 2, and a list of Nones from Keras 3."""

import ast

from savemend.analysis import signatures, uses
from savemend.analysis.scopes import reads_of
from savemend.analysis.tree import Def, code, inside, literal, parent
from savemend.analysis.uses import Role


def trusts_its_items(method: Def, mask: ast.arg) -> bool:
    """Whether `method` tests only the whole mask for None, and then computes with an item of it."""
    reads = reads_of(mask)
    looks_inside = any(_is_tested(name) for loop in inside(method, ast.GeneratorExp) for name in inside(loop, ast.Name))
    if looks_inside or not any(map(_is_tested, reads)) or not _takes_several(method):
        return False
    ends = [use.node for use in uses.follow_binding(mask, nesting=(None,)) if use.role is Role.USED and not use.nesting]
    tested = {code(node) for node in inside(method, ast.Subscript) if _is_tested(node)}
    own = [end for end in ends if end in inside(method, type(end))]
    return bool(own) and not tested and not any(map(_is_tested, ends))


def _is_tested(node: ast.expr) -> bool:
    above = parent(node)
    return isinstance(above, ast.Compare) and above.left is node and literal(above.comparators[0]) is None


def _takes_several(method: Def) -> bool:
    for read in reads_of(signatures.positional(method)[1]):
        above = parent(read)
        if isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple | ast.List):
            return True
        if isinstance(above, ast.Subscript) and type(literal(above.slice)) is int:
            return True
    return False
