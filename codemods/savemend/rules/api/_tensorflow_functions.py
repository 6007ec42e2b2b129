"""TensorFlow's own activations and initializers, which Keras 3 can write into a config but can't read back."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.catalog.functions import ACTIVATIONS, BUILT_IN, INITIALIZERS
from savemend.facts import objects
from savemend.facts.saving import fate
from savemend.inference import uses
from savemend.inference.uses import Role, Use
from savemend.project import search
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bound_name, function_of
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

_SETTINGS = ("activation", "_initializer")
_FUNCTION = re.compile(r"tensorflow(\.nn|\.math)?\.[a-z]\w*")
_NO_FUNCTIONS = re.compile(r".*(\d|\.(bool|compat|double|half|keras|math|newaxis|nn|string))")


def mentions(module: Module) -> Iterator[tuple[ast.expr, str]]:
    """Each TensorFlow function that is handed on, or initializer that is made, with its name."""
    imported = sorted({bound_name(alias) for alias in module.all(ast.alias)})
    nodes: list[ast.Attribute | ast.Name] = [
        *module.all(ast.Attribute),
        *(n for w in imported for n in module.names(w)),
    ]
    for node in nodes:
        if not (call_of(node) or isinstance(parent(node), ast.Attribute) or is_stored(node)):
            name = inference.imported_name(node)
            if _FUNCTION.fullmatch(name) and (
                name.rpartition(".")[2] in ACTIVATIONS or not _NO_FUNCTIONS.fullmatch(name)
            ):
                yield node, name.rpartition(".")[2]
    for call in inference.calls_of(module, *(f"tensorflow.{name}" for name in INITIALIZERS)):
        yield call, objects.word_called(call)


def custom_names(module: Module) -> Iterator[ast.Constant]:
    """Each name of an activation that only `get_custom_objects()` knows, where it is given to a layer."""
    keys = _custom_keys(module.index) - BUILT_IN
    for name in (c for c in module.all(ast.Constant) if c.value in keys and is_setting(c)):
        call, is_activation = signatures.call_passing(name), _keyword_of(name).endswith("activation")
        if is_activation and call and inference.callee(call).startswith("keras.layers."):
            yield name


@per_run
def _custom_keys(index: Index) -> set[object]:
    """The keys that the files which use `get_custom_objects` put into any dict."""
    keys: list[ast.expr | None] = []
    for module in search.modules(index, "get_custom_objects"):
        keys += [key for mapping in module.all(ast.Dict) for key in mapping.keys]
        keys += [item.slice for item in module.all(ast.Subscript) if is_stored(item)]
    return {key.value for key in keys if isinstance(key, ast.Constant)}


def is_setting(node: ast.expr) -> bool:
    """Whether `node` is given where Keras's layers take an activation or an initializer."""
    return _keyword_of(node).endswith(_SETTINGS)


def _keyword_of(node: ast.expr) -> str:
    above, call = parent(node), signatures.call_passing(node)
    if isinstance(above, ast.keyword):
        return above.arg or ""
    position = {"Activation": 0, "Dense": 1}.get(objects.word_called(call))
    return "activation" if call and position is not None and call.args[position : position + 1] == [node] else ""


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
        for module in index.modules(index.reading(node.id)):
            spread = (k.value for k in module.all(ast.keyword) if k.arg is None and last_name(k.value) == node.id)
            yield from (each for each in spread if inference.values_of(each) & held)


def _is_under_setting_key(node: ast.expr) -> bool:
    above = parent(node)
    key = above.keys[above.values.index(node)] if isinstance(above, ast.Dict) and node in above.values else None
    return str(literal(key)).endswith(_SETTINGS)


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
