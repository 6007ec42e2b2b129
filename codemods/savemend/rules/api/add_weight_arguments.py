"""`add_weight` is called by Keras 2's signature.

Keras 3 changed the order of the parameters, in layers and in metrics, and dropped some. A metric's weight now needs an
initializer, and `trainable=None` freezes a weight where it used to train.

Before:

    self.kernel = self.add_weight("kernel", (rows, columns), use_resource=True)

After:

    self.kernel = self.add_weight(name="kernel", shape=(rows, columns))

The fix is safe, and runs on both generations. It is unsafe for an `aggregation`, which becomes a string that only
Keras 3 takes, and for `trainable=None`, since a weight that Keras 3 froze then trains and moves in saved files. There
is none for a setting that Keras 3 has no counterpart of.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog.old_arguments import LAYER_WEIGHT_ORDER, METRIC_WEIGHT_ORDER, WEIGHT_SETTINGS_GONE
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import version_guards
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Closure, Instance, Kind, Super, Written
from savemend.project import vintage
from savemend.rules import Fault
from savemend.rules.api._call_changes import CallEdit
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, last_name, literal, module_of

GROUP = "keras3"
_MESSAGE = "This call suits Keras 2's `add_weight`, and on Keras 3 it raises or means something else."
_BY_HAND = "Pass `name`, `shape` and `initializer` by keyword."


def check(module: Module) -> Iterator[Fault]:
    for method in module.attributes("add_weight"):
        call = call_of(method)
        order = call and _order_for(method)
        if call and order and _is_outdated(call, order) and not version_guards.is_provided_for(call):
            yield Fault(call, _MESSAGE, _BY_HAND, partial(_fix, call, order))


def _order_for(method: ast.Attribute) -> tuple[str, ...] | None:
    if any(isinstance(value, Closure) for value in inference.values_of(method)):
        return None
    for value in inference.values_of(method.value):
        owner = value.instance if isinstance(value, Super) else value
        if kinds.is_layer(owner) or (isinstance(owner, Instance) and classes.is_mixed_into_layer(owner.cls)):
            return LAYER_WEIGHT_ORDER
        bases = classes.external_bases(owner.cls) if isinstance(owner, Instance) else ()
        if any(base.name.startswith("keras.metrics.") for base in bases):
            return METRIC_WEIGHT_ORDER
    return None


def _is_outdated(call: ast.Call, order: tuple[str, ...]) -> bool:
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    if _starts_with_name(call):
        return True
    if given.keys() & {*WEIGHT_SETTINGS_GONE, "experimental_autocast"}:
        return True
    if "aggregation" in given and inference.imported_name(given["aggregation"]).startswith("tensorflow."):
        return True
    if order is METRIC_WEIGHT_ORDER:
        return "aggregation" in given or not (call.args[1:] or given.keys() & {"initializer", None})
    return literal(given.get("trainable")) is None


def _starts_with_name(call: ast.Call) -> bool:
    given = {keyword.arg for keyword in call.keywords}
    if not call.args or "name" in given:
        return False
    if "shape" in given or any(map(_is_text, inference.values_of(call.args[0]))):
        return True
    if _is_shape(call.args[0]):
        return False
    return any(map(_is_shape, call.args[1:2])) or vintage.is_for_keras_2(module_of(call).index)


def _is_text(value: object) -> bool:
    return isinstance(value, Written) and (isinstance(value.node, ast.JoinedStr) or type(literal(value.node)) is str)


def _is_shape(node: ast.expr) -> bool:
    """Keras 3 takes the shape first."""
    values = inference.values_of(node)
    is_one = any(containers.is_container(value) or value is Kind.SHAPE for value in values)
    return is_one or isinstance(node, ast.Starred)


def _fix(call: ast.Call, order: tuple[str, ...], editor: Editor) -> str:
    by_position = order if _starts_with_name(call) else ("shape", "initializer", "dtype")
    if len(call.args) > len(by_position) or any(isinstance(node, ast.Starred) for node in call.args):
        raise NoFix("add-weight-has-starred-arguments", "its arguments are not all spelled out")
    given = dict(zip(by_position, call.args, strict=False)) | {str(k.arg): k.value for k in call.keywords}
    edit = CallEdit(call, names=dict(zip(call.args, by_position, strict=False)))
    changes = _adapt_settings(edit, given, order is METRIC_WEIGHT_ORDER)
    editor.replace(call, edit.text())
    editor.safety = "unsafe" if changes else "safe"
    return " ".join(["Passes what Keras 3 takes, by keyword.", *changes])


def _adapt_settings(edit: CallEdit, given: dict[str, ast.expr], is_metric: bool) -> list[str]:
    """Returns what makes the fix unsafe."""
    changes = []
    for name, node in given.items():
        word = last_name(node) or ast.unparse(node)
        if word in WEIGHT_SETTINGS_GONE.get(name, ()) or (name, word) == (
            "aggregation",
            "SUM" if is_metric else "NONE",
        ):
            edit.dropped.add(node)
        elif (name, word) == ("trainable", "None"):
            edit.dropped.add(node)
            changes.append("The weight then trains, and may take another place than in files that Keras 3 has written.")
        elif name == "aggregation" and word.isupper() and not is_metric:
            edit.values[node] = style_of(node).string(word.lower())
            changes.append("Its `aggregation` then suits Keras 3 only.")
        elif name == "experimental_autocast" and not is_metric:
            edit.names[node] = "autocast"
            changes.append("Its `autocast` then suits Keras 3 only.")
        elif name in (*WEIGHT_SETTINGS_GONE, "experimental_autocast") or (name == "aggregation" and is_metric):
            raise NoFix("add-weight-setting-is-gone", f"Keras 3 has no `{name}`")
    if is_metric and not given.keys() & {"initializer", "None"}:
        dtype = kinds.dtype_name(given.get("dtype")) or last_name(given.get("dtype", edit.call)) or ""
        is_whole = dtype.startswith(("int", "uint", "bool"))
        edit.added["initializer"] = style_of(edit.call).string("zeros" if is_whole else "glorot_uniform")
    return changes
