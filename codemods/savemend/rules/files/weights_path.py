"""Weights are saved or loaded in a format that Keras 3 doesn't have.

Keras 2 wrote weights as HDF5 or as a TensorFlow checkpoint, under any name. On Keras 3, `save_weights` and
`ModelCheckpoint(save_weights_only=True)` take only a name that ends in `.weights.h5`. `load_weights` reads no
TensorFlow checkpoint, returns no status and needs a model that is built. `tf.train.latest_checkpoint` finds nothing.

Before:

    PATH = "run/best.ckpt"
    model.save_weights(PATH)
    if os.path.exists(PATH + ".index"):
        model.load_weights(PATH).expect_partial()

After:

    PATH = "run/best.weights.h5"
    os.makedirs("run", exist_ok=True)
    model.save_weights(PATH)
    if os.path.exists(PATH):
        model.load_weights(PATH)

The fix is unsafe, since the file's name changes. It changes all the Python code that names the file, and lists the
readers whose paths it can't trace. A path that is only read is never renamed.

An `.h5` file keeps its name if it is loaded by name, exists already, or is named in a shell script or a configuration
file. A functional or `Sequential` model is then saved whole, which `load_weights` reads too. By a callback, or to load
by name, that needs Keras 3.8 or later. For any other model there is no fix. Nor is a file renamed while code reads the
epoch, say, out of its name, or loads it into an unbuilt model.
"""

from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import WEIGHTS, Access, Act
from savemend.inference import kinds
from savemend.rules import Fault, declined, quoted
from savemend.rules.files import _file_groups, _file_guards, _weight_files
from savemend.rules.files._file_calls import Changes
from savemend.rules.files._file_guards import is_shown_keras
from savemend.syntax.module import Module
from savemend.syntax.tree import last_name

GROUP = "keras3"
_REFUSED = "Keras 3 saves weights only to a path that ends in `.weights.h5`, so this raises."
_RENAME = "Give the path that suffix here and wherever it is read. To keep old weights, load them and save them anew."
_CHECKPOINT = "This loads a TensorFlow checkpoint, which `load_weights` refuses on Keras 3."
_CONVERT = "Carry it over with `savemend convert`, and load the `.weights.h5` file here."
_UNBUILT = "This model has no weights yet. Only a TensorFlow checkpoint could wait for them, so on Keras 3 this raises."
_BUILD = "Call the model on a batch before loading."
_LATEST = "`latest_checkpoint` finds only TensorFlow checkpoints, which `load_weights` refuses on Keras 3."
_BY_NAME = "Keras 3 saves this project's weights as `.weights.h5`, and `by_name` raises for such a file."
_NEEDS_INPUTS = declined("unbuilt-model-needs-inputs", "the model's inputs are not known")
_NOT_OURS = declined(
    "checkpoint-from-elsewhere", "nothing in the project is known to write it, so it must keep its name and its format"
)


def check(module: Module) -> Iterator[Fault]:
    for access in _file_guards.unguarded(module, Act.SAVE_WEIGHTS, Act.LOAD_WEIGHTS, Act.LATEST):
        if access.act is Act.LOAD_WEIGHTS and access.model and _weight_files.is_unbuilt(access.model):
            yield Fault(access.call.func, _UNBUILT, _BUILD, _NEEDS_INPUTS)
        if access.act is Act.LATEST:
            yield from _latest(access)
        elif not is_shown_keras(access):
            continue
        elif access.act is Act.SAVE_WEIGHTS and access.refused:
            yield Fault(access.call, _REFUSED, _RENAME, partial(_move, access))
        elif access.act is Act.LOAD_WEIGHTS and _waits_for_its_writer(access):
            continue
        elif access.refused == access.spellings and not module.index.mentioning("OrbaxCheckpoint"):
            yield Fault(access.call, _CHECKPOINT, _CONVERT, _NOT_OURS)
        elif _may_get_new_file_by_name(access):
            no_fix = declined("by-name-path-untraced", "the path can't be traced, and may be that of a legacy `.h5`")
            yield Fault(access.call, _BY_NAME, "Drop `by_name`, if this reads the project's own weights.", no_fix)
        else:
            yield from _leftovers(access)


def _may_get_new_file_by_name(load: Access) -> bool:
    is_by_name = "by_name" in load.given and any(kinds.constants(load.given["by_name"]) or ())
    if not is_by_name or any(each.has_known_ending for each in load.spellings):
        return False
    return any(each.act is Act.SAVE_WEIGHTS for each in accesses.of_named_files(load.index))


def _waits_for_its_writer(load: Access) -> bool:
    """The writer's finding covers it."""
    if not (load.refused or _weight_files.removed_arguments(load) or _weight_files.status_calls(load)):
        return False
    is_fed = any(load in _file_groups.loaders_of(a) for a in accesses.of_named_files(load.index) if a.act is Act.LATEST)
    return is_fed or any(writer.refused for writer in _file_groups.around(load, load.spellings).writers)


def _latest(latest: Access) -> Iterator[Fault]:
    if not any(map(is_shown_keras, _file_groups.loaders_of(latest))):
        return
    writers = [a for a in accesses.of_named_files(latest.index) if a.act is Act.SAVE_WEIGHTS]
    writers = [writer for writer in writers if _file_groups.is_found_by(latest, writer.spellings)]
    if not any(writer.refused for writer in writers):
        is_ours = any(each.text.endswith(WEIGHTS) for writer in writers for each in writer.spellings)
        yield Fault(latest.call, _LATEST, _CONVERT, partial(_find_newest, latest) if is_ours else _NOT_OURS)


def _leftovers(access: Access) -> Iterator[Fault]:
    status = _weight_files.status_calls(access) if access.act is Act.LOAD_WEIGHTS else []
    if names := [*_weight_files.removed_arguments(access), *(str(last_name(call.func)) for call in status)]:
        message = f"On Keras 3 this raises, because of {quoted(names)}."
        by_hand = "Remove that, and keep the weights in a file whose name ends in `.weights.h5`."
        yield Fault(access.call, message, by_hand, partial(_drop, access))


def _move(writer: Access, editor: Editor) -> str:
    return _weight_files.move(_file_groups.around(writer, writer.refused), editor)


def _find_newest(latest: Access, editor: Editor) -> str:
    editor.safety, changes = "unsafe", Changes(editor)
    _weight_files.replace_latest(changes, latest)
    for load in _file_groups.loaders_of(latest):
        _weight_files.drop_leftovers(changes, load, drops_by_name=True)
    changes.finish()
    return "Takes the newest `.weights.h5` file in the folder."


def _drop(access: Access, editor: Editor) -> str:
    if not all(each.has_known_ending for each in access.spellings):
        raise NoFix("weights-path-untraced", "the path can't be traced, and may be that of a TensorFlow checkpoint")
    editor.safety, changes = "unsafe" if "options" in access.given else "safe", Changes(editor)
    _weight_files.drop_leftovers(changes, access)
    changes.finish()
    return "Removes what Keras 3 has no use for."
