"""Attributes that Keras 3 lacks only on some of its layers and models."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.old_members import OF_METRICS, OF_SOME_CLASSES
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.facts import version_guards
from savemend.inference.values import Result
from savemend.rules import Fault, declined
from savemend.syntax.module import Module
from savemend.syntax.tree import inside, is_stored, module_of, statement_of

_NEVER_CALLED = r"has never been called and thus has no defined (?:in|out)put"
_LACKS = r"'(\w+)' object has no attribute '(\w+)'"


def faults(module: Module) -> Iterator[Fault]:
    for hit in lookup.failures_in(module, _NEVER_CALLED):
        for use in inside(statement_of(hit.node), ast.Attribute) if hit.depth == 0 else ():
            if use.attr in ("input", "output") and _classes_of(use.value) == {"Sequential"}:
                message = f"On Keras 3 a `Sequential` has no `{use.attr}` until another model has called it."
                yield Fault(use, message, f"Use `{use.attr}s[0]`.", partial(_read, use, f"{use.attr}s[0]"))
    for hit in lookup.failures_in(module):
        for cls, name in re.findall(_LACKS, hit.failure.message) if hit.depth == 0 else ():
            for use in (use for use in inside(hit.node, ast.Attribute) if use.attr == name):
                yield from _lacked(use, _classes_of(use.value) - {""} or {f"layers.{cls}"}, has_failed=True)
    for name in sorted({name for members in OF_SOME_CLASSES.values() for name in members}):
        for use in (use for use in module.attributes(name) if not is_stored(use)):
            yield from _lacked(use, _classes_of(use.value), has_failed=False)


def _lacked(use: ast.Attribute, classes: set[str], *, has_failed: bool) -> Iterator[Fault]:
    [cls] = classes if len(classes) == 1 else [""]
    tables = [members for pattern, members in OF_SOME_CLASSES.items() if re.fullmatch(pattern, cls)]
    tables += [OF_METRICS] if has_failed and cls.startswith("metrics.") else []
    successor = next((members[use.attr] for members in tables if use.attr in members), None)
    is_own = not has_failed and any(map(is_stored, module_of(use).attributes(use.attr)))
    if successor and not is_own and not version_guards.is_provided_for(use):
        no_fix = declined("attribute-has-no-successor", "Keras 3 has nothing that holds the same")
        fix = partial(_read, use, successor.name) if successor.name else no_fix
        message = f"Keras 3 has removed `{use.attr}` from `{cls.rpartition('.')[2]}`."
        yield Fault(use, message, successor.advice or f"Use `{successor.name}`.", fix)


def _classes_of(node: ast.expr) -> set[str]:
    """Keras's, without the `keras.`, and "" for anything else."""
    seen = {frameworks.canonical(each.made_by.public) for each in lookup.held_by(node) if each.made_by}
    names = seen or {value.callee if isinstance(value, Result) else "" for value in inference.values_of(node)}
    return {name.removeprefix("keras.") if name.startswith("keras.") else "" for name in names}


def _read(use: ast.Attribute, new: str, editor: Editor) -> str:
    editor.replace(use, f"{fragments.operand(use.value)}.{new}")
    if new.isidentifier():
        editor.safety = "unsafe"
    return f"Uses `{new}`" + (", which suits Keras 3 only." if new.isidentifier() else ".")
