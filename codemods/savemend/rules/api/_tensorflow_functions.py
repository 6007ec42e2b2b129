"""TensorFlow's own activations and initializers, which Keras 3 can write into a config but can't read back."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.facts.saving import fate
from savemend.inference import uses
from savemend.inference.uses import Role, Use
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import (
    Comprehension,
    Loop,
    ancestors,
    call_of,
    is_stored,
    is_within,
    last_name,
    literal,
    module_of,
    parent,
)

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
FIXED_VALUES = words("Constant Ones Zeros")
_BUILT_IN = {
    *ACTIVATIONS,
    *ACTIVATIONS.values(),
    *words("celu glu hard_shrink hard_sigmoid hard_silu hard_swish hard_tanh log_sigmoid mish soft_shrink sparsemax"),
    *words("sparse_plus sparse_sigmoid squareplus tanh_shrink threshold"),
} - {"exp", "identity"}
_SETTING = re.compile(r"\w*activation|act(?:ivation)?_f\w+|act|\w+_initializer")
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


def custom_names(module: Module) -> Iterator[ast.Constant]:
    """Each name of an activation that only `get_custom_objects()` knows, where it is given to a layer."""
    texts = list(map(module.index.text, module.index.mentioning("get_custom_objects")))
    for name in (c for c in module.all(ast.Constant) if isinstance(c.value, str) and is_setting(c)) if texts else ():
        word, call = str(name.value), signatures.call_passing(name)
        is_activation = "initializer" not in (getattr(parent(name), "arg", None) or "") and word not in _BUILT_IN
        is_added = is_activation and any(re.search(rf"""['"]{re.escape(word)}['"]\s*(?::|\] *=)""", t) for t in texts)
        if is_added and call and inference.callee(call).startswith("keras.layers."):
            yield name


def is_setting(node: ast.expr) -> bool:
    """Whether `node` is given as an activation or an initializer, by the looks of it."""
    above, call = parent(node), signatures.call_passing(node)
    if isinstance(above, ast.keyword):
        return bool(_SETTING.fullmatch(above.arg or ""))
    position = {"Activation": 0, "Dense": 1}.get(last_name(call.func) or "") if call else None
    return call is not None and position is not None and call.args[position : position + 1] == [node]


def goes_into_config(node: ast.expr) -> bool:
    found = uses.follow(node, through_self=True)
    if any(_is_written(use.node) for use in found if use.role is Role.USED and not use.nesting):
        return True
    is_in_settings = is_setting(node) or _is_under_setting_key(node)
    return is_in_settings and any(_is_given_to_layer(each) for use in found if use.nesting for each in _spread(use))


def _spread(use: Use) -> Iterator[ast.expr]:
    """Each `**settings` of a dict, in other files too."""
    node = use.node
    if use.role is Role.USED and getattr(parent(node), "arg", "") is None:
        yield node
    elif use.role is Role.BOUND and isinstance(node, ast.Name) and function_of(node) is None:
        index, held = module_of(node).index, inference.assigned(node, None)
        for module in index.modules(index.mentioning(node.id, rf"\*\*[\w.]*{node.id}")):
            spread = (k.value for k in module.all(ast.keyword) if k.arg is None and last_name(k.value) == node.id)
            yield from (each for each in spread if inference.values_of(each) & held)


def _is_under_setting_key(node: ast.expr) -> bool:
    above = parent(node)
    key = above.keys[above.values.index(node)] if isinstance(above, ast.Dict) and node in above.values else None
    return bool(_SETTING.fullmatch(str(literal(key))))


def serves_once(maker: ast.expr) -> bool:
    """Whether an initializer goes to one place, each time that it is made."""
    found = uses.follow(maker, through_self=True)
    ends = [use for use in found if use.role in (Role.USED, Role.LOST, Role.STORED)]
    if len(ends) != 1 or ends[0].role is not Role.USED or not is_setting(ends[0].node):
        return False
    end = ends[0].node
    loops = (above for above in ancestors(end) if isinstance(above, Loop | Comprehension))
    is_repeated = function_of(end) is not function_of(maker) or not all(is_within(maker, loop) for loop in loops)
    call = signatures.call_passing(end)
    return not is_repeated and call is not None and inference.callee(call).startswith("keras.")


def is_only_called_plainly(node: ast.expr) -> bool:
    """Keras's function of the same name may take other arguments."""
    calls = (call_of(use.node) for use in uses.follow(node, through_self=True) if use.role is Role.USED)
    return all(len(call.args) == 1 and not call.keywords for call in calls if call)


def is_told_apart(node: ast.expr) -> bool:
    """Whether code compares the function with another, looks it up, or reads its name."""
    for use in uses.follow(node, through_self=True):
        match parent(use.node) if use.role is Role.USED and not use.nesting else None:
            case ast.Compare(left=left, comparators=others):
                if all(literal(each) is ... for each in (left, *others)):
                    return True
            case ast.Subscript() | ast.Attribute(attr="__name__"):
                return True
    return False


def is_only_a_setting(node: ast.expr) -> bool:
    """Whether the project never calls it itself."""
    return not any(call_of(use.node) for use in uses.follow(node, through_self=True) if use.role is Role.USED)


def _is_written(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    name = inference.callee(call) if call else ""
    if call and name in ("keras.activations.get", "keras.initializers.get"):
        return goes_into_config(call)
    if name in ("keras.activations.serialize", "keras.initializers.serialize"):
        return True
    return is_setting(node) and _is_given_to_layer(node)


def _is_given_to_layer(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    if call is None or fate.is_rebuilt_by_parent(call):
        return False
    maker = call.args[0] if inference.callee(call) == "functools.partial" and call.args else call.func
    return inference.imported_name(maker).startswith("keras.layers.")
