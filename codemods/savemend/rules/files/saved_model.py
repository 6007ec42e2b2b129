"""A SavedModel is read as if Keras 2 had written it, or as if Keras 3 could load it.

`load_model` no longer reads a SavedModel. `tf.saved_model.save` still takes a Keras model, but what it writes differs:
the loaded object can't be called, its inputs and outputs have other names, and TFLite converts it to a model that
gives wrong numbers with no error. With dropout in a recurrent layer, the save itself raises.

Before:

    tf.saved_model.save(model, "served")
    loaded = tf.saved_model.load("served")
    scores = loaded(images, training=False)

After:

    model.export("served")
    loaded = tf.saved_model.load("served")
    scores = loaded.serve(images)

The fix is unsafe: the SavedModel holds the forward pass alone. Where `load_model` reads the folder, the fix also saves
`model.keras` there. There is no fix for a SavedModel that comes from elsewhere. `tf.saved_model.save` is left alone
unless the project is seen to meet one of these faults.
"""

from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.saving.accesses import Access, Act
from savemend.inference import kinds
from savemend.project import search
from savemend.rules import Fault
from savemend.rules.files import _export_calls, _file_groups, _file_guards, _path_mentions, _served, _whole_files
from savemend.rules.files._file_groups import Group
from savemend.rules.files._file_guards import is_shown_keras
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of, where

GROUP = "keras3"
_EXPORT = "Write it with `model.export` or `keras.export.ExportArchive`, and call the loaded model's `serve`."
_LOAD = "On Keras 3, `load_model` reads only `.keras` and `.h5` files and no SavedModel, so this raises."
_CONVERT = (
    'For inference, use `keras.layers.TFSMLayer(path, call_endpoint="serving_default")`. For the model itself, load '
    "it on Keras 2, save its weights as `.h5`, and load them into a model that you build here."
)


def check(module: Module) -> Iterator[Fault]:
    for access in _file_guards.unguarded(module, Act.SAVE_GRAPH, Act.LOAD):
        if access.act is Act.SAVE_GRAPH and is_shown_keras(access):
            group = _file_groups.around(access, access.spellings)
            if trouble := _trouble(access, group):
                yield Fault(access.call, f"On Keras 3 {trouble}.", _EXPORT, partial(_whole_files.move, group))
        elif access.act is Act.LOAD and access.refused == access.spellings and not _may_be_keras_folder(access):
            group = _file_groups.around(access, access.refused)
            # A `save` that Keras 3 refuses has a finding of its own, whose fix covers this.
            if not any(writer.refused for writer in group.doing(Act.SAVE)):
                yield Fault(access.call, _LOAD, _CONVERT, partial(_load_beside, group))


def _trouble(save: Access, group: Group) -> str | None:
    assert save.model
    for reader in group.doing(Act.CONVERT):
        if "TFLite" in inference.callee(reader.call):
            return f"TFLite converts what this writes, at {where(reader.call)}, to a model that gives wrong numbers"
    usage = _served.usage(group)
    if usage.calls and not _served.defines_call(save.model):
        return f"what this writes can't be called once it is loaded, as it is at {where(usage.calls[0])}"
    if _export_calls.has_signatures(save):
        return None
    renamed = [key for key in usage.keys if _served.output_key(str(key.value), save) not in (key.value, None)]
    requests = [call for call in usage.requests if not str(call.keywords[0].arg).startswith("inputs")]
    for use in (*renamed, *requests):
        return f"what this writes has other names for its inputs and outputs than {where(use)} expects"
    if layer := _served.recurrent_dropout(save.model):
        return f"this raises, since TensorFlow doesn't track the random state of the layer at {where(layer)}"
    return None


def _may_be_keras_folder(load: Access) -> bool:
    """Keras 3 has folders of its own: those of `zipped=False` and of Orbax."""
    module = module_of(load.call)
    is_unzipped = any(False in (kinds.constants(k.value) or ()) for k in search.keywords(module.index, "zipped"))
    if is_unzipped or module.index.mentioning("OrbaxCheckpoint"):
        return True
    folders = (_path_mentions.on_disk(module.index, module.path, each.text) for each in load.refused)
    return any(folder and module.index.exists(folder / "config.json") for folder in folders)


def _load_beside(group: Group, editor: Editor) -> str:
    if not group.writers:
        raise NoFix(
            "saved-model-from-elsewhere",
            "nothing in the project is known to write it, so it must keep its name and its format",
        )
    return _whole_files.move(group, editor)
