"""Names the layer class that stands for a `Lambda`, from what its author called it or from what it does."""

import ast
import re

from savemend.analysis import inference, signatures
from savemend.analysis.captures import LambdaLayer
from savemend.analysis.keras_api import LAYERS, words
from savemend.analysis.tree import (
    ancestors,
    call_of,
    inside,
    last_name,
    literal,
    module_of,
    parent,
    statement_of,
    where,
)
from savemend.editing import naming
from savemend.errors import NoFix

_OPERATIONS = {
    ast.Add: "Shift",
    ast.Sub: "Shift",
    ast.Mult: "Scale",
    ast.Div: "Scale",
    ast.Pow: "Power",
    ast.MatMult: "Project",
}
_VAGUE = words("f fn func function h hidden inner layer model net out output outputs result x y z")
_AUTOMATIC_NAME = re.compile(r"lambda(_\d+)?(_(loss|accuracy))?")


def choose(layer: LambdaLayer, meaning: object) -> str:
    statement = statement_of(layer.call)
    target = last_name(statement.targets[0]) if isinstance(statement, ast.Assign) else None
    is_result = statement is parent(layer.call) or statement is parent(call_of(layer.call) or statement)
    function = (
        layer.function.args[0] if isinstance(layer.function, ast.Call) and layer.function.args else layer.function
    )
    given = literal(signatures.argument(layer.call, None, "name"))
    own = [last_name(function), re.sub(r"_?\d+$", "", given) if isinstance(given, str) else None]
    hints = [*own, _called_in(layer), target if is_result else None, _operation_in(layer)]
    wish = next(filter(None, (naming.camel_case(hint) for hint in hints if hint and hint.lower() not in _VAGUE)))
    wishes = [name for name in (wish, f"{wish}Layer") if name not in LAYERS and not may_clash(name, layer.call)]
    return naming.lasting(layer.call, *wishes or [f"{wish}Function"], meaning=meaning)


def may_clash(cls: str, call: ast.Call) -> bool:
    """Whether the automatic name of a layer of this class may be one that the program gives to another."""
    stem, index = naming.snake_case(cls), module_of(call).index
    is_unnamed = signatures.argument(call, None, "name") is None
    return is_unnamed and bool(index.containing(stem, rf"""['"]{stem}(?:_[\d{{%]|_?['"])"""))


def word_for(node: ast.expr) -> str:
    """What to call a value that the layer is given."""
    if isinstance(node, ast.Subscript):
        key = literal(node.slice)
        return (
            key
            if isinstance(key, str)
            else "size"
            if "shape" in ast.unparse(node)
            else word_for(node.value).removesuffix("s")
        )
    return "shape" if isinstance(node, ast.Call) else last_name(node) or "value"


def require_free_to_rename(layer: LambdaLayer) -> None:
    """A layer without a name is called after its class."""
    if signatures.argument(layer.call, None, "name") or signatures.has_splat(layer.call):
        return
    index = module_of(layer.call).index
    for module in index.modules(sorted({module_of(layer.call).path, *index.mentioning("get_layer", "['\"]lambda")})):
        for constant in module.all(ast.Constant):
            if isinstance(constant.value, str) and _AUTOMATIC_NAME.fullmatch(constant.value):
                raise NoFix("unnamed", f"{where(constant)} may refer to it by its automatic name, which would change")


def _called_in(layer: LambdaLayer) -> str | None:
    body = getattr(layer.definition and layer.definition.node, "body", None)
    if not isinstance(body, ast.Call):
        return None
    name = last_name(body.func)
    return name if inference.callee(body) or not name else f"apply_{name}"


def _operation_in(layer: LambdaLayer) -> str:
    body = getattr(layer.definition and layer.definition.node, "body", None)
    if not isinstance(body, ast.expr):
        return "Transform"
    found = {
        _OPERATIONS.get(type(node.op), "Transform") for node in inside(body, ast.BinOp) if not _is_index(node, body)
    }
    if not isinstance(body, ast.BinOp):
        return "Slice" if isinstance(body, ast.Subscript) else "Transform"
    return "Affine" if found == {"Scale", "Shift"} else found.pop() if len(found) == 1 else "Transform"


def _is_index(node: ast.expr, body: ast.expr) -> bool:
    return node is not body and any(isinstance(above, ast.Subscript) for above in ancestors(node, body))
