"""Rewrites the uses of a `tf.Variable` that a Keras 3 variable doesn't support, in ways that suit both."""

import ast

from savemend.editing import fragments, naming, spelling
from savemend.editing.editor import Editor
from savemend.editing.fragments import fragment, operand
from savemend.errors import NoFix
from savemend.rules.variables._variable_uses import SCATTERING_METHODS, Adaptation, Change
from savemend.syntax.tree import is_lookup, where


def adapt(editor: Editor, adaptation: Adaptation) -> None:
    change, node = adaptation

    def spell(name: str) -> str:
        return spelling.spell(editor, f"tensorflow.{name}", node)

    match change, node:
        case Change.CONVERT, _:
            editor.surround(node, f"{spell('convert_to_tensor')}(", ")")
        case Change.CONVERT_EACH, _:
            each = naming.local(node, "weight", "w")
            editor.surround(node, f"[{spell('convert_to_tensor')}({each}) for {each} in ", "]")
        case Change.AS_DTYPE, _:
            editor.surround(node, f"{spell('as_dtype')}(", ")")
        case Change.REMOVE, ast.stmt():
            editor.remove_with_its_block(node)
        case Change.SET_VALUE, ast.Call(args=[variable, value]):
            editor.replace(node, f"{operand(variable)}.assign({fragment(value)})")
        case _, ast.Call(func=ast.Attribute(value=variable, attr="get_shape")):
            editor.replace(node, f"{operand(variable)}.shape")
        case _, ast.Call(func=ast.Attribute(value=variable, attr="read_value" | "value")):
            editor.replace(node, f"{spell('convert_to_tensor')}({fragment(variable)})")
        case _, ast.Call(func=ast.Attribute(value=variable, attr="sparse_read"), args=[indices]):
            editor.replace(node, f"{spell('gather')}({fragment(variable)}, {fragment(indices)})")
        case _, ast.Call(func=ast.Attribute(value=variable, attr=method), args=[_, _] as given) if (
            method in SCATTERING_METHODS and is_lookup(variable)
        ):
            scattered = f"{spell(f'tensor_{method}')}({', '.join(map(fragment, [variable, *given]))})"
            lead, tail = fragments.surroundings(node)
            editor.replace(node, fragments.call(f"{operand(variable)}.assign", [scattered], node, lead=lead, tail=tail))
        case _:
            raise NoFix(
                "variable-use-has-no-equivalent", f"the use at {where(node)} has no equivalent on a Keras 3 variable"
            )
