"""A metric function computes with integer labels as if they were floats.

Keras 2 cast the labels to the predictions' type before it called a metric. Keras 3 passes them as they are, and
TensorFlow refuses to mix the two types, so `fit` raises.

Before:

    def hits(y_true, y_pred):
        return y_true * tf.round(y_pred)

After:

    def hits(y_true, y_pred):
        y_true = tf.cast(y_true, y_pred.dtype)
        return y_true * tf.round(y_pred)

The fix runs on both generations. It is safe, unless other code calls the function too. There is a finding only where
the labels are seen to be integers: the loss is a sparse one, or `fit` is given whole numbers in the same file, or
where a run fails on them. There is none in a project that is written for Keras 3.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import backends, members
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.facts import objects
from savemend.inference import callers, classes, containers
from savemend.inference.values import Closure, Result, Value
from savemend.project import vintage
from savemend.project.index import Index
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of, reads_of
from savemend.syntax.tree import Def, call_of, inside, last_name, literal, parent, place

GROUP = "keras3"
_BY_HAND = "Cast the labels to the predictions' dtype at the start of the function."
_TAKES_ANY_TYPE = re.compile(r"cast|(?<!re)shape|keras\.(?:metrics|losses)\.")
_NEEDS_INTEGERS = re.compile(r"one_hot|gather|top_k|sparse|confusion")


def _is_for_old_keras(index: Index) -> bool:
    return vintage.is_being_ported(index, "metric-labels") and not vintage.has_keras_3_code(index)


def check(module: Module) -> Iterator[Fault]:
    seen: set[Def] = set()
    for hit in lookup.failures_in(module, "does not match type|expected to be a \\w+ tensor"):
        function = function_of(hit.node)
        if isinstance(function, Def) and _is_uncast_metric(function) and _has_two_types(function, hit):
            seen.add(function)
            message = f"Keras 3 doesn't cast the labels for `{function.name}`, which raises on their type."
            yield Fault(function, message, _BY_HAND, partial(_fix, function))
    for call in filter(None, map(call_of, module.attributes("compile"))):
        given = signatures.argument(call, None, "metrics")
        if given is None or not _is_for_old_keras(module.index) or not _has_integer_labels(call, module):
            continue
        values = containers.contents(inference.values_of(given))
        functions = (v.node for v in values if isinstance(v, Closure) and isinstance(v.node, Def) and not v.receiver)
        for function in sorted(set(filter(_expects_floats, functions)) - seen, key=place):
            seen.add(function)
            message = f"Keras 3 doesn't cast the labels for `{function.name}`, which takes them for floats and raises."
            yield Fault(given, message, _BY_HAND, partial(_fix, function), [function])


def _is_uncast_metric(function: Def) -> bool:
    """Keras calls it, and not the project."""
    is_plain = len(signatures.positional(function)) >= 2 and classes.class_defining(function) is None
    return is_plain and not any(map(call_of, callers.references(function).nodes)) and _expects_floats(function)


def _has_two_types(function: Def, hit: lookup.Hit) -> bool:
    held = hit.failure.spots[hit.depth].values
    return len({held[each.arg].dtype for each in signatures.positional(function)[:2] if each.arg in held} - {""}) == 2


def _has_integer_labels(compiling: ast.Call, module: Module) -> bool:
    loss = signatures.argument(compiling, 1, "loss")
    if loss and any(map(_is_sparse, containers.contents(inference.values_of(loss)))):
        return True
    labels = (signatures.argument(call, 1, "y") for call in map(call_of, module.attributes("fit")) if call)
    makers = (getattr(value, "call", None) for value in inference.values_of_any(filter(None, labels)))
    return any(_makes_integers(call) for maker in makers if maker for call in inside(maker, ast.Call))


def _is_sparse(loss: Value) -> bool:
    name = getattr(loss, "name", None) or getattr(loss, "callee", None) or literal(getattr(loss, "node", None))
    return "sparse" in str(name).lower()


def _makes_integers(call: ast.Call) -> bool:
    word = objects.word_called(call)
    if dtype := signatures.argument(call, 0 if word == "astype" else None, "dtype"):
        return "int" in str(last_name(dtype) or literal(dtype))
    if word == "array" and call.args and literal(call.args[0]) is not ...:
        return all(type(number.value) is int for number in inside(call.args[0], ast.Constant))
    return word in ("argmax", "integers", "randint")


def _expects_floats(function: Def) -> bool:
    parameters = signatures.positional(function)
    reads = reads_of(parameters[0]) if len(parameters) > 1 else []
    calls = {read: signatures.call_passing(read) for read in reads if last_name(parent(read) or read) != "shape"}
    names = [inference.callee(call) if call else "" for call in calls.values()]
    is_cast_later = any(_is_cast(call) for call in calls.values() if call) or _is_cast_first(function)
    return (
        not is_cast_later
        and not any(map(_meets_integers, calls))
        and not any(map(_NEEDS_INTEGERS.search, names))
        and not all(map(_TAKES_ANY_TYPE.search, names))
    )


def _is_cast_first(function: Def) -> bool:
    first = function.body[ast.get_docstring(function) is not None :][:1]
    labels = [each.arg for each in signatures.positional(function)[:1]]
    return any(
        isinstance(each, ast.Assign)
        and objects.word_called(each.value) == "cast"
        and [last_name(each.targets[0])] == labels
        for each in first
    )


def _meets_integers(labels: ast.expr) -> bool:
    """As in `tf.equal(y_true, tf.argmax(y_pred, -1))`, which would raise on floats."""
    above, call = parent(labels), signatures.call_passing(labels)
    if call and objects.word_called(call) in ("reshape", "squeeze") and _meets_integers(call):
        return True
    is_operand = isinstance(above, ast.BinOp | ast.Compare)
    others = call.args if call else list(ast.iter_child_nodes(above)) if above and is_operand else []
    values = inference.values_of_any(node for node in others if isinstance(node, ast.expr) and node is not labels)
    return any(map(_gives_integers, (value.call for value in values if isinstance(value, Result) and value.call)))


def _gives_integers(call: ast.Call) -> bool:
    dtype = signatures.argument(call, 1, "dtype") if objects.word_called(call) == "cast" else None
    is_whole = dtype is not None and str(last_name(dtype) or literal(dtype)).startswith("int")
    return is_whole or objects.word_called(call) in ("argmax", "argmin")


def _is_cast(call: ast.Call) -> bool:
    """As in `tf.cast(tf.reshape(y_true, [-1]), tf.int32)`."""
    is_reshaped = objects.word_called(call) in ("reshape", "flatten", "squeeze")
    return is_reshaped and objects.word_called(signatures.call_passing(call)) == "cast"


def _fix(function: Def, editor: Editor) -> str:
    labels, predictions = (parameter.arg for parameter in signatures.positional(function)[:2])
    cast = backends.spell(editor, "tensorflow.cast", "keras.ops.cast", function.body[0])
    editor.witness = members.add_at_start(editor, function, f"{labels} = {cast}({labels}, {predictions}.dtype)")
    done = f"Casts them at the start of `{function.name}`, as Keras 2 did."
    if any(map(call_of, callers.references(function).nodes)):
        editor.safety = "unsafe"
        return f"{done} Its other callers' labels are then cast too."
    return done
