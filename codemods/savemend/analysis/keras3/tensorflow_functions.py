"""TensorFlow's own activations and initializers, which Keras 3 can write into a config but can't read back."""

import ast
import re
from collections.abc import Iterator

from savemend.analysis import inference, signatures, uses
from savemend.analysis.keras_api import words
from savemend.analysis.module import Module
from savemend.analysis.reloading import fate
from savemend.analysis.tree import call_of, is_stored, last_name, parent
from savemend.analysis.uses import Role

# Each with the name that Keras knows it by.
ACTIVATIONS = {
    **{name: name for name in words("elu gelu leaky_relu log_softmax relu relu6 selu sigmoid softmax softplus")},
    "softsign": "softsign",
    "tanh": "tanh",
    "silu": "swish",
    "swish": "swish",
    "exp": "exponential",
    "identity": "linear",
}
# Keras 2 has these by name, but not in `keras.activations`.
BY_NAME_ONLY = words("leaky_relu log_softmax relu6")
# Each with its Keras class, and the defaults of its `compat.v1` form where they differ.
INITIALIZERS: dict[str, tuple[str, dict[str, str]]] = {
    "constant_initializer": ("Constant", {}),
    "glorot_normal_initializer": ("GlorotNormal", {}),
    "glorot_uniform_initializer": ("GlorotUniform", {}),
    "ones_initializer": ("Ones", {}),
    "orthogonal_initializer": ("Orthogonal", {}),
    "random_normal_initializer": ("RandomNormal", {"stddev": "1.0"}),
    "random_uniform_initializer": ("RandomUniform", {"minval": "0.0", "maxval": "1.0"}),
    "truncated_normal_initializer": ("TruncatedNormal", {"stddev": "1.0"}),
    "variance_scaling_initializer": ("VarianceScaling", {}),
    "zeros_initializer": ("Zeros", {}),
}
_SETTING = re.compile(r"\w*activation|\w+_initializer")
_FUNCTION = re.compile(r"tensorflow(\.nn|\.math)?\.[a-z]\w*")
_NO_FUNCTIONS = re.compile(r".*(\d|\.(bool|compat|double|half|keras|math|newaxis|nn|string))")


def mentions(module: Module) -> Iterator[tuple[ast.expr, str]]:
    """Each TensorFlow function that is handed on, or initializer that is made, with its name."""
    nodes: list[ast.Attribute | ast.Name] = [*module.all(ast.Attribute), *module.all(ast.Name)]
    for node in nodes:
        word, call = last_name(node) or "", call_of(node)
        is_handed_on = not (call or isinstance(parent(node), ast.Attribute) or is_stored(node))
        is_listed = (word in ACTIVATIONS and is_handed_on) or word in INITIALIZERS
        if is_listed or (is_handed_on and isinstance(node, ast.Attribute) and is_setting(node)):
            name = inference.imported_name(node)
            if _FUNCTION.fullmatch(name) and (word in ACTIVATIONS or not _NO_FUNCTIONS.fullmatch(name)):
                yield call or node, name.rpartition(".")[2]


def is_setting(node: ast.expr) -> bool:
    """Whether `node` is given as an activation or an initializer, by the looks of it."""
    above, call = parent(node), signatures.call_passing(node)
    if isinstance(above, ast.keyword):
        return bool(_SETTING.fullmatch(above.arg or ""))
    position = {"Activation": 0, "Dense": 1}.get(last_name(call.func) or "") if call else None
    return call is not None and position is not None and call.args[position : position + 1] == [node]


def goes_into_config(node: ast.expr) -> bool:
    ends = (use.node for use in uses.follow(node, through_self=True) if use.role is Role.USED and not use.nesting)
    return any(map(_is_written, ends))


def is_only_called_plainly(node: ast.expr) -> bool:
    """Keras's function of the same name may take other arguments."""
    calls = (call_of(use.node) for use in uses.follow(node, through_self=True) if use.role is Role.USED)
    return all(len(call.args) == 1 and not call.keywords for call in calls if call)


def _is_written(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    name = inference.callee(call) if call else ""
    if call and name in ("keras.activations.get", "keras.initializers.get"):
        return goes_into_config(call)
    if name in ("keras.activations.serialize", "keras.initializers.serialize"):
        return True
    is_layer = name.startswith("keras.layers.") and is_setting(node)
    return call is not None and is_layer and not fate.is_rebuilt_by_parent(call)
