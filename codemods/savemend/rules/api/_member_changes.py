"""Rewrites the use of a method or an attribute that Keras 3 has removed."""

import ast

from savemend import inference
from savemend.catalog import old_members
from savemend.catalog.keras_api import MERGING_FUNCTIONS
from savemend.catalog.old_members import Sort
from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import kinds
from savemend.inference.values import Instance, Result
from savemend.rules.api import _call_changes, _graph_losses, _old_members, _receivers
from savemend.rules.api._old_members import Member
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import call_of, is_lookup, is_stored, literal, module_of, parent, statement_of, where

_SEVERAL_INPUTS = {f"keras.layers.{name.title()}" for name in (*MERGING_FUNCTIONS, "attention")}
_OF_FIRST_CALL = {"get_input_at": "input", "get_output_at": "output", "get_output_shape_at": "output.shape"}


def rewrite(member: Member, editor: Editor) -> str:
    summary = _rewrite(member, editor)
    if not member.is_guessed:
        return summary
    editor.safety = "unsafe"
    return f"{summary} That breaks the code if the object, which can't be traced, is not Keras's."


def _rewrite(member: Member, editor: Editor) -> str:
    node, successor, call = member.node, member.successor, call_of(member.node)
    if node.attr == "reset_states" and member.sort is Sort.MODEL:
        return _reset_each_layer(node, editor)
    if node.attr == "add_loss":
        return _graph_losses.rewrite(node, editor)
    if node.attr in _OF_FIRST_CALL and call and list(map(literal, call.args)) == [0]:
        new = _OF_FIRST_CALL[node.attr]
        editor.replace(call, f"{fragments.operand(node.value)}.{new}")
        editor.safety = "unsafe"
        return f"Reads `{new}`, which on Keras 3 is that of the layer's first call."
    if not successor.name:
        raise NoFix("member-has-no-successor", "Keras 3 has nothing that does the same")
    new = f"{fragments.operand(node.value)}.{successor.name}"
    caveat = successor.caveat
    if successor.call:
        if not call:
            raise NoFix(
                "generator-method-not-called",
                f"`{successor.name}` takes its arguments in another order, and this is no call",
            )
        edit, given = _call_changes.adapted(call, successor.call)
        edit.function = new
        edit.apply(editor)
        caveat = old_members.WORKERS_CAVEAT if given.keys() & old_members.WORKER_OPTIONS else ""
    elif node.attr == "variables" and call:
        editor.replace(call, new)
        return "Reads it as a property."
    elif node.attr in ("input_shape", "output_shape"):
        _read_shape(node, editor)
    else:
        editor.replace(node, new)
    if node.attr == "lr" and is_stored(node):
        caveat = "Keras 3 ignores an assignment to `lr`, so training there changes."
    if caveat:
        editor.safety = "unsafe"
    return f"Uses `{successor.name}`. {caveat}".strip()


def rename_reset(method: ast.FunctionDef, editor: Editor) -> str:
    """Rename a metric's `reset_states`, together with the calls that reach it."""
    index = module_of(method).index
    for module in index.modules(index.mentioning("reset_states")):
        for use in module.attributes("reset_states"):
            sort = _receivers.sort_of(use.value)
            if sort is Sort.UNKNOWN or (sort is not Sort.METRIC and _may_be_own_metric(use.value)):
                raise NoFix("reset-of-unknown-object", f"{where(use)} may call it by its old name")
            if sort is Sort.METRIC:
                editor.replace(use, f"{fragments.operand(use.value)}.reset_state")
        for each in _old_members.old_resets(module):
            editor.rename(each, "reset_state")
    editor.safety = "unsafe"
    return "Renames it to `reset_state`, in every metric and every call. Code outside the project must follow."


def _may_be_own_metric(node: ast.expr) -> bool:
    return Sort.METRIC in map(_receivers.sort_of_class, kinds.classes_of(inference.values_of(node)))


def ask_for_learning_rate(name: ast.expr, editor: Editor) -> str:
    editor.replace(name, style_of(name).string("learning_rate"))
    return "Asks for `learning_rate`."


