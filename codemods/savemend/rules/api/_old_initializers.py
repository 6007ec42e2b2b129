"""The initializers of `tensorflow.python.ops.init_ops` and `init_ops_v2`, and their counterparts in Keras."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from savemend.rules.api import _stale_names, _tensorflow_functions
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, bound_name
from savemend.syntax.tree import call_of, is_stored, parent, place

WORD = "init_ops"
_PATH = re.compile(r"tensorflow\.python\.ops\.init_ops(_v2)?\.(\w+)")
# Keras's classes, with the parameters that all three modules have in the same places.
PARAMETERS = {
    **dict.fromkeys(["Ones", "Zeros"], ()),
    **dict.fromkeys(
        ["GlorotNormal", "GlorotUniform", "HeNormal", "HeUniform", "LecunNormal", "LecunUniform"], ("seed",)
    ),
    **dict.fromkeys(["RandomNormal", "TruncatedNormal"], ("mean", "stddev", "seed")),
    "Constant": ("value",),
    "Identity": ("gain",),
    "Orthogonal": ("gain", "seed"),
    "RandomUniform": ("minval", "maxval", "seed"),
    "VarianceScaling": ("scale", "mode", "distribution", "seed"),
}
# Where those of `init_ops` are not Keras's. Those of `init_ops_v2` are.
OLD_DEFAULTS = {
    "RandomNormal": {"stddev": "1.0"},
    "RandomUniform": {"minval": "0.0", "maxval": "1.0"},
    "TruncatedNormal": {"stddev": "1.0"},
}
_SHORT_NAMES = {"normal": "RandomNormal", "one": "Ones", "uniform": "RandomUniform", "zero": "Zeros"}
_CLASSES = {name.lower(): name for name in PARAMETERS} | _SHORT_NAMES


class Initializer(NamedTuple):
    node: ast.expr  # the class or the function, which need not be called
    path: str
    successor: str  # empty if Keras has none
    is_first_version: bool


def in_configs(module: Module) -> Iterator[Initializer]:
    """Those that Keras writes into a layer's config. One that is only given to `add_weight` does no harm."""
    if WORD not in module.source.text:
        return
    aliases = (
        alias for alias in module.all(ast.alias) if WORD in f"{getattr(parent(alias), 'module', '')}.{alias.name}"
    )
    for name in sorted({bound_name(alias) for alias in aliases}):
        for read in module.names(name):
            node: ast.expr = read
            while isinstance(above := parent(node), ast.Attribute):
                node = above
            found = None if is_stored(read) else _initializer(node)
            if found and _tensorflow_functions.goes_into_config(call_of(node) or node):
                yield found


def successor_of(name: str) -> str:
    return _CLASSES.get(name.removesuffix("_initializer").replace("_", "").lower(), "")


def _initializer(node: ast.expr) -> Initializer | None:
    root = _stale_names.root_of(node)
    aliases = [binding for binding in bindings_of(root) if isinstance(binding, ast.alias)]
    if not aliases or len(aliases) < len(bindings_of(root)):
        return None
    # Of an import and its fallback, the first is the one that runs: TensorFlow still has both modules.
    first = min(aliases, key=place)
    start = root.id if _stale_names.binds_root(first) else _stale_names.path_of(first)
    match = _PATH.fullmatch(start + ast.unparse(node).removeprefix(root.id))
    return Initializer(node, match[0], successor_of(match[2]), not match[1]) if match else None
