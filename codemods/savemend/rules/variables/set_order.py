"""Things are numbered in the order of a set, which for strings is another in each process.

A model that was trained on those numbers then looks up the wrong rows, without a word.

Before:

    words = list(set(text.split()))
    ids = {word: number for number, word in enumerate(words)}

After:

    words = sorted(set(text.split()))
    ids = {word: number for number, word in enumerate(words)}

This rule needs a run that saves a model, and then fails an assertion. The fix is unsafe: models that
were trained before have another order, which is lost unless it was saved.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.inference import uses
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import method_call_on, parent

GROUP = "reload"
_MESSAGE = "This order is another in each process, so a loaded model is given other numbers than it was trained on."


def check(module: Module) -> Iterator[Fault]:
    if not (module.index.evidence.saves and lookup.has_failure(module.index, "^AssertionError")):
        return
    for call in inference.calls_of(module, "builtins.list", "builtins.enumerate"):
        is_list = inference.callee(call) == "builtins.list"
        if call.args and _is_set(call.args[0]) and (not is_list or _is_numbered(call)):
            yield Fault(call, _MESSAGE, "Sort it, or save it with the model.", partial(_fix, call, is_list))


def _is_set(node: ast.expr) -> bool:
    if isinstance(node, ast.Name) and len(bindings := bindings_of(node)) == 1:
        return isinstance(source := parent(bindings[0]), ast.Assign) and _is_set(source.value)
    return isinstance(node, ast.Set | ast.SetComp) or inference.callee(node) == "builtins.set"


def _is_numbered(items: ast.Call) -> bool:
    nodes = [use.node for use in uses.follow(items, through_self=True)]
    takers = {inference.callee(call) for call in map(signatures.call_passing, nodes) if call}
    if "builtins.sorted" in takers or any(method_call_on(node, "sort") for node in nodes):
        return False
    is_vocabulary = any(getattr(parent(node), "arg", None) == "vocabulary" for node in nodes)
    return is_vocabulary or "builtins.enumerate" in takers or any(method_call_on(node, "index") for node in nodes)


def _fix(call: ast.Call, is_list: bool, editor: Editor) -> str:
    if is_list:
        editor.replace(call.func, "sorted")
    else:
        editor.surround(call.args[0], "sorted(", ")")
    editor.safety = "unsafe"
    return "Sorts it. A model that was trained before has another order."
