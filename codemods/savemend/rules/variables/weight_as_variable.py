"""A Keras 3 weight is used as a `tf.Variable`, which it no longer is.

Most TensorFlow functions take a weight. Some don't, and it lacks members such as `ref` and `scatter_add`.

Before:

    energy = tf.pow(self.gain, 2)
    start = {weight.ref(): weight.numpy() for weight in model.weights}

After:

    energy = tf.pow(tf.convert_to_tensor(self.gain), 2)
    start = {weight.value.ref(): weight.numpy() for weight in model.weights}

A member is reported wherever the code shows the object to be a weight. A function needs a run that fails on it. A fix
that reads `value` is unsafe, since it suits Keras 3 only.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog.keras_api import WEIGHT_LISTS, words
from savemend.editing import fragments, spelling
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.evidence.values import Seen
from savemend.facts import shapes, version_guards
from savemend.inference.values import Result
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import inside, last_name, module_of

GROUP = "keras3"
_ONLY_OF_VARIABLES = words(
    "batch_scatter_update gather_nd get_shape read_value ref scatter_add scatter_div scatter_max scatter_min "
    "scatter_mul scatter_nd_add scatter_nd_sub scatter_nd_update scatter_sub scatter_update sparse_read"
)
_LACKS = r"'(?:Keras)?Variable' object has no attribute '(\w+)'"
_REFUSES = r"Variable|'str' object has no attribute '\w+'"  # a weight's dtype is a string
_CONVERT = "tensorflow.convert_to_tensor"
_BY_HAND = "Use the weight's `value`, which is its `tf.Variable`."


def check(module: Module) -> Iterator[Fault]:
    lacked = {name for hit in lookup.failures_in(module) for name in re.findall(_LACKS, hit.failure.message)}
    for name in sorted(_ONLY_OF_VARIABLES | lacked):
        for member in module.attributes(name):
            if _is_weight(member.value) and not version_guards.is_provided_for(member):
                message = f"A weight of Keras 3 has no `{name}`."
                yield Fault(member, message, _BY_HAND, partial(_unwrap, [member.value], []))
    for hit in lookup.failures_in(module, _REFUSES):
        for call in hit.calls if hit.depth == 0 and not _is_about_a_member(hit, lacked) else ():
            given = [each for each in signatures.arguments(call) if _weights_in(each)]
            if given and inference.callee(call) != _CONVERT and _is_tensorflows(call):
                message = "This takes a tensor or a `tf.Variable`, and a weight of Keras 3 is neither."
                yield Fault(call, message, _BY_HAND, partial(_convert, call, given))


def _is_about_a_member(hit: lookup.Hit, lacked: set[str]) -> bool:
    return any(each.attr in lacked for each in inside(hit.node, ast.Attribute))


def _is_tensorflows(call: ast.Call) -> bool:
    """A function, or a method of an object such as a `GradientTape`."""
    owners = inference.values_of(call.func.value) if isinstance(call.func, ast.Attribute) else frozenset()
    names = [inference.callee(call), *(owner.callee for owner in owners if isinstance(owner, Result))]
    return any(name.startswith(("tensorflow.", "keras.backend.")) for name in names)


def _is_weight(node: ast.expr) -> bool:
    if seen := lookup.held_by(node):
        return all(each.kind == "weight" for each in seen)
    if isinstance(node, ast.Subscript):
        return shapes.is_weight_list(node.value)
    makers = [
        value.call.func if isinstance(value, Result) and value.call else node for value in inference.values_of(node)
    ]
    is_added = bool(makers) and all(last_name(maker) == "add_weight" for maker in makers)
    return is_added or (isinstance(node, ast.Name) and shapes.is_weight(node))


def _weights_in(node: ast.expr) -> str | None:
    """Whether it is `one` weight or a `list` of them."""

    def is_list(seen: Seen) -> bool:
        return seen.kind in ("list", "tuple") and bool(seen.items) and all(e.kind == "weight" for e in seen.items)

    is_listed = isinstance(node, ast.Attribute) and node.attr in WEIGHT_LISTS
    return "one" if _is_weight(node) else "list" if is_listed or any(map(is_list, lookup.held_by(node))) else None


def _convert(call: ast.Call, given: list[ast.expr], editor: Editor) -> str:
    lists = [each for each in given if _weights_in(each) == "list"]
    name = inference.callee(call)
    only_reads = bool(name) and not re.search("assign|scatter|train", name)
    if lists or not only_reads or lookup.attempt(module_of(call).index):
        return _unwrap([each for each in given if each not in lists], lists, editor)
    for weight in given:
        editor.surround(weight, f"{spelling.spell(editor, _CONVERT, call)}(", ")")
    return "Passes its value as a tensor."


def _unwrap(weights: list[ast.expr], lists: list[ast.expr], editor: Editor) -> str:
    for weight in weights:
        editor.replace(weight, f"{fragments.operand(weight)}.value")
    for each in lists:
        editor.surround(each, "[weight.value for weight in ", "]")
    editor.safety = "unsafe"
    return "Uses the `tf.Variable` in its `value`, which suits Keras 3 only."
