"""Gives a variable that a `Lambda` used to the layer that takes the `Lambda`'s place."""

import ast

from savemend import inference
from savemend.editing import naming
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import kinds
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax.scopes import bindings_of, function_of, owner_of, reads_of
from savemend.syntax.tree import (
    Loop,
    ancestors,
    inside,
    is_within,
    literal,
    module_of,
    parent,
    runs_whenever,
    statement_of,
)


def statement_making(read: ast.expr) -> ast.Assign:
    """The statement `name = tf.Variable(...)`, if it can move into a class."""
    bindings = bindings_of(read) if isinstance(read, ast.Name) else []
    statement = parent(bindings[0]) if len(bindings) == 1 else None
    if not isinstance(statement, ast.Assign) or inference.callee(statement.value) not in kinds.VARIABLES:
        raise NoFix(
            "variable-is-not-made-plainly", f"the variable `{ast.unparse(read)}` is not made by a plain statement"
        )
    tree = module_of(read).tree
    if any(
        owner_of(binding) is not tree for name in inside(statement.value, ast.Name) for binding in bindings_of(name)
    ):
        raise NoFix("variable-is-made-from-locals", f"the variable `{ast.unparse(read)}` is made from local values")
    return statement


def hand_over(
    editor: Editor, layer: LambdaLayer, variables: dict[str, ast.Assign], cls: str, made: str, has_arguments: bool
) -> str:
    """Returns the code for the layer. If other code uses the variables, the layer is made where they were."""
    function = layer.definition.node if layer.definition else layer.call
    is_once = all(
        function_of(statement) is function_of(layer.call)
        and runs_whenever(layer.call, statement_of(layer.call))
        and all(is_within(statement, loop) for loop in ancestors(layer.call) if isinstance(loop, Loop))
        for statement in variables.values()
    )
    if not is_once:
        raise NoFix("lambdas-may-share-the-variable", "several layers may share the variable")
    others = {
        name: [read for read in reads_of(statement.targets[0]) if not is_within(read, function)]
        for name, statement in variables.items()
    }
    if any(isinstance(above, ast.Lambda) for reads in others.values() for read in reads for above in ancestors(read)):
        raise NoFix("variable-is-used-by-another-lambda", "another function uses the variable too")
    if not any(others.values()):
        for statement in variables.values():
            editor.remove(statement)
        return made
    if has_arguments or any(
        literal(keyword.value) is ... for keyword in layer.call.keywords if keyword.arg != "function"
    ):
        raise NoFix(
            "variable-is-needed-before-the-layer",
            "other code uses the variable, and the layer can't be made that early",
        )
    local = naming.lasting(layer.call, naming.snake_case(cls), f"{naming.snake_case(cls)}_layer")
    editor.insert_before(min(variables.values(), key=lambda statement: statement.lineno), f"{local} = {made}")
    for name, statement in variables.items():
        editor.replace(statement.value, f"{local}.{name}")
    return local
