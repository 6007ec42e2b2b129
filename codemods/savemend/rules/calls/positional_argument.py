"""A layer is given, by position, what Keras 3 takes only by keyword.

When a layer is applied, only tensors may be positional: not `training`, nor a `mask` that is None. `Layer.__init__` and
`Model.__init__` take no positional settings at all.

Before:

    x = self.block(x, training, padding_mask)

After:

    x = self.block(x, training=training, padding_mask=padding_mask)

The fix is safe, and runs on both generations. There is none where the layer may be one of several classes whose
parameters have different names.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import argument_lists
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts import applications
from savemend.inference import classes, kinds
from savemend.inference.values import Kind, is_none
from savemend.project import vintage
from savemend.rules import Fault, declined
from savemend.rules.calls import _keywords
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import module_of

GROUP = "keras3"
_BY_HAND = "Pass everything but the input tensors by keyword."
_LAYER_SETTINGS = ("trainable", "name", "dtype")


def check(module: Module) -> Iterator[Fault]:
    for call in filter(_may_apply_a_layer, module.all(ast.Call)):
        options = applications.parameters_after_inputs(call)
        if first := min(filter(None, (_first_refused(call, names) for names in options)), default=None):
            message = "Keras 3 takes this argument of a layer only by keyword, and raises."
            yield Fault(call.args[first], message, _BY_HAND, partial(_fix_application, call, first, options))
    for number in _numbers_among_inputs(module):
        message = "Keras 3 takes only tensors in a layer's list of inputs, and this can be a Python value."
        no_fix = declined("number-among-inputs", "the layer may need it to be a Python value")
        yield Fault(number, message, "Wrap it in `tf.constant`, or pass it by keyword.", no_fix)
    for call, given in _base_constructors(module):
        message = "Keras 3's base class takes no positional settings, and raises."
        yield Fault(given[0], message, _BY_HAND, partial(_fix_constructor, call, given))


def _numbers_among_inputs(module: Module) -> Iterator[ast.expr]:
    for call in module.all(ast.Call) if not vintage.has_keras_3_code(module.index) else ():
        items = call.args[0].elts if call.args and isinstance(call.args[0], ast.List | ast.Tuple) else []
        if len(items) > 1 and not inference.callee(call) and any(map(kinds.is_layer, inference.values_of(call.func))):
            yield from filter(applications.may_be_plain, items)


def _may_apply_a_layer(call: ast.Call) -> bool:
    """In code for Keras 3, a value that only may be a number is taken to be a tensor."""
    if len(call.args) < 2 or inference.callee(call):
        return False
    return not vintage.has_keras_3_code(module_of(call).index) or any(map(_is_flag, call.args[1:]))


def _is_flag(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return node.value is None or isinstance(node.value, bool)
    return _is_passed_by_keras(node, "training") or _is_passed_by_keras(node, "mask")


def _is_passed_by_keras(node: ast.expr, keyword: str) -> bool:
    bindings = bindings_of(node) if isinstance(node, ast.Name) else []
    return any(isinstance(binding, ast.arg) and binding.arg == keyword for binding in bindings)


def _first_refused(call: ast.Call, names: tuple[str, ...]) -> int | None:
    pairs = enumerate(zip(call.args[1:], names, strict=False), 1)
    return next((position for position, (node, name) in pairs if _is_refused(node, name)), None)


def _is_refused(node: ast.expr, name: str) -> bool:
    if name != "mask":
        return name == "training" or _is_passed_by_keras(node, "training") or applications.may_be_plain(node)
    # A mask that is a tensor passes. For None, Keras 3 adds a keyword of its own.
    values = inference.values_of(node)
    is_unseen = not values.isdisjoint({Kind.OPEN, Kind.UNKNOWN})
    return any(map(is_none, values)) or (is_unseen and not vintage.has_keras_3_code(module_of(node).index))


def _fix_application(call: ast.Call, first: int, options: set[tuple[str, ...]], editor: Editor) -> str:
    names = {each[first - 1 : len(call.args) - 1] for each in options}
    if len(names) > 1 or len(min(names)) < len(call.args) - first or any(isinstance(a, ast.Starred) for a in call.args):
        raise NoFix("parameter-names-uncertain", "the names of the parameters are not certain")
    _keywords.name_arguments(editor, dict(zip(call.args[first:], min(names), strict=True)))
    return "Passes it by keyword."


def _base_constructors(module: Module) -> Iterator[tuple[ast.Call, list[ast.expr]]]:
    for cls in module.all(ast.ClassDef):
        method = classes.own_method(cls, "__init__")
        for call in classes.super_calls(method) if method else ():
            assert isinstance(call.func, ast.Attribute)
            given = call.args[not isinstance(call.func.value, ast.Call) :]
            if not given or isinstance(given[0], ast.Starred):
                continue
            bases = {base.name for base in classes.external_bases(cls)}
            is_direct = not any(classes.own_method(base, "__init__") for base in classes.lineage(cls)[1:])
            is_stray_self = bases == {frameworks.MODEL} and len(given) == 1 and classes.is_self(given[0])
            if is_direct and (bases == {frameworks.LAYER} or is_stray_self):
                yield call, given


def _fix_constructor(call: ast.Call, given: list[ast.expr], editor: Editor) -> str:
    if len(given) == 1 and classes.is_self(given[0]):
        editor.replace(call, argument_lists.changed_call(call, {given[0]: None}))
        return "Drops the stray `self`."
    is_flag = all(isinstance(value, bool) for value in kinds.constants(given[0]) or [None])
    if len(given) > len(_LAYER_SETTINGS) or not (is_flag or _is_passed_by_keras(given[0], "trainable")):
        raise NoFix(
            "base-settings-may-be-misplaced",
            "Keras 2 took these as `trainable`, `name`, `dtype` and `dynamic`, which may not be what was meant",
        )
    _keywords.name_arguments(editor, dict(zip(given, _LAYER_SETTINGS, strict=False)))
    return "Passes the settings by keyword."
