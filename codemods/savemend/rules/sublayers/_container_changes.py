"""Turns a container of layers into one that both generations follow."""

import ast

from savemend import inference
from savemend.editing import fragments, members, naming, spelling
from savemend.editing.editor import LAST, Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import classes
from savemend.rules.sublayers import _holders
from savemend.rules.sublayers._holders import Holder
from savemend.syntax import signatures
from savemend.syntax.tree import Def, code, inside, is_stored, literal, method_call_on, parent, statement_of, where

_ANY_COUNT_WIDTH = 4
_ONLY_COUNT_OR_WALK = frozenset(f"builtins.{name}" for name in ("enumerate", "len", "list", "sorted", "tuple", "zip"))


def set_to_list(editor: Editor, holder: Holder, cls: ast.ClassDef) -> None:
    for use in (*holder.references, *_holders.outside_uses(cls, holder.name)):
        above, call = parent(use), signatures.call_passing(use)
        if is_stored(use):
            _listed(editor, getattr(above, "value", use))
        elif adding := method_call_on(use, "add", "update"):
            method = "append" if getattr(above, "attr", "") == "add" else "extend"
            editor.replace(adding.func, f"{fragments.fragment(use)}.{method}")
        elif not (
            isinstance(above, ast.For | ast.comprehension) or (call and inference.callee(call) in _ONLY_COUNT_OR_WALK)
        ):
            raise NoFix("set-is-needed", f"{where(use)} may need it to be a set")


def keys_to_text(editor: Editor, holder: Holder, cls: ast.ClassDef) -> bool:
    """Returns whether the keys sort as they did, which is the order of the weights on Keras 2."""
    numbers = _holders.integer_keys(holder)
    width = _padding(numbers or [])
    padding = f".zfill({width})" if width else ""
    found = set(_holders.keys(holder.references))
    for use in (*holder.references, *_holders.outside_uses(cls, holder.name)):
        above, call = parent(use), signatures.call_passing(use)
        if is_stored(use) and isinstance(getattr(above, "value", None), ast.Dict | ast.DictComp):
            continue
        if isinstance(above, ast.Subscript) and above.value is use:
            found.add(above.slice)
        elif isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.In | ast.NotIn) and above.left is not use:
            found.add(above.left)
        elif getting := method_call_on(use, "get"):
            found.add(getting.args[0])
        elif not (method_call_on(use, "values") or (call and inference.callee(call) == "builtins.len")):
            raise NoFix("keys-are-used-as-they-are", f"{where(use)} may use its keys as they are")
    for key in found:
        if any(isinstance(part.op, ast.Div) for part in inside(key, ast.BinOp)):
            raise NoFix(
                "key-is-a-quotient", f"the key at {where(key)} is a float, which finds an integer key but not its text"
            )
        if type(value := literal(key)) in (int, float):
            editor.replace(key, style_of(key).string(str(value).zfill(width)))
        elif not isinstance(value, str):
            is_bare = isinstance(key, ast.Tuple) and not code(key).startswith("(")
            editor.surround(key, "str((" if is_bare else "str(", "))" if is_bare else f"){padding}")
    return numbers is not None and all(number is None or number >= 0 for number in numbers)


def _padding(numbers: list[int | None]) -> int:
    """The width at which these sort as text in the same order, or 0 if they do anyway."""
    widths = {_ANY_COUNT_WIDTH if number is None else len(str(number)) for number in numbers}
    return max(widths) if len(widths) > 1 or None in numbers else 0


def renew(editor: Editor, holder: Holder, cls: ast.ClassDef) -> bool:
    """Returns whether the list keeps its place. Keras 2 moves it to the end, so the lists after it are copied too."""
    this, method = _after_filling(holder)
    overtaken = _holders.overtaken(holder, cls, method)
    lines = [f"{this}.{name} = list({this}.{name})" for name in (holder.name, *(overtaken or ()))]
    lines[:0] = ["# In their first order, which is that of the weights on Keras 2."] if overtaken else []
    editor.insert_after(_holders.last_filling(holder, method), "\n".join(lines))
    # One list's fix may copy another, and so cure it.
    editor.claims.add((f"order of {cls.name}.{method.name}", holder.name))
    return overtaken is not None


def keep_flat(editor: Editor, holder: Holder, cls: ast.ClassDef) -> str:
    this, method = _after_filling(holder)
    # Keras 3 files a layer under the first attribute that has it, so the new one sorts after the old.
    name = naming.attribute(editor, cls, f"{holder.name}_flat")
    flatten = spelling.spell(editor, "tensorflow.nest.flatten", statement_of(method.body[-1]))
    members.add_at_end(editor, method, f"{this}.{name} = {flatten}({this}.{holder.name})", LAST - 3)
    return name


def _after_filling(holder: Holder) -> tuple[str, Def]:
    method = _holders.last_method_to_fill(holder)
    this = method and classes.self_name(method)
    if not (method and this):
        raise NoFix("container-filled-in-several-places", "it is filled in several places, or after the layer is built")
    stores = (statement_of(use) for use in holder.references if is_stored(use))
    if not any(isinstance(parent(store), ast.FunctionDef) for store in stores):
        raise NoFix("container-made-on-condition", "it is made only on a condition")
    return this, method


def _listed(editor: Editor, value: ast.expr) -> None:
    if isinstance(value, ast.Set | ast.SetComp):
        editor.replace(value, f"[{fragments.fragment(value)[1:-1]}]")
    elif isinstance(value, ast.Call) and inference.callee(value) in ("builtins.set", "builtins.frozenset"):
        editor.replace(*((value.func, "list") if value.args else (value, "[]")))
    else:
        raise NoFix("set-made-elsewhere", f"the set is not made where it is stored, at {where(value)}")
