"""Replaces Keras 2's global learning phase by the `training` parameter, where the code has one already."""

import ast

from savemend import inference
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference.values import Closure, Kind
from savemend.rules.api._stale_names import Use
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, function_of
from savemend.syntax.tree import call_of, parent

KEYS = frozenset({"backend.in_train_phase", "backend.learning_phase"})
_CAVEAT = "Keras 3 passes `training` down by itself, as a Python value."


def rewrite(use: Use, editor: Editor) -> str:
    call = call_of(use.node)
    if call is None:
        raise NoFix("learning-phase-not-called", "Keras 3 has no global learning phase")
    editor.safety = "unsafe"
    if use.verdict.key == "backend.learning_phase":
        if not _is_default_for_parameter(call):
            raise NoFix("learning-phase-not-a-default", "Keras 3 has no global learning phase")
        editor.replace(call, "False")
        return f"Takes None to mean inference. {_CAVEAT}"
    given = signatures.bind(call, ("x", "alt", "training")) or {}
    if given.keys() != {"x", "alt", "training"} or not _is_parameter(given["training"]):
        raise NoFix(
            "phase-without-training-parameter",
            "it is not given a `training` parameter, and Keras 3 has no global learning phase",
        )
    choice = f"{_result(given['x'])} if {fragments.fragment(given['training'])} else {_result(given['alt'])}"
    editor.replace(call, choice if isinstance(parent(call), ast.Assign | ast.Return) else f"({choice})")
    return f"Tests the parameter itself. {_CAVEAT}"


def _is_default_for_parameter(call: ast.Call) -> bool:
    """As in `if training is None: training = K.learning_phase()`."""
    statement = parent(call)
    holder = statement and parent(statement)
    if not (isinstance(statement, ast.Assign) and isinstance(holder, ast.If) and statement in holder.body):
        return False
    target = statement.targets[0]
    return _is_parameter(target) and ast.unparse(holder.test) == f"{ast.unparse(target)} is None"


def _is_parameter(node: ast.expr) -> bool:
    function = function_of(node)
    bindings = bindings_in(function, node.id) if function and isinstance(node, ast.Name) else []
    return any(isinstance(binding, ast.arg) for binding in bindings)


def _result(node: ast.expr) -> str:
    """`in_train_phase` takes either a tensor or a function that makes one."""
    if isinstance(node, ast.Lambda):
        node = node.body
    elif values := inference.values_of(node):
        if all(isinstance(value, Closure) for value in values):
            return f"{fragments.operand(node)}()"
        if any(isinstance(value, Closure) for value in values) or (
            Kind.UNKNOWN in values and isinstance(node, ast.Attribute)
        ):
            raise NoFix("phase-branch-may-be-function", f"`{ast.unparse(node)}` may be a function or a tensor")
    return fragments.operand(node) if isinstance(node, ast.IfExp) else fragments.fragment(node)
