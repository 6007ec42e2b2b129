"""The initializers of `tensorflow.python.ops.init_ops` and `init_ops_v2`, and their counterparts in Keras."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from savemend.catalog.functions import successor_of
from savemend.rules.api import _stale_names, _tensorflow_functions
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, bound_name
from savemend.syntax.tree import call_of, is_stored, parent, place

_MODULES = frozenset({"init_ops", "init_ops_v2"})
_PATH = re.compile(r"tensorflow\.python\.ops\.init_ops(_v2)?\.(\w+)")


class Initializer(NamedTuple):
    node: ast.expr  # the class or the function, which need not be called
    path: str
    successor: str  # empty if Keras has none
    is_first_version: bool


def in_configs(module: Module) -> Iterator[Initializer]:
    """Those that Keras writes into a layer's config. One that is only given to `add_weight` does no harm."""
    aliases = (
        alias for alias in module.all(ast.alias) if _MODULES.intersection(_stale_names.path_of(alias).split("."))
    )
    for name in sorted({bound_name(alias) for alias in aliases}):
        for read in module.names(name):
            node: ast.expr = read
            while isinstance(above := parent(node), ast.Attribute):
                node = above
            found = None if is_stored(read) else _initializer(node)
            if found and _tensorflow_functions.goes_into_config(call_of(node) or node):
                yield found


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
