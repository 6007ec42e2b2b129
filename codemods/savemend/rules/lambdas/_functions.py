"""What a `Lambda` layer's function needs from around it, and whether the layer can be loaded as it is."""

import ast
from dataclasses import dataclass

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts import objects, registry, tensors
from savemend.facts.saving import fate, files
from savemend.facts.saving.files import FileKind
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import NOTHING, Closure, Values
from savemend.rules.lambdas import _captures
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, bindings_of, free_names, owner_of, scope_of
from savemend.syntax.tree import (
    Def,
    Function,
    Loop,
    ancestors,
    call_of,
    inside,
    is_stored,
    is_within,
    literal,
    method_call_on,
    module_of,
    parent,
    place,
    statement_of,
)


@dataclass(frozen=True)
class Outer:
    """One value that the function takes from around it."""

    reads: tuple[ast.expr, ...]

    @property
    def values(self) -> Values:
        return inference.values_of(self.reads[0])

    @property
    def has_weights(self) -> bool:
        return kinds.has_weights(self.values)

    @property
    def is_changed(self) -> bool:
        """By the function itself."""
        stores = (
            n for read in self.reads for n in (read, parent(read)) if isinstance(n, ast.Attribute | ast.Subscript)
        )
        grows = any(method_call_on(read, "append", "extend", "insert", "setdefault", "update") for read in self.reads)
        return not self.has_weights and (grows or any(map(is_stored, stores)))

    @property
    def is_variable(self) -> bool:
        return any(map(kinds.is_variable, self.values))


def standalone(module_calls: list[ast.Call]) -> list[LambdaLayer]:
    """The layers that are part of a model's own config, and whose inputs are in order."""
    found = (_captures.read(call) for call in module_calls if not fate.is_rebuilt_by_parent(call))
    return [layer for layer in found if layer and not layer.captures]


def outers(layer: LambdaLayer) -> list[Outer]:
    """The function's locals from other scopes, and the layers and variables among its globals."""
    if layer.definition is None:
        return []
    function, tree = layer.definition.node, module_of(layer.definition.node).tree
    names = free_names(function)
    if layer.definition.receiver:
        names += [
            name for name in inside(function, ast.Name) if bindings_of(name) == signatures.positional(function)[:1]
        ]
    groups: dict[str, list[ast.expr]] = {}
    taken: list[ast.expr] = []
    for name in sorted(names, key=place):
        if any(is_within(name, read) for read in taken):
            continue  # as `order` is, in `gains[order[0]]`
        is_local = any(owner_of(b) is not tree and not isinstance(b, ast.alias) for b in bindings_of(name))
        node = _widest(name, set(names), function)
        if is_local or kinds.has_weights(inference.values_of(node)):
            groups.setdefault(ast.unparse(node), []).append(node)
            taken.append(node)
    return [Outer(tuple(reads)) for reads in groups.values()]


def hidden_state(layer: LambdaLayer) -> list[ast.expr]:
    """The layers and variables that the function uses, and that no other part of the model is seen to hold."""
    used = [outer.reads[0] for outer in outers(layer) if outer.has_weights]
    used += [
        node for node in (layer.function, *settings(layer).values()) if kinds.has_weights(inference.values_of(node))
    ]
    return [node for node in used if not _is_wired_in(node)]


def is_held_by_keras_3(node: ast.expr, layer: LambdaLayer) -> bool:
    """Keras 3 tracks a layer that is the function itself, or one of `arguments`."""
    values = containers.contents(inference.values_of(node))
    return node in (layer.function, *layer.entries.values()) and not any(map(kinds.is_variable, values))


def is_frozen_model(node: ast.expr) -> bool:
    """As the network of a perceptual loss is, which the program loads for itself."""
    values = kinds.known(inference.values_of(node))
    makers = filter(None, (getattr(value, "call", None) for value in values))
    flags = (parent(use.node) for maker in makers for use in uses.follow(maker, through_self=True))
    stores = [
        flag for flag in flags if isinstance(flag, ast.Attribute) and flag.attr == "trainable" and is_stored(flag)
    ]
    is_frozen = bool(stores) and all(literal(getattr(parent(store), "value", None)) is False for store in stores)
    return is_frozen and all(objects.sort_of_value(value) is objects.Sort.MODEL for value in values)


