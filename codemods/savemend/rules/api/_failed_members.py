"""Attributes that Keras 3 lacks only on some objects, so that it takes a failure to be sure."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog.old_members import OF_ONE_CLASS
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.inference.values import Result
from savemend.rules import Fault, declined
from savemend.syntax.module import Module
from savemend.syntax.tree import inside, is_stored, statement_of

_NEVER_CALLED = r"has never been called and thus has no defined (?:in|out)put"
_LACKS = r"'(\w+)' object has no attribute '(\w+)'"


def faults(module: Module) -> Iterator[Fault]:
    for hit in lookup.failures_in(module, _NEVER_CALLED):
        for use in inside(statement_of(hit.node), ast.Attribute) if hit.depth == 0 else ():
            if use.attr in ("input", "output") and _classes_of(use.value) == {"Sequential"}:
                message = f"On Keras 3 a `Sequential` has no `{use.attr}` until another model has called it."
                yield Fault(use, message, f"Use `{use.attr}s[0]`.", partial(_read, use, f"{use.attr}s[0]"))
    failed = {
        (hit.node, *pair) for hit in lookup.failures_in(module) for pair in re.findall(_LACKS, hit.failure.message)
    }
    for (cls, name), successor in OF_ONE_CLASS.items():
        for use in (use for use in module.attributes(name) if not is_stored(use)):
            has_failed = any(use in ast.walk(node) for node, *pair in failed if pair == [cls, name])
            if has_failed or _classes_of(use.value) == {cls}:
                no_fix = declined("attribute-has-no-successor", "Keras 3 has nothing that holds the same")
                fix = partial(_read, use, successor.name) if successor.name else no_fix
                advice = successor.advice or f"Use `{successor.name}`."
                yield Fault(use, f"Keras 3 has removed `{name}` from `{cls}`.", advice, fix)


def _classes_of(node: ast.expr) -> set[str]:
    """Keras's, by their last names."""
    seen = {each.made_by.public for each in lookup.held_by(node) if each.made_by}
    names = seen or {value.callee if isinstance(value, Result) else "" for value in inference.values_of(node)}
    return {name.rpartition(".")[2] if name.startswith("keras.") else "" for name in names}


def _read(use: ast.Attribute, new: str, editor: Editor) -> str:
    editor.replace(use, f"{fragments.operand(use.value)}.{new}")
    if new.isidentifier():
        editor.safety = "unsafe"
    return f"Uses `{new}`" + (", which suits Keras 3 only." if new.isidentifier() else ".")
