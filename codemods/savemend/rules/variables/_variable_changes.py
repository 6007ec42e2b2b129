"""Turns a `tf.Variable` into a weight that has the same place among its layer's weights."""

import ast
from typing import NamedTuple

from savemend.editing import fragments, members, old_files
from savemend.editing.editor import Editor
from savemend.editing.fixes import Batch, Fix
from savemend.errors import NoFix
from savemend.facts import constant_variables, phases
from savemend.inference import classes
from savemend.inference.uses import Role
from savemend.rules.variables import (
    _initial_values,
    _variable_state,
    _variable_uses,
    _weight_names,
    _weight_order,
    _weight_uses,
)
from savemend.rules.variables._add_weight import WeightWriter
from savemend.rules.variables._precision import mixed_precision_at
from savemend.syntax.tree import module_of, where


class Outcome(NamedTuple):
    notes: list[str]  # sentences for the fix's summary
    keeps_place: bool


def to_weight(editor: Editor, call: ast.Call, cls: ast.ClassDef) -> Outcome:
    """Where the variable would overtake others that are listed with it, they become weights in the same fix."""
    for display in dict.fromkeys([_sortable(call), None]):
        if fixes := _together(call, cls, display):
            for fix in fixes:
                editor.include(fix)
                editor.safety = "unsafe" if fix.safety == "unsafe" else editor.safety
            sorting = ["Sorts the dict, as Keras 2 does when it saves."] if display else []
            return Outcome([*filter(None, dict.fromkeys(fix.summary for fix in fixes)), *sorting], keeps_place=True)
    return Outcome(_convert(editor, call, cls, None), keeps_place=False)


def _sortable(call: ast.Call) -> ast.Dict | None:
    display = _weight_order.unsorted_dict(call)
    return None if display is None or fragments.comments(fragments.fragment(display)) else display


def _together(call: ast.Call, cls: ast.ClassDef, display: ast.Dict | None) -> list[Fix] | None:
    group, fixes, batch = [call], [], Batch()
    for each in group:
        owner = classes.class_around(each) or cls
        is_entry = display is not None and each in display.values
        needed = _weight_order.companions(each, owner, display)
        if needed is None or (each is not call and _differs_in_kind(each, call)):
            return None
        needed |= {entry for entry in display.values if isinstance(entry, ast.Call)} if display else set()
        group += sorted(needed - set(group), key=lambda other: (other.lineno, other.col_offset))
        editor = Editor(each)
        try:
            fixes.append(editor.fix(" ".join(_convert(editor, each, owner, display if is_entry else None))))
        except NoFix:
            return None
    return fixes if all(map(batch.add, fixes)) else None


def _differs_in_kind(other: ast.Call, call: ast.Call) -> bool:
    """A constant is no part of a safe fix."""
    return constant_variables.may_be_constant(other) and not constant_variables.may_be_constant(call)


def _convert(editor: Editor, call: ast.Call, cls: ast.ClassDef, display: ast.Dict | None) -> list[str]:
    method = _variable_state.require_place_for_weight(call, cls)
    variable = _initial_values.read(call)
    _variable_state.require_sole_owner(call, cls)
    uses, possible = _variable_uses.all_uses(call)
    _variable_state.require_free_to_rename(variable.name)
    is_float = _initial_values.may_be_float(variable)
    extra, notes = [], []
    if is_float and not _variable_uses.is_only_cast(uses) and (place := mixed_precision_at(cls)):
        if module_of(call).index.keras != 3:
            raise NoFix(
                "variable-under-mixed-precision",
                f"the project uses mixed precision ({place}), under which a weight reads as float16, "
                "and Keras 2 and 3 turn that off in different ways: with `--keras 3` there is a fix",
            )
        extra.append("autocast=False")
        notes.append("Its `autocast=False`, for mixed precision, runs on Keras 3 only.")
    if module_of(call).index.keras != 2 and (doubt := _variable_uses.doubt(call, possible, is_float=is_float)):
        notes.append(old_files.unsafe(editor, f"{where(doubt)} may count on it being a real `tf.Variable`."))
    adaptations = _variable_uses.adaptations(uses, is_float=is_float, is_trainable=variable.trainable is None)
    for adaptation in adaptations:
        _weight_uses.adapt(editor, adaptation)
    if variable.trainable is None and any(map(_variable_uses.lists_only_if_trainable, adaptations)):
        extra.append(f"trainable={classes.self_name(method)}.trainable")
    stem = _weight_names.stem(call, uses)
    slot = _sorted_slot(editor, call, display) if display else call
    WeightWriter(editor, variable, method, cls, slot).write(
        _weight_names.name_code(editor, call, variable.name, stem), stem, extra
    )
    if variable.name and "/" in ast.unparse(variable.name):
        notes.append("The `/` in its name becomes `_`.")
    is_attribute = any(use.role is Role.STORED and not use.nesting for use in uses)
    if not is_attribute and any(entry.method.name == "build" for entry in phases.entries(call)):
        members.mark_built(editor, cls)
    return notes


def _sorted_slot(editor: Editor, call: ast.Call, display: ast.Dict) -> ast.expr:
    """Moves the key of `call` to where it sorts, and returns the value there."""
    keys = [key for key in display.keys if key]
    key = keys[display.values.index(call)]
    position = sorted(keys, key=ast.literal_eval).index(key)
    editor.replace(keys[position], fragments.fragment(key))
    return display.values[position]