def treated_as_lambda(layer: LambdaLayer) -> ast.AST | None:
    """A place that tells a `Lambda` by its class, or reads what only this one has."""
    members = (parent(use.node) for use in uses.follow(layer.call, through_self=True))
    if own := next((m for m in members if isinstance(m, ast.Attribute) and m.attr in ("function", "arguments")), None):
        return own
    index = module_of(layer.call).index
    modules = index.modules(sorted(set(index.mentioning("Lambda")) & set(index.mentioning("isinstance"))))
    tests = (call for module in modules for call in inference.calls_of(module, "builtins.isinstance"))
    named = (part for test in tests for given in test.args[1:] for part in getattr(given, "elts", [given]))
    return next((part for part in named if _captures.LAMBDA in inference.external_names(part)), None)


def settings(layer: LambdaLayer) -> dict[str, ast.expr]:
    """What the function is given by name besides its input: its defaults, what `partial` binds, and `arguments`."""
    given: dict[str, ast.expr] = {}
    if layer.definition:
        defaults = signatures.defaults(layer.definition.node).items()
        is_inline = is_copied(layer)
        given = {p.arg: value for p, value in defaults if is_inline and p.arg not in ("mask", "training")}
    elif isinstance(layer.function, ast.Call) and inference.callee(layer.function) == "functools.partial":
        given = {keyword.arg: keyword.value for keyword in layer.function.keywords if keyword.arg}
    return given | layer.entries


def is_copied(layer: LambdaLayer) -> bool:
    """Whether a layer class must take over the function's body, because it can't just call the function."""
    function = layer.definition.node if layer.definition else None
    if function is None:
        return False
    is_top_level = isinstance(function, Def) and isinstance(scope_of(function), ast.Module)
    return not is_top_level or any(outer.has_weights for outer in outers(layer))


def fails_to_load(layer: LambdaLayer) -> bool:
    index = module_of(layer.call).index
    if not files.rebuilds_from_configs(index) or not fate.is_saved(layer.call, objects.Sort.LAYER):
        return False
    function = layer.definition.node if layer.definition else None
    is_unsafe = any(files.loaders(index)) and all(loader.is_unsafe for loader in files.loaders(index))
    is_bound = layer.definition is not None and layer.definition.receiver is not None
    on_keras_2 = function is not None and not is_bound and (is_unsafe or not files.may_use(index, FileKind.KERAS))
    if isinstance(function, ast.Lambda):
        needs_more = signatures.defaults(function) or any(map(bindings_of, free_names(function)))
        on_keras_3 = is_unsafe and not needs_more
    elif function:
        is_known = registry.is_registered(function) or files.is_provided(index, function.name)
        on_keras_3 = is_known and not is_bound and not outers(layer)
    else:
        on_keras_3 = any(name.startswith("keras.activations.") for name in inference.external_names(layer.function))
    return not {2: on_keras_2, 3: on_keras_3}.get(index.keras or 0, on_keras_2 and on_keras_3)


def may_change_later(outer: Outer, layer: LambdaLayer) -> bool:
    """Whether the function sees another value once the model is built than when the layer is made."""
    for name in inside(outer.reads[0], ast.Name):
        for binding in (b for first in bindings_of(name)[:1] for b in bindings_in(owner_of(first), name.id)):
            loops = (
                above for above in ancestors(layer.call) if isinstance(above, Loop | ast.comprehension | ast.ListComp)
            )
            if place(binding) > place(layer.call) or any(is_within(binding, loop) for loop in loops):
                return True
    return False


def is_shared(node: ast.expr, layer: LambdaLayer) -> bool:
    """Whether these weights are also used elsewhere in a graph, so that two configs would each hold them."""
    makers = filter(None, (getattr(value, "call", None) for value in inference.values_of(node)))
    function = layer.definition.node if layer.definition else layer.call
    found = (use.node for maker in makers for use in uses.follow(maker) if use.role is Role.USED)
    in_lambdas = (
        any(inference.callee(above) == _captures.LAMBDA for above in ancestors(use))
        for use in found
        if not is_within(use, function)
    )
    return any(in_lambdas) or _is_wired_in(node)