def read_logged_rate(key: ast.expr, editor: Editor) -> str:
    editor.replace(key, style_of(key).string("learning_rate"))
    editor.safety = "unsafe"
    return "Reads `learning_rate`, which Keras 2 doesn't log."


def assign_directly(call: ast.Call, editor: Editor) -> str:
    if not isinstance(parent(call), ast.Expr | ast.Lambda):
        raise NoFix("set-value-result-used", "its result is used")
    variable, value = call.args
    editor.replace(call, f"{fragments.operand(variable)}.assign({fragments.fragment(value)})")
    return "Calls the variable's own `assign`."


def assign_each(call: ast.Call, editor: Editor) -> str:
    if not isinstance(statement := parent(call), ast.Expr):
        raise NoFix("batch-set-value-not-a-statement", "it is not a statement of its own")
    variable, value = naming.local(call, "variable", "weight"), naming.local(call, "value", "new_value")
    header = f"for {variable}, {value} in {fragments.fragment(call.args[0])}:"
    editor.replace(statement, fragments.block(header, [f"{variable}.assign({value})"], call))
    return "Calls each variable's own `assign`."


def _reset_each_layer(node: ast.Attribute, editor: Editor) -> str:
    statement, call = statement_of(node), call_of(node)
    if not (call and parent(call) is statement and isinstance(statement, ast.Expr) and is_lookup(node.value)):
        raise NoFix("model-reset-not-a-statement", "it is not a statement of its own")
    layer = naming.local(node, "layer", "stateful_layer")
    test = f"if getattr({layer}, {style_of(node).string('stateful')}, False):"
    body = fragments.block(test, [f"{layer}.reset_states()"], node)
    loop = fragments.block(f"for {layer} in {fragments.operand(node.value)}.layers:", [body], node)
    editor.replace(statement, loop)
    editor.safety = "unsafe"
    return "Resets each stateful layer. One inside a nested model or a custom layer is no longer reached."


def _read_shape(node: ast.Attribute, editor: Editor) -> None:
    _require_one_tensor(node)
    tensor = f"{fragments.operand(node.value)}.{node.attr.removesuffix('_shape')}"
    shape: ast.expr = node
    first = _item_of(node)
    # A second index shows that there is a shape for each of several tensors.
    if first and isinstance(parent(first), ast.Subscript):
        if not isinstance(node.value, ast.Subscript):
            raise NoFix(
                "shapes-of-possible-input-layer", "the layer may be an `InputLayer`, whose one shape was in a list"
            )
        tensor, shape = f"{tensor}[{fragments.fragment(first.slice)}]", first
    editor.replace(shape, f"{tensor}.shape" if _item_of(shape) else f"tuple({tensor}.shape)")


def _item_of(node: ast.expr) -> ast.Subscript | None:
    above = parent(node)
    is_item = isinstance(above, ast.Subscript) and above.value is node and not isinstance(above.slice, ast.Slice)
    return above if isinstance(above, ast.Subscript) and is_item else None


def _require_one_tensor(node: ast.Attribute) -> None:
    owner = node.value
    is_first = isinstance(owner, ast.Subscript) and literal(owner.slice) == 0
    in_loop = isinstance(owner, ast.Name) and any(
        not isinstance(parent(binding), ast.Assign) for binding in bindings_of(owner)
    )
    values = inference.values_of(owner)
    has_several = any(isinstance(value, Result) and value.callee in _SEVERAL_INPUTS for value in values)
    if is_first:
        raise NoFix("shape-of-first-layer", "the first layer may be an `InputLayer`, whose shapes were in a list")
    if node.attr == "input_shape" and (has_several or (in_loop and _receivers.picked_from(owner))):
        raise NoFix("shape-of-several-inputs", "the layer may have several inputs, or none")
    if any(isinstance(value, Instance) and value.call is None for value in values):
        raise NoFix(
            "shape-of-uncalled-layer", "a layer has no `input` or `output` until a functional model has called it"
        )
