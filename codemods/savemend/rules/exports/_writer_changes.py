"""Two ways to get a summary writer through a save: have the model track it, or keep it out of the graph."""

import ast

from savemend.editing import argument_lists, spelling
from savemend.editing.editor import Editor
from savemend.editing.saves import statement_saving
from savemend.errors import NoFix
from savemend.inference import classes, kinds
from savemend.rules.exports import _logged_summaries
from savemend.rules.exports._graph_saves import Save
from savemend.rules.exports._logged_summaries import Logging
from savemend.rules.exports._save_changes import free_attribute, reached_from, swap_during
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of


def track(editor: Editor, save: Save, logging: Logging) -> None:
    if not logging.makers:
        raise NoFix("default-writer-is-not-found", "the place where the default writer is made was not found")
    for maker in logging.makers:
        if function_of(maker) and function_of(maker) is function_of(logging.site):
            raise NoFix("exported-function-makes-the-writer", "the exported function makes the writer itself")
        if signatures.has_splat(maker):
            raise NoFix("writer-takes-a-splat", "the writer's arguments come through `*` or `**`")
        flag = signatures.argument(maker, 5, "experimental_trackable")
        if not _logged_summaries.is_trackable(maker):
            added = [] if flag else ["experimental_trackable=True"]
            editor.replace(maker, argument_lists.changed_call(maker, {flag: "True"} if flag else {}, added))
    if logging.holder and not logging.attribute:
        return
    if save.handle is None:
        raise NoFix(
            "writer-has-no-object-to-join", "the saved object has no name to which the writer could be attached"
        )
    writer = _writer_code(editor, save, logging, assign=False)
    name = free_attribute(editor, save, writer, "summary_writer", f"{writer.rpartition('.')[2]}_summaries")
    editor.insert_before(statement_saving(save.call), f"{save.handle}.{name} = {writer}")


def silence(editor: Editor, save: Save, found: list[Logging]) -> None:
    statement = statement_saving(save.call)
    # Entering `writer.as_default()` puts the writer in the graph even when nothing is recorded.
    targets = sorted({_writer_code(editor, save, logging, assign=True) for logging in found if logging.writer})
    if targets:
        swap_during(
            editor, statement, dict.fromkeys(targets, f"{spelling.spell(editor, _logged_summaries.NOOP, save.call)}()")
        )
    editor.wrap(statement, f"with {spelling.spell(editor, _logged_summaries.RECORD_IF, save.call)}(False):")


def _writer_code(editor: Editor, save: Save, logging: Logging, *, assign: bool) -> str:
    writer = logging.writer or _logged_summaries.default_writer(save, logging.site)
    if logging.holder is None:
        return reached_from(editor, save.call, writer, assign=assign and not logging.attribute) + logging.attribute
    if save.handle is None or logging.holder.path is None or not isinstance(writer, ast.Attribute):
        raise NoFix("writer-has-no-name", "the writer has no name where the model is saved")
    if not all(
        classes.has_attribute(cls, f"{logging.holder.path}.{writer.attr}".split(".")[1])
        for cls in kinds.classes_of(save.model)
    ):
        raise NoFix("save-may-lack-the-writer", "this call may also save a model without that writer")
    return f"{save.handle}{logging.holder.path}.{writer.attr}{logging.attribute}"
