"""A private or moved module of Keras 2 is imported, or named in an attribute chain.

Keras 3 has no `keras.engine`, `keras.utils.generic_utils`, `layers.experimental`, `tf.keras.saving` or their like. Only
`tensorflow.keras`, and not the bare `keras`, still has `preprocessing.text` and most functions of `backend`.

Before:

    from keras import backend as K
    from keras.layers.core import Dense
    from keras.utils import np_utils

    labels = np_utils.to_categorical(K.eval(classes))

After:

    from tensorflow.keras import backend as K
    from keras.layers import Dense
    from keras import utils

    labels = utils.to_categorical(K.eval(classes))

Each name is looked up by itself, and the new spelling works on Keras 2 too. The fix is safe where it names the same
object, and a name that the file re-exports stays. It is unsafe where a file that was written for Keras 3 comes to need
TensorFlow, and there is none if the whole project runs without it. An import with a working fallback, or under a
version test that keeps Keras 3 from it, is left alone, as is a name that the project puts back itself.

`tensorflow.python.keras` is an old copy of Keras that can still be imported. Its layers don't mix with those of Keras
3, so one unsafe fix moves the whole project off it. There is no fix while the project uses a name of it that has no
successor, unless it mixes the two already. Helpers that hold no Keras object, such as `conv_utils.normalize_tuple`,
stay there, and are taken from there when their other home is gone.

A model doesn't reload if a layer was given an initializer from `tensorflow.python.ops.init_ops` or `init_ops_v2`. The
unsafe fix takes Keras's of the same distribution, and states the defaults that differ.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.catalog.old_paths import Fate
from savemend.editing.editor import Editor
from savemend.editing.fixes import Fix
from savemend.errors import NoFix
from savemend.project.index import Index, per_run
from savemend.rules import Fault, quoted
from savemend.rules.api import (
    _initializer_changes,
    _old_initializers,
    _private_copy,
    _stale_faults,
    _stale_names,
    _successions,
)
from savemend.syntax.module import Module
from savemend.syntax.tree import place, where

GROUP = "keras3"
_OF_COPY = "is of an old copy of Keras, whose objects don't work with Keras 3 and can't be saved in its formats."


def check(module: Module) -> Iterator[Fault]:
    found = _stale_names.in_file(module.tree)
    moved = (stale for stale in found if stale.verdict.fate is Fate.MOVED and not _private_copy.is_of_copy(stale))
    for group in _stale_faults.grouped(moved):
        yield Fault(group.node, f"Keras 3 has no {quoted(group.paths)}.", group.advice, group.fix)
    of_copy = list(filter(_private_copy.is_of_copy, found))
    for group in _stale_faults.grouped(stale for stale in of_copy if _successions.refusal(stale)):
        yield Fault(group.node, f"{quoted(group.paths)} {_OF_COPY}", group.advice, group.fix)
    if movable := [stale for stale in of_copy if not _successions.refusal(stale)]:
        by_hand = "Replace that first, and run savemend again."
        involved = [stale.node for stale in movable]
        yield Fault(involved[0], f"`{movable[0].path}` {_OF_COPY}", by_hand, partial(_leave_copy, module), involved)
    yield from _initializers(module)


def _initializers(module: Module) -> Iterator[Fault]:
    found = sorted(_old_initializers.in_configs(module), key=lambda each: place(each.node))
    stuck = [each for each in found if not _initializer_changes.can_move(each)]
    # One fix takes all that can move, so that it can remove their imports.
    for group in filter(None, [*([each] for each in stuck), [each for each in found if each not in stuck]]):
        message = f"Keras 3 saves `{group[0].path}` in the model's config, and then fails to load it."
        fix, nodes = partial(_initializer_changes.rewrite, group), [each.node for each in group]
        yield Fault(nodes[0], message, "Use one of `keras.initializers`.", fix, nodes)


def _leave_copy(module: Module, editor: Editor) -> str:
    index = module.index
    is_listed = module.path in _private_copy.files(index)
    plan = _plan(index, None if is_listed else module.path)
    if isinstance(plan, str):
        raise NoFix("project-cannot-leave-the-copy", plan)
    editor.include(plan)
    editor.safety = "unsafe"
    return plan.summary


@per_run
def _plan(index: Index, also: Path | None) -> Fix | str:
    """The fix that all the project's findings share, or why there is none."""
    everything = _private_copy.everywhere(index, also)
    stuck = [stale for stale in everything if _successions.refusal(stale)]
    if stuck and not _private_copy.is_mixed(index):
        return f"`{stuck[0].path}` at {where(stuck[0].node)} can't move, and a project must not mix the two"
    editor, staying = Editor(everything[0].node), {stale.node for stale in stuck}
    caveats = _successions.rewrite([stale for stale in everything if stale.node not in staying], editor)
    moving = "Moves the whole project to `tensorflow.keras`, whose classes are newer than those of the copy."
    return editor.fix(" ".join([moving, *caveats]))
