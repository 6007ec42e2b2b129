"""Gives a `Lambda` layer its captured tensors as inputs, wherever it is applied."""

import ast

from savemend import inference
from savemend.editing import argument_lists, fragments, naming
from savemend.editing.editor import Editor, span_of
from savemend.editing.fragments import fragment
from savemend.errors import NoFix
from savemend.inference import classes
from savemend.inference.values import Closure, Kind
from savemend.rules.lambdas import _captures, _dtypes
from savemend.rules.lambdas._captures import Capture, LambdaLayer, Way
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_at, bindings_in, bindings_of, function_of, owner_of, reads_of
from savemend.syntax.tree import (
    Comprehension,
    Loop,
    ancestors,
    code,
    inside,
    is_lookup,
    is_within,
    module_of,
    place,
    runs_whenever,
    statement_of,
    where,
)


def pass_as_inputs(editor: Editor, layer: LambdaLayer, sites: list[ast.Call], *, flat: bool) -> str:
    """Rewrite each application. Returns the new text of the arguments of one that follows the layer directly."""
    tensors = [_tensor_code(editor, layer, capture, sites) for capture in layer.captures]
    tail = ""
    for site in sites:
        given = signatures.argument(site, 0, "inputs")
        assert given is not None
        own = [fragment(part) for part in given.elts] if flat and isinstance(given, ast.List | ast.Tuple) else []
        if own:
            editor.replace(given, f"[{', '.join([*own, *tensors])}]")
        else:
            editor.surround(given, "[", f", {', '.join(tensors)}]")
        if site.func is layer.call:
            tail = f"{fragments.surroundings(layer.call)[1]}[, {', '.join(tensors)}]"
    editor.witness = span_of(statement_of(sites[0]))
    return tail


def rewrite_layer(editor: Editor, layer: LambdaLayer, function: str | None, tail: str) -> None:
    """Give the `Lambda(...)` call its new function, and take the tensors out of its `arguments`."""
    call = layer.call
    changes: dict[ast.expr, str | None] = {layer.function: function} if function else {}
    moved = [capture.tensor for capture in layer.captures if capture.way is Way.ARGUMENT]
    given = signatures.argument(call, 3, "arguments")
    if moved and layer.arguments and given:
        rest = argument_lists.without_entries(layer.arguments, moved)
        if given is layer.arguments:
            changes[given] = rest if _count(layer.arguments) > len(moved) else None
        elif _is_only_reader(given, layer.arguments):
            editor.replace(layer.arguments, rest)
        else:
            raise NoFix("lambda-arguments-are-shared", f"`{code(given)}` is also used elsewhere")
    if (shape := signatures.argument(call, 1, "output_shape")) and _is_function(shape):
        changes[shape] = _first_shape_only(shape, layer)
    # A layer casts its inputs to its own dtype, which never happened to the captured tensor.
    is_cast = any(_dtypes.of_tensor(capture.tensor) in ("float16", "float64") for capture in layer.captures)
    added = ["autocast=False"] if is_cast and not {"autocast", "dtype"} & {k.arg for k in call.keywords} else []
    if changes or added:
        editor.replace(call, argument_lists.changed_call(call, changes, added, tail=tail or None))


def _count(mapping: ast.Dict | ast.Call) -> int:
    return len(mapping.values if isinstance(mapping, ast.Dict) else signatures.arguments(mapping))


def _is_only_reader(given: ast.expr, mapping: ast.expr) -> bool:
    bindings = bindings_of(given) if isinstance(given, ast.Name) else []
    return (
        len(bindings) == 1 and statement_of(bindings[0]) is statement_of(mapping) and reads_of(bindings[0]) == [given]
    )


def _is_function(shape: ast.expr) -> bool:
    values = inference.values_of(shape)
    if all(isinstance(value, Closure) for value in values):
        return True
    if any(isinstance(value, Closure) or value in (Kind.UNKNOWN, Kind.OPEN) for value in values):
        raise NoFix(
            "output-shape-may-be-a-function",
            "`output_shape` may be a function, which would now be given a list of shapes",
        )
    return False


def _first_shape_only(shape: ast.expr, layer: LambdaLayer) -> str:
    name = naming.local(layer.call, "shapes", "input_shapes")
    if isinstance(shape, ast.Lambda) and len(parameters := signatures.named(shape)) == 1:
        return f"lambda {name}: {fragment(shape.body, dict.fromkeys(reads_of(parameters[0]), f'{name}[0]'))}"
    return f"lambda {name}: {fragments.operand(shape)}({name}[0])"


def _tensor_code(editor: Editor, layer: LambdaLayer, capture: Capture, sites: list[ast.Call]) -> str:
    """Code that gives, at each application, the tensor that the function would have seen."""
    tensor = capture.tensor
    _captures.require_always_tensor(capture)
    if module_of(tensor) is not module_of(layer.call) or any(module_of(s) is not module_of(tensor) for s in sites):
        raise NoFix(
            "tensor-is-in-another-file", f"`{code(tensor)}` belongs to another file than the one that applies the layer"
        )
    if capture.way is Way.CLOSURE:
        if all(_is_same_variable(name, site) for name in inside(tensor, ast.Name) for site in sites):
            return fragment(tensor)
    elif (all(site.func is layer.call for site in sites) and is_within(tensor, layer.call)) or (
        is_lookup(tensor) and all(_is_unchanged(name, site) for name in inside(tensor, ast.Name) for site in sites)
    ):
        return fragment(tensor)
    elif _can_be_named(tensor, sites):
        name = naming.lasting(tensor, capture.name, f"{capture.name}_tensor")
        editor.insert_before(statement_of(tensor), f"{name} = {fragment(tensor)}")
        return name
    raise NoFix(
        "tensor-is-out-of-reach", f"`{code(tensor)}` can't be reached where the layer is applied, at {where(sites[0])}"
    )


def _is_same_variable(name: ast.Name, site: ast.Call) -> bool:
    if classes.is_self(name):
        method = classes.method_around(site)
        return method is not None and classes.self_name(method) == name.id
    owners = {owner_of(binding) for binding in bindings_of(name)}
    return {owner_of(binding) for binding in bindings_at(site, name.id)} == owners


def _is_unchanged(name: ast.Name, site: ast.Call) -> bool:
    if not _is_same_variable(name, site) or not _shares_loops(name, site):
        return False
    bindings = bindings_of(name)
    later = (
        [other for other in bindings_in(owner_of(bindings[0]), name.id) if place(other) > place(name)]
        if bindings
        else []
    )
    in_same_function = function_of(name) is function_of(site)
    return not [b for b in later if not in_same_function or b in bindings_at(site, name.id)]


def _can_be_named(tensor: ast.expr, sites: list[ast.Call]) -> bool:
    statement = statement_of(tensor)
    is_near = all(function_of(site) is function_of(statement) and _shares_loops(tensor, site) for site in sites)
    functions = [above for above in ancestors(tensor, statement) if isinstance(above, ast.Lambda)]
    return is_near and runs_whenever(functions[0] if functions else tensor, statement)


def _shares_loops(node: ast.AST, site: ast.Call) -> bool:
    return all(is_within(site, above) for above in ancestors(node) if isinstance(above, Loop | Comprehension))
