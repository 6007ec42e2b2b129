"""A whole model is saved in a format, or with arguments, that Keras 3 doesn't have.

Keras 2 wrote a SavedModel to any path without a known suffix. On Keras 3, `save`, `save_model` and `ModelCheckpoint`
take only `.keras` and `.h5`, and refuse `signatures`, `options` and `save_traces`. A model that it loads from `.h5`
can't be trained further unless it is compiled again.

Before:

    model.save("out/model", save_format="tf")
    model = keras.models.load_model("out/model")

After:

    os.makedirs("out", exist_ok=True)
    model.save("out/model.keras")
    model = keras.models.load_model("out/model.keras")

What reads the model decides the fix:

- `load_model` or `load_weights`: a `.keras` file. If other code needs the folder, the file goes inside it.
- `tf.saved_model.load`, TFLite or TensorFlow Serving: `model.export`, or `tf.saved_model.save` to keep `signatures`.
- Both: the export, with `model.keras` in its folder.

The fix is unsafe, since a file's name or contents change. It changes all the Python code that names the file, and
lists the readers that it leaves. A path that can't be known is no fault, unless `save_format="tf"` goes with it.
"""

from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.paths.path_text import Spelling
from savemend.facts.saving.accesses import H5, Access, Act
from savemend.inference import uses
from savemend.inference.uses import Role
from savemend.rules import Fault, quoted
from savemend.rules.files import _export_calls, _file_groups, _file_guards, _whole_files
from savemend.rules.files._file_calls import Changes
from savemend.rules.files._file_guards import is_shown_keras
from savemend.syntax.module import Module
from savemend.syntax.tree import method_call_on

GROUP = "keras3"
_REFUSED = "Keras 3 saves a model only to a path that ends in `.keras` or `.h5`, so this raises."
_BY_HAND = "Save to a `.keras` path for `load_model`, and call `model.export` where a SavedModel is needed."
_RESUMED = "On Keras 3 the optimizer that comes from an `.h5` file doesn't know the model's weights, so `fit` raises."
_RECOMPILE = "Compile the model again after loading it, or keep it in a `.keras` file."


def check(module: Module) -> Iterator[Fault]:
    for access in _file_guards.unguarded(module, Act.SAVE, Act.LOAD):
        if access.act is Act.SAVE and (paths := _refused(access)):
            if _file_groups.saves_keras_model(access, paths):
                yield Fault(access.call, _REFUSED, _BY_HAND, partial(_move, access, paths))
        elif access.act is Act.LOAD and _resumes_from_h5(access):
            yield Fault(access.call, _RESUMED, _RECOMPILE, partial(_move, access, access.spellings))
        elif not access.refused and (removed := _whole_files.removed_arguments(access)) and is_shown_keras(access):
            yield Fault(access.call, f"Keras 3 refuses {quoted(removed)} here.", _BY_HAND, partial(_drop, access))


def _refused(save: Access) -> list[Spelling]:
    is_saved_model = save.save_format == "tf" or _export_calls.has_signatures(save)
    return [*save.refused, *(each for each in save.spellings if is_saved_model and not each.has_known_ending)]


def _resumes_from_h5(load: Access) -> bool:
    if "compile" in load.given or not all(each.text.endswith(H5) for each in load.spellings):
        return False
    found = uses.follow(load.call, through_self=True)
    is_fitted = any(method_call_on(use.node, "fit", "fit_generator", "train_on_batch") for use in found)
    return is_fitted and not any(use.role is Role.LOST or method_call_on(use.node, "compile") for use in found)


def _move(access: Access, paths: list[Spelling], editor: Editor) -> str:
    group = _file_groups.around(access, paths)
    if not group.writers:
        raise NoFix(
            "h5-model-from-elsewhere", "nothing in the project is known to write the file, so it must keep its name"
        )
    return _whole_files.move(group, editor)


def _drop(access: Access, editor: Editor) -> str:
    removed = _whole_files.removed_arguments(access)
    if not all(each.has_known_ending for each in access.spellings):
        raise NoFix("model-path-untraced", "the path can't be traced, and may be that of a SavedModel")
    changes = Changes(editor)
    _whole_files.drop_arguments(changes, access, removed)
    changes.finish()
    return f"Removes {quoted(removed)}, which this format never used."
