"""A `tf.train.Checkpoint` leaves out the layers that a model keeps in a list or a dict.

On Keras 3 they are saved only under the optimizer, if at all. A model that is restored without it keeps random weights
in those layers, and nothing says so.

Before:

    self.blocks = [Block() for _ in range(depth)]

After:

    self.blocks = [Block() for _ in range(depth)]
    self.blocks_checkpoint = tf.train.Checkpoint(layers=tf.nest.flatten(self.blocks))

Keras's own files don't change. The fix is unsafe, since checkpoints gain keys. There is none for a list that several
methods fill.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments, naming, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.evidence.values import SeenClass
from savemend.inference import classes, containers, kinds
from savemend.project import vintage
from savemend.project.index import Index, per_run
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import (
    inside,
    is_stored,
    last_name,
    method_call_on,
    module_of,
    parent,
    place,
    statement_in,
    statement_of,
)

GROUP = "keras3"
_CHECKPOINT = "tensorflow.train.Checkpoint"
_MESSAGE = (
    "On Keras 3 a checkpoint of this model lacks the layers in `self.{}`, so a restore silently leaves them random."
)
_BY_HAND = "Give each of these layers an attribute too, or keep the weights with `save_weights`."


def check(module: Module) -> Iterator[Fault]:
    if not (module.index.mentioning("Checkpoint") and vintage.is_being_ported(module.index, "checkpoint-list")):
        return
    for cls in module.all(ast.ClassDef):
        if classes.is_layer(cls) and lookup.is_among(cls, _in_checkpoints(module.index)):
            stores = (each for each in inside(cls, ast.Attribute) if classes.is_self(each.value) and is_stored(each))
            for store in {each.attr: each for each in stores}.values():
                if _is_left_out(store, cls):
                    yield Fault(store, _MESSAGE.format(store.attr), _BY_HAND, partial(_fix, store, cls))


@per_run
def _in_checkpoints(index: Index) -> list[SeenClass]:
    """The classes that a checkpoint is given, and those that these make."""
    calls = [call for call in inference.calls_in_project(index, _CHECKPOINT) if not _is_flattened_list(call)]
    found = list(kinds.classes_of(inference.values_of_any(a for call in calls for a in signatures.arguments(call))))
    for cls in found:
        made = kinds.classes_of(inference.values_of_any(inside(cls, ast.Call)))
        found += [each for each in (*classes.lineage(cls), *made) if each not in found]
    seen = (each for save in index.evidence.saves if calls and save.format == "checkpoint" for each in save.held)
    return [*seen, *(SeenClass(cls.name, module_of(cls).path, "") for cls in found)]


def _is_flattened_list(call: ast.Call) -> bool:
    return any(inference.callee(each) == "tensorflow.nest.flatten" for each in signatures.arguments(call))


def _is_left_out(store: ast.Attribute, cls: ast.ClassDef) -> bool:
    uses = classes.self_attributes(cls, store.attr)
    values = inference.values_of_any(use for use in uses if not is_stored(use))
    if not (any(map(containers.is_container, values)) and kinds.has_weights(containers.contents(values))):
        return False
    makers = (call for use in uses for call in inside(statement_of(use), ast.Call))
    return not any(inference.callee(call) in (_CHECKPOINT, "keras.Sequential") for call in makers)


def _fix(store: ast.Attribute, cls: ast.ClassDef, editor: Editor) -> str:
    changes = list(filter(_changes_it, classes.references(cls, store.attr)))
    method, *others = dict.fromkeys(map(classes.method_around, changes))
    outside = any(map(_changes_it, classes.foreign_attributes(module_of(store).tree, store.attr)))
    if others or outside or not method or method.name not in ("__init__", "build"):
        raise NoFix("list-is-filled-elsewhere", "the list is not complete at the end of one `__init__` or `build`")
    last = max(changes, key=place)
    # It may exist only on one branch.
    is_in_one_block = len({statement_in(method, each) for each in changes}) == 1 and last is store
    after = statement_of(store) if is_in_one_block and len(changes) == 1 else statement_in(method, last)
    tf, owner = spelling.spell(editor, "tensorflow", store), fragments.fragment(store.value)
    lead = f"{owner}.{naming.attribute(editor, cls, f'{last_name(store)}_checkpoint')} = "
    layers = f"layers={tf}.nest.flatten({owner}.{store.attr})"
    editor.insert_after(after, lead + fragments.call(f"{tf}.train.Checkpoint", [layers], store, lead=lead))
    editor.safety = "unsafe"
    return "Also holds them in an object that a checkpoint follows. Checkpoints gain keys."


def _changes_it(use: ast.Attribute) -> bool:
    item = parent(use)
    is_item_set = isinstance(item, ast.Subscript) and item.value is use and is_stored(item)
    return is_stored(use) or is_item_set or bool(method_call_on(use, "append", "extend", "insert", "update"))
