"""Names the layer class that stands for a `Lambda`, from what its author called it or from what it does."""

import ast
import re
from itertools import count

from savemend import inference
from savemend.catalog.keras_api import LAYERS, words
from savemend.editing import naming
from savemend.errors import NoFix
from savemend.inference.values import Kind
from savemend.rules.lambdas import _captures, _functions, _lambda_files
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax import signatures
from savemend.syntax.tree import ancestors, call_of, inside, last_name, literal, module_of, parent, statement_of, where

_OPERATIONS = {
    ast.Add: "Shift",
    ast.Sub: "Shift",
    ast.Mult: "Scale",
    ast.Div: "Scale",
    ast.Pow: "Power",
    ast.MatMult: "Project",
}
_VAGUE = words("f fn func function h hidden inner layer model net out output outputs result x y z")
# The name alone may well be that of a coefficient. Those that Keras derives from it are not.
_AUTOMATIC_NAME = re.compile(r"lambda(_\d+|_%d|_\{\w*\})?(_loss)?")
_DERIVED_NAME = re.compile(r"val_lambda_\w+|lambda(_\d+)?_(input|acc|\w*accuracy|mae|mse|mean_\w+)|lambda_\d+_loss")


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
    numbered = (f"{wish}Function{number if number > 1 else ''}" for number in count(1))
    wishes = wishes or [next(name for name in numbered if not may_clash(name, layer.call))]
    return naming.lasting(layer.call, *wishes, meaning=meaning)


def may_clash(cls: str, call: ast.Call) -> bool:
    """Whether a layer of this class may take the automatic name of another, or its key in a file of weights."""
    stem, index = naming.snake_case(cls), module_of(call).index
    for module in index.modules(index.mentioning(cls)):
        is_defined = any(other.name == cls for other in module.all(ast.ClassDef))
        if is_defined or any(map(call_of, [*module.names(cls), *module.attributes(cls)])):
            return True
    return not _captures.has_name(call) and bool(index.quoting(re.compile(rf"{stem}(?:_[\d{{%]|_?$)").match))


def word_for(node: ast.expr) -> str:
    """What to call a value that the layer is given."""
    if isinstance(node, ast.Subscript):
        key = literal(node.slice)
        is_size = Kind.SHAPE in inference.values_of(node.value)
        return key if isinstance(key, str) else "size" if is_size else word_for(node.value).removesuffix("s")
    return "shape" if isinstance(node, ast.Call) else last_name(node) or "value"


def require_free_to_rename(layer: LambdaLayer) -> None:
    """The layer gets another class and, if it has no name, another automatic one."""
    if test := _functions.treated_as_lambda(layer):
        raise NoFix("layer-must-stay-a-lambda", f"{where(test)} may need it to be a `Lambda`")
    if _captures.has_name(layer.call) or signatures.has_splat(layer.call):
        return
    home = module_of(layer.call)
    for module in home.index.modules(home.index.quoting(lambda text: text.startswith(("lambda", "val_lambda")))):
        names_layers = module is home or bool(module.attributes("get_layer"))
        for constant in module.all(ast.Constant):
            text = str(constant.value)
            is_prefix = text == "lambda_" and isinstance(parent(constant), ast.JoinedStr | ast.BinOp)
            if _DERIVED_NAME.fullmatch(text) or (names_layers and (is_prefix or _AUTOMATIC_NAME.fullmatch(text))):
                raise NoFix(
                    "automatic-lambda-name-is-used",
                    f"{where(constant)} may refer to it by its automatic name, which would change",
                )


def renamed_in_signature(layer: LambdaLayer) -> list[str]:
    """The sentence for an unsafe fix's summary, if there is need of one."""
    is_renamed = _lambda_files.renames_served_tensor(layer)
    return ["On Keras 2, that can rename an input or an output in the SavedModel's signature."] * is_renamed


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
