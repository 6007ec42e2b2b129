"""An exported function logs summaries, and the save can't hold its writer.

Tracing a function that calls `tf.summary` puts the writer into the graph. The saved object doesn't track it, so
SavedModel and `export` fail with an "untracked resource", on Keras 2 and Keras 3. Writers that only training steps and
callbacks use are fine.

Before:

    self.writer = tf.summary.create_file_writer("logs")

After:

    self.writer = tf.summary.create_file_writer("logs", experimental_trackable=True)

A global writer is also attached to the saved object. The log folder then goes into the SavedModel, and a loaded copy
writes there too. For the default writer, for a step variable outside the model, and for `export`, which on Keras 2
takes no writer at all, recording is turned off around the save instead, and the saved functions don't log:

    with tf.summary.record_if(False):
        model.export("exported")

Both fixes are safe, and the running program goes on logging. There is none when the writer is out of reach where the
model is saved, or is made inside the exported function.
"""

from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.rules import Fault
from savemend.rules.exports import _graph_saves, _logged_summaries, _writer_changes
from savemend.rules.exports._graph_saves import Format, Save
from savemend.rules.exports._logged_summaries import Logging
from savemend.syntax.module import Module
from savemend.syntax.tree import where

GROUP = "tracking"
_BY_HAND = "Log from the training step or a callback, outside the exported function."


def check(module: Module) -> Iterator[Fault]:
    for save in _graph_saves.in_module(module) if module.index.mentioning("create_file_writer") else ():
        if found := _logged_summaries.captured_writers(save):
            message = (
                f"This save traces a function that logs summaries ({where(found[0].site)}), "
                'so it fails with an "untracked resource" on Keras 2 and Keras 3.'
            )
            involved = [node for logging in found for node in (logging.site, *logging.makers)]
            yield Fault(save.call, message, _BY_HAND, partial(_fix, save, found), involved)


def _fix(save: Save, found: list[Logging], editor: Editor) -> str:
    is_export = save.format is Format.EXPORT
    resists_silence = any(logging.forces_recording for logging in found) or _logged_summaries.has_concrete_signatures(
        save
    )
    can_track = not is_export and not any(logging.has_loose_step for logging in found)
    if save.format is Format.CALLBACK and not (can_track and all(f.holder and not f.attribute for f in found)):
        raise NoFix("callback-saves-a-logging-model", "the callback saves in the middle of `fit`")
    if can_track and (resists_silence or any(logging.writer for logging in found)):
        for logging in found:
            _writer_changes.track(editor, save, logging)
        return (
            "Makes the model track the writer. The log folder goes into the SavedModel, and a loaded copy logs there."
        )
    if resists_silence or (is_export and any(map(_logged_summaries.is_traced_for_good, found))):
        raise NoFix("recording-cannot-be-turned-off", "recording can't be turned off for the export alone")
    _writer_changes.silence(editor, save, found)
    return "Turns recording off for the save. The saved functions don't log, and the running program still does."
