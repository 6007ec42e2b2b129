"""Takes a layer out of the `Lambda` that does nothing after applying it."""

import ast

from savemend import inference
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.inference import kinds
from savemend.rules.lambdas import _functions, _layer_names
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax.tree import call_of, inside, is_within


def apply_directly(editor: Editor, layer: LambdaLayer) -> ast.expr | None:
    """Returns the layer that is now applied by itself, or None if the `Lambda` is more than that."""
    if len(layer.call.args) + len(layer.call.keywords) > 1:
        return None
    match layer.function:
        case ast.Lambda(args=ast.arguments(args=[only]), body=ast.Call(func=inner, args=[given], keywords=[])):
            is_whole = isinstance(given, ast.Name) and given.id == only.arg
            if only.arg in {name.id for name in inside(inner, ast.Name)}:
                return None
        case ast.Name() | ast.Attribute() as inner if layer.definition is None:
            is_whole, given = True, inner
        case _:
            return None
    reads = [read for outer in _functions.outers(layer) if outer.has_weights for read in outer.reads]
    if not all(map(kinds.is_layer, kinds.known(inference.values_of(inner)))) or not all(
        is_within(r, inner) for r in reads
    ):
        return None
    if is_whole:
        _layer_names.require_free_to_rename(layer)
        editor.replace(layer.call, fragments.operand(inner))
    elif (application := call_of(layer.call)) and isinstance(layer.function, ast.Lambda):
        editor.replace(layer.function.body, fragments.fragment(given))
        editor.surround(application, f"{fragments.operand(inner)}(", ")")
    else:
        return None
    return inner
