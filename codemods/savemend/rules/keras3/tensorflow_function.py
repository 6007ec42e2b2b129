"""A layer's config holds one of TensorFlow's functions or initializers.

Keras 3 builds, trains and saves such a model, and then can't load it. It also no longer takes the name of a layer, such
as `"LeakyReLU"`, for an activation.

Before:

    keras.layers.Dense(8, activation=tf.nn.relu6, bias_initializer=tf.ones_initializer())

After:

    keras.layers.Dense(8, activation="relu6", bias_initializer=keras.initializers.Ones())

A function that Keras has no counterpart of gets a registered wrapper. A layer that its parent's `__init__` makes is
never loaded from a config, and is no finding.

The fix is safe, and runs on both generations.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import containers, inference, signatures
from savemend.analysis.index import Index
from savemend.analysis.keras3 import tensorflow_functions as known
from savemend.analysis.module import Module
from savemend.analysis.tree import code
from savemend.editing import fragments, naming, spelling, syntax
from savemend.editing.editor import Editor
from savemend.editing.reloading import registration
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.rules import Fault

_BY_HAND = "Use Keras's own activation or initializer, or a registered function of yours."
_LAYER_NAMES = {"ELU": "elu", "ReLU": "relu", "Softmax": "softmax", "LeakyReLU": None, "PReLU": None}
_SUSPECT = re.compile(
    rf"""[.= ](?:{"|".join(known.ACTIVATIONS)})\s*[,)\n]|\b(?:{"|".join(known.INITIALIZERS)})\b"""
    rf"""|ctivation[=(](?:tf\.(?!keras)|['"](?:{"|".join(_LAYER_NAMES)}))"""
)


def may_apply(index: Index, path: Path) -> bool:
    text = index.text(path)
    return ("tensorflow" in text or "keras" in text or "tf." in text) and bool(_SUSPECT.search(text))


def check(module: Module) -> Iterator[Fault]:
    for node, name in known.mentions(module):
        if known.goes_into_config(node):
            message = f"Keras 3 saves TensorFlow's `{name}` in the model's config, and then fails to load it."
            fix = _fix_initializer if name in known.INITIALIZERS else _fix_activation
            yield Fault(node, message, _BY_HAND, partial(fix, node, name))
    for text in (c for c in module.all(ast.Constant) if c.value in _LAYER_NAMES and known.is_setting(c)):
        call = signatures.call_passing(text)
        if call and inference.callee(call).startswith("keras.layers."):
            message = "Keras 3 doesn't take a layer's name for an activation, and raises."
            yield Fault(text, message, _BY_HAND, partial(_fix_layer_name, text, call))


def _fix_activation(node: ast.expr, name: str, editor: Editor) -> str:
    if name not in known.ACTIVATIONS:
        wrapper = naming.lasting(node, f"{name}_activation", meaning=name)
        text = fragments.block(f"def {wrapper}(x):", [f"return {code(node)}(x)"], node)
        registration.define(editor, node, wrapper, text, None)
        editor.replace(node, wrapper)
        return f"Wraps it in a registered function, `{wrapper}`."
    own = known.ACTIVATIONS[name]
    string, call = style_of(node).string(own), signatures.call_passing(node)
    if call and inference.callee(call).startswith("keras.layers."):
        editor.replace(node, string)
    elif not known.is_only_called_plainly(node):
        raise NoFix("it is also called with arguments that Keras's function may not take")
    elif own in known.BY_NAME_ONLY:
        editor.replace(node, f"{spelling.spell(editor, 'keras.activations.get', node)}({string})")
    else:
        editor.replace(node, spelling.spell(editor, f"keras.activations.{own}", node))
    return f"Uses Keras's `{own}`."


def _fix_initializer(node: ast.expr, name: str, editor: Editor) -> str:
    cls, old_defaults = known.INITIALIZERS[name]
    maker = spelling.spell(editor, f"keras.initializers.{cls}", node)
    if not isinstance(node, ast.Call):
        editor.replace(node, f"{maker}()")
        return f"Uses Keras's `{cls}`."
    given = {keyword.arg for keyword in node.keywords}
    if given & {"dtype", "verify_shape", None} or (cls == "Constant" and not _is_number(node)):
        raise NoFix(f"Keras's `{cls}` doesn't take these arguments")
    is_old = name.startswith("truncated") or any(".v1." in value.spelling for value in spelling.externals(node.func))
    given |= set((("minval", "maxval") if cls == "RandomUniform" else ("mean", "stddev"))[: len(node.args)])
    added = [f"{key}={value}" for key, value in old_defaults.items() if is_old and key not in given]
    editor.replace(node, maker + syntax.changed_call(node, {}, added).removeprefix(fragments.fragment(node.func)))
    return f"Uses Keras's `{cls}`, with the same distribution."


def _is_number(maker: ast.Call) -> bool:
    """TensorFlow reshapes a list of values to fit, and Keras broadcasts it."""
    values = inference.values_of_any(signatures.arguments(maker))
    return not any(containers.is_container(v) or getattr(v, "callee", "").startswith("numpy.a") for v in values)


def _fix_layer_name(text: ast.Constant, call: ast.Call, editor: Editor) -> str:
    if own := _LAYER_NAMES[str(text.value)]:
        editor.replace(text, style_of(text).string(own))
    elif text.value == "LeakyReLU":
        editor.replace(
            text, spelling.spell(editor, "keras.layers.LeakyReLU", text, spelling.externals(call.func)) + "()"
        )
    else:
        raise NoFix("it has weights, so it should be a layer of its own")
    return "Names the same activation in a way that both generations take."
