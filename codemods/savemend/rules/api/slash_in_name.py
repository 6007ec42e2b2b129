"""The name of a layer or a weight has a `/`, which Keras 3 refuses.

The slash becomes `_`, as it did in Keras's own applications. So it does wherever the project looks a layer up: in
`get_layer`, in tests on a layer's `name`, and in the dicts given to `compile` and `fit`. A string that serves as
something else too, such as a key into a file of weights, stays, and only its use as a name changes. If the
project splits the names of layers at their slashes, a dot takes their place, in the names and in the splits.

Before:

    x = keras.layers.Dense(8, name="encoder/dense")(x)
    kernel = model.get_layer(key).kernel  # where `key` also reads a file

After:

    x = keras.layers.Dense(8, name="encoder_dense")(x)
    kernel = model.get_layer(key.replace("/", "_")).kernel

The fix is unsafe, because code and files outside the project know the old names. There is none for layers if the
project loads weights with `by_name=True`, which skips a renamed layer without a word, or looks into other data by a
layer's name.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference.values import is_none
from savemend.project import search
from savemend.project.index import Index
from savemend.rules import Fault
from savemend.rules.api import _layer_names
from savemend.rules.api._layer_names import End, Purpose
from savemend.syntax.module import Module
from savemend.syntax.tree import code, inside, literal, module_of, parent, where

GROUP = "keras3"
_NAME_LIKE = re.compile(r"(?!.*(?://|\./|\.[a-z]\w*$))[\w{}%:.-]*/[\w{}%:./-]*")
_BY_HAND = "Take the slash out of the name, and out of the code that looks it up."


def check(module: Module) -> Iterator[Fault]:
    for text in _strings_with_slash(module):
        ends = _layer_names.ends_of(text)
        names = [end for end in ends if end.purpose is not Purpose.OTHER]
        if any(end.purpose is not Purpose.LOOKUP for end in names):
            message = "This becomes a name with a `/`, which Keras 3 refuses."
        else:
            message = "This looks up a name with a `/`, which no layer has on Keras 3."
        if names:
            yield Fault(text, message, _BY_HAND, partial(_fix, text, ends), [end.node for end in names])


def _strings_with_slash(module: Module) -> Iterator[ast.expr]:
    found = (c for c in module.all(ast.Constant) if isinstance(c.value, str) and _NAME_LIKE.fullmatch(c.value))
    whole = (above if isinstance(above := parent(piece), ast.JoinedStr) else piece for piece in found)
    yield from (text for text in dict.fromkeys(whole) if not isinstance(parent(text), ast.Expr))


def _fix(text: ast.expr, ends: list[End], editor: Editor) -> str:
    index, names = module_of(text).index, [end for end in ends if end.purpose is not Purpose.OTHER]
    by_name = [module_of(k).path for k in search.keywords(index, "by_name") if literal(k.value) is True]
    if by_name and any(end.purpose is not Purpose.PART for end in names):
        raise NoFix(
            "layers-loaded-by-name",
            f"{by_name[0].name} loads weights with `by_name=True`, which would skip the renamed layers",
        )
    if any(end.purpose is not Purpose.PART for end in names) and (
        key := _layer_names.used_as_key(module_of(text).tree)
    ):
        raise NoFix(
            "layer-name-is-a-key", f"{where(key)} looks something up by a layer's name, and would no longer find it"
        )
    mark = _follow_splits(index, editor) if any(end.purpose is not Purpose.PART for end in names) else "_"
    new = code(text).replace("/", mark)
    is_whole_name = any(end.node is text and end.purpose is Purpose.LAYER for end in names)
    taken = (ast.unparse(keyword.value) for keyword in module_of(text).all(ast.keyword) if keyword.arg == "name")
    if is_whole_name and ast.unparse(text).replace("/", mark) in taken:
        raise NoFix("name-without-slash-taken", f"the name {new} is taken")
    editor.safety = "unsafe"
    divides = any(_has_slash(node) for part in inside(text, ast.FormattedValue) for node in ast.walk(part.value))
    if names == ends:
        if divides:
            _replace_at_run_time(text, mark, editor)
        else:
            editor.replace(text, fragments.fragment(text).replace("/", mark))
        return f"Puts `{mark}` for `/`. Whatever knows the old name must follow."
    for end in names:
        _replace_at_run_time(end.node, mark, editor)
    return f"Puts `{mark}` for `/` only where it serves as a name. Whatever knows the old name must follow."


def _has_slash(node: ast.AST) -> bool:
    return isinstance(node, ast.Div | ast.FloorDiv) or (isinstance(node, ast.Constant) and "/" in str(node.value))


def _follow_splits(index: Index, editor: Editor) -> str:
    """Returns what stands for the slash. Code that takes names apart needs a mark that their words don't have."""
    splits = list(_layer_names.splits(index))
    for split in (split for split in splits if literal(split.args[0]) == "/"):
        if not _layer_names.is_of_layer(split):
            raise NoFix("name-split-at-slashes", f"{where(split)} may take the name apart at its slashes")
        editor.replace(split.args[0], code(split.args[0]).replace("/", "."))
    return "." if any(map(_layer_names.is_of_layer, splits)) else "_"


def _replace_at_run_time(name: ast.expr, mark: str, editor: Editor) -> None:
    string = style_of(name).string
    cure = f".replace({string('/')}, {string(mark)})"
    if isinstance(name, ast.BoolOp) and isinstance(name.op, ast.And):
        _replace_at_run_time(name.values[-1], mark, editor)
    elif isinstance(name, ast.IfExp):
        for branch in (each for each in (name.body, name.orelse) if literal(each) is not None):
            _replace_at_run_time(branch, mark, editor)
    elif isinstance(name, ast.Name | ast.Attribute) and any(map(is_none, inference.values_of(name))):
        editor.surround(name, f"{code(name)} and ", cure)
    elif fragments.operand(name) == fragments.fragment(name):
        editor.surround(name, "", cure)
    else:
        editor.surround(name, "(", f"){cure}")
