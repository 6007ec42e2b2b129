"""A class attribute hides a layer from Keras.

Keras saves what is assigned to `self`. Two kinds of class attribute get in the way:

- A default such as `encoder = None`. Keras 2 tracks no attribute that the class also has, so the layer assigned to
  `self.encoder` is never trained, is missing from checkpoints, and fails SavedModel as an "untracked resource".
  Keras 3 is not affected.
- A layer made in the class body. All instances share it, and neither Keras tracks it.

Before:

    class Scorer(keras.Model):
        encoder = None
        head = keras.layers.Dense(1)

        def build(self, input_shape):
            self.encoder = keras.layers.Dense(8)

After:

    class Scorer(keras.Model):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.encoder = None
            self.head = keras.layers.Dense(1)

        def build(self, input_shape):
            self.encoder = keras.layers.Dense(8)

Each instance gets a layer of its own. Most files written before the fix lack that layer's weights, so it is unsafe in a
project that holds trained files or loads someone else's. `.keras` and `.weights.h5` files did hold the layer, so it is
unsafe too where the project writes those and the layer's place in them changes.

There is no fix when the attribute is used through the class, or when a related class gives it another value. A layer
that `__init__` also puts where Keras looks, as in `self.embed = self.table`, is no finding. In a project on Keras 3, a
default is reported only when the rule is selected.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import old_files
from savemend.editing.editor import Editor, span_of
from savemend.errors import NoFix
from savemend.inference import classes, kinds
from savemend.rules import AtLoad, Fault
from savemend.rules.sublayers import _class_members, _class_state
from savemend.rules.sublayers._class_state import Member
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "tracking"
AT_LOAD = AtLoad.WRONG


def check(module: Module) -> Iterator[Fault]:
    is_asked = module.index.is_asked("class-attribute")
    for cls in module.all(ast.ClassDef):
        members = _class_state.members(cls)
        if not members or not (classes.is_trackable(cls) or classes.is_mixed_into_layer(cls)):
            continue
        for member in members:
            by_hand = f"Assign `self.{member.name}` in `__init__`, and remove it from the class body."
            if kinds.has_weights(member.values):
                if _class_state.is_handed_to_instances(member) or (not is_asked and _class_state.is_constant(member)):
                    continue
                message = (
                    f"`{member.name}` is made in the class body, so all instances share it, "
                    "and neither Keras 2 nor Keras 3 trains or saves its weights."
                )
                yield Fault(member.target, message, by_hand, partial(_move, member))
            elif hidden := _class_state.hidden_assignments(member):
                if module.index.keras == 3 and not is_asked and not _class_state.is_filled_in_place(member):
                    continue
                message = (
                    f"The class attribute `{member.name}` stops Keras 2 from tracking what is assigned to "
                    f"`self.{member.name}`: its weights are not trained, checkpoints lose them, and SavedModel fails."
                )
                yield Fault(member.target, message, by_hand, partial(_uncover, member, hidden[0]), hidden)


def _move(member: Member, editor: Editor) -> str:
    _class_members.move_to_init(editor, member)
    notes = [old_files.adds_weights(editor, member.cls)]
    notes += old_files.refiles_layer(editor, member.cls) if _class_state.is_refiled(member, is_shared=True) else []
    notes += [old_files.unsafe(editor, old_files.FROZEN)] if _class_state.is_frozen(member.values) else []
    return " ".join([f"Makes `{member.name}` in `__init__`, once for each instance.", *notes])


def _uncover(member: Member, assignment: ast.stmt, editor: Editor) -> str:
    if _class_state.hides_a_copy(member):
        raise NoFix("default-hides-a-copy", "it hides a copy of a model, which may be kept from training on purpose")
    is_needed = not _class_state.is_always_assigned_first(member)
    (_class_members.move_to_init if is_needed else _class_members.drop)(editor, member)
    editor.witness = span_of(assignment)
    action = "Moves the default into `__init__`." if is_needed else "Removes the default, which nothing reads."
    is_shared = _class_state.is_filled_in_place(member)
    if module_of(member.cls).index.keras == 3 and not is_shared:
        return action
    notes = [old_files.adds_weights(editor, member.cls, only_on=None if is_shared else 2)]
    notes += old_files.refiles_layer(editor, member.cls) if _class_state.is_refiled(member, is_shared=is_shared) else []
    notes += [old_files.unsafe(editor, old_files.FROZEN)] if _class_state.hides_a_frozen_layer(member) else []
    return " ".join([action, *notes])