def is_wrapped(layer: LambdaLayer) -> bool:
    """Whether it goes into a wrapper such as `TimeDistributed`, which asks for its output shape."""
    calls = (signatures.call_passing(use.node) for use in uses.follow(layer.call) if use.role is Role.USED)
    return any(call and inference.callee(call).startswith("keras.layers.") for call in calls)


def tuple_depth(values: Values) -> int:
    """2 if `values` are always tuples of tuples, 1 if always tuples, and otherwise 0."""

    def are_tuples(found: Values) -> bool:
        return bool(found) and all(isinstance(getattr(value, "node", None), ast.Tuple) for value in found)

    return are_tuples(values) * (1 + are_tuples(containers.item(values, None)))


def is_changed_by_json(values: Values, levels: int = 3) -> bool:
    """JSON has no sets, and turns the keys of a dict into strings."""
    for value in values:
        node = getattr(value, "node", None)
        keys = inference.values_of_any(filter(None, node.keys)) if isinstance(node, ast.Dict) else NOTHING
        if isinstance(node, ast.DictComp):
            keys = inference.values_of(node.key)
        has_numbers = any(
            containers.is_integer(key) or type(literal(getattr(key, "node", None))) is float for key in keys
        )
        is_built_in = getattr(value, "callee", None) in ("builtins.set", "builtins.frozenset")
        if has_numbers or is_built_in or isinstance(node, ast.Set | ast.SetComp):
            return True
    inner = containers.item(frozenset(filter(containers.is_container, values)), None)
    return bool(levels and inner) and is_changed_by_json(inner, levels - 1)


def makes_weights(function: Function) -> bool:
    return any(kinds.has_weights(inference.values_of(call)) for call in inside(function, ast.Call))


def _widest(name: ast.Name, outer: set[ast.Name], function: Function) -> ast.expr:
    """From `config` to `config.sizes[0]`, and from a Keras tensor to the dimension that is read from it."""
    node: ast.expr = name
    while not kinds.has_weights(inference.values_of(node)) or not _is_itself_state(node):
        above = parent(node)
        is_item = isinstance(above, ast.Subscript) and above.value is node and outer.issuperset(inside(above, ast.Name))
        is_shape_query = isinstance(above, ast.Call) and inference.callee(above) in frameworks.STATIC_QUERIES
        if isinstance(above, ast.Attribute) and call_of(above):
            if above.attr in ("as_list", "get_shape"):
                above = call_of(above)
            elif not (classes.is_self(node) or kinds.has_weights(inference.values_of(above))):
                break
        elif not (isinstance(above, ast.Attribute) or is_item or (is_shape_query and tensors.is_symbolic(node))):
            break
        assert isinstance(above, ast.expr)
        if not classes.is_self(node) and _is_guarded(above, function):
            break
        node = above
    return node


def _is_guarded(lookup: ast.expr, function: Function) -> bool:
    """As in `gains[key] if key in gains else 1`, where looking it up beforehand may raise."""
    names = {name.id for name in inside(lookup, ast.Name)}
    for above in ancestors(lookup, function):
        if isinstance(above, ast.Try):
            return True
        test = above.values[0] if isinstance(above, ast.BoolOp) else getattr(above, "test", None)
        if test and not is_within(lookup, test) and names & {name.id for name in inside(test, ast.Name)}:
            return True
    return False


def _is_itself_state(node: ast.expr) -> bool:
    return not any(map(containers.is_container, inference.values_of(node))) or not isinstance(
        parent(node), ast.Subscript
    )


def _is_wired_in(node: ast.expr) -> bool:
    values = containers.contents(inference.values_of(node))
    makers = [
        value.call for value in values if not isinstance(value, Closure) and hasattr(value, "call") and value.call
    ]
    applications = (call_of(use.node) for maker in makers for use in uses.follow(maker, through_self=True))
    # A call whose result is thrown away only builds the layer.
    kept = (call for call in applications if call and not isinstance(statement_of(call), ast.Expr))
    return any(any(map(tensors.is_symbolic, call.args)) for call in kept)
