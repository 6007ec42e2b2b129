"""Turns a container of layers into one that both generations follow."""

import ast

from savemend.analysis import classes, inference, signatures
from savemend.analysis.reloading import holders
from savemend.analysis.reloading.holders import Holder
from savemend.analysis.tree import Def, code, inside, is_stored, literal, method_call_on, parent, statement_of, where
from savemend.editing import fragments, members, naming, spelling
from savemend.editing.editor import LAST, Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix

_ONLY_COUNT_OR_WALK = frozenset(f"builtins.{name}" for name in ("enumerate", "len", "list", "sorted", "tuple", "zip"))


def set_to_list(editor: Editor, holder: Holder, cls: ast.ClassDef) -> None:
    for use in (*holder.references, *holders.outside_uses(cls, holder.name)):
        above, call = parent(use), signatures.call_passing(use)
        if is_stored(use):
            _listed(editor, getattr(above, "value", use))
        elif adding := method_call_on(use, "add", "update"):
            method = "append" if getattr(above, "attr", "") == "add" else "extend"
            editor.replace(adding.func, f"{fragments.fragment(use)}.{method}")
        elif not (
            isinstance(above, ast.For | ast.comprehension) or (call and inference.callee(call) in _ONLY_COUNT_OR_WALK)
        ):
            raise NoFix("unnamed", f"{where(use)} may need it to be a set")


def keys_to_text(editor: Editor, holder: Holder, cls: ast.ClassDef) -> None:
    found = set(holders.keys(holder.references))
    for use in (*holder.references, *holders.outside_uses(cls, holder.name)):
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
            raise NoFix("unnamed", f"{where(use)} may use its keys as they are")
    for key in found:
        if any(isinstance(part.op, ast.Div) for part in inside(key, ast.BinOp)):
            raise NoFix("unnamed", f"the key at {where(key)} is a float, which finds an integer key but not its text")
        if type(value := literal(key)) in (int, float):
            editor.replace(key, style_of(key).string(str(value)))
        elif not isinstance(value, str):
            is_bare = isinstance(key, ast.Tuple) and not code(key).startswith("(")
            editor.surround(key, "str((" if is_bare else "str(", "))" if is_bare else ")")


def renew(editor: Editor, holder: Holder) -> None:
    this, method = _after_filling(holder)
    members.add_at_end(editor, method, f"{this}.{holder.name} = list({this}.{holder.name})", LAST - 4)


def keep_flat(editor: Editor, holder: Holder, cls: ast.ClassDef) -> str:
    this, method = _after_filling(holder)
    # Keras 3 files a layer under the first attribute that has it, so the new one sorts after the old.
    name = naming.attribute(editor, cls, f"{holder.name}_flat")
    flatten = spelling.spell(editor, "tensorflow.nest.flatten", statement_of(method.body[-1]))
    members.add_at_end(editor, method, f"{this}.{name} = {flatten}({this}.{holder.name})", LAST - 3)
    return name


def _after_filling(holder: Holder) -> tuple[str, Def]:
    method = holders.last_method_to_fill(holder)
    this = method and classes.self_name(method)
    if not (method and this):
        raise NoFix("unnamed", "it is filled in several places, or after the layer is built")
    stores = (statement_of(use) for use in holder.references if is_stored(use))
    if not any(isinstance(parent(store), ast.FunctionDef) for store in stores):
        raise NoFix("unnamed", "it is made only on a condition")
    return this, method


def _listed(editor: Editor, value: ast.expr) -> None:
    if isinstance(value, ast.Set | ast.SetComp):
        editor.replace(value, f"[{fragments.fragment(value)[1:-1]}]")
    elif isinstance(value, ast.Call) and inference.callee(value) in ("builtins.set", "builtins.frozenset"):
        editor.replace(*((value.func, "list") if value.args else (value, "[]")))
    else:
        raise NoFix("unnamed", f"the set is not made where it is stored, at {where(value)}")
