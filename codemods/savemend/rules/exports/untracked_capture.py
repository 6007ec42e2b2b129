"""An exported function uses a table, a variable or a model that the saved object doesn't hold.

A SavedModel has only what can be reached from the saved object. Anything else that its functions use is an "untracked
resource", on Keras 2 and Keras 3.

Before:

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def serve(size):
        return model(sizes.lookup(size))

    tf.saved_model.save(model, "exported", signatures=serve)

After:

    model.sizes = sizes
    tf.saved_model.save(model, "exported", signatures=serve)

What has weights is attached inside a `tf.train.Checkpoint`, so that it doesn't join the model's own. An
`ExportArchive` is told to `track` it.

The fix is safe. There is none for `model.export`, or where the object is out of reach at the save.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments, spelling
from savemend.editing.editor import Editor
from savemend.editing.saves import statement_saving
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import kinds
from savemend.rules import Fault, quoted
from savemend.rules.exports import _loose_resources
from savemend.rules.exports._graph_saves import Format
from savemend.rules.exports._loose_resources import Export
from savemend.rules.exports._save_changes import free_attribute, reached_from
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "tracking"
_BY_HAND = "Make it an attribute of the saved object, or `track` it in an `ExportArchive`."


def check(module: Module) -> Iterator[Fault]:
    for export in _loose_resources.exports(module):
        reads = [each.read for each in export.loose]
        message = (
            f"This save exports a function that uses {quoted(read.id for read in reads)}, which the saved object "
            'doesn\'t hold, so it fails with an "untracked resource" on Keras 2 and Keras 3.'
        )
        makers = filter(None, (getattr(value, "call", None) for value in inference.values_of_any(reads)))
        yield Fault(export.call, message, _BY_HAND, partial(_fix, export), [*reads, *makers])


def _fix(export: Export, editor: Editor) -> str:
    call, save = export.call, export.save
    if save and save.format is Format.EXPORT:
        raise NoFix("export-takes-only-layers", "`export` takes only what the model's layers hold")
    if save and save.handle is None:
        raise NoFix("saved-object-has-no-name", "the saved object has no name")
    lines = []
    for read, _ in export.loose:
        code = reached_from(editor, call, read)
        if save is None:
            assert isinstance(call.func, ast.Attribute)
            archive = fragments.operand(call.func.value)
            lines.append(f"{archive}.track({code})")
            if not kinds.has_weights(inference.values_of(read)):
                lines += [
                    "# Older releases of Keras track only their own tables.",
                    _attached(archive, read, code, call),
                ]
            continue
        name = free_attribute(editor, save, code, read.id.lower(), f"{read.id.lower()}_resource")
        if kinds.has_weights(inference.values_of(read)) and any(map(kinds.is_layer, save.model)):
            code = f"{spelling.spell(editor, 'tensorflow.train.Checkpoint', call)}({name}={code})"
        lines.append(f"{save.handle}.{name} = {code}")
    editor.insert_before(statement_saving(call), "\n".join(lines))
    return "Attaches it to the saved object." if save else "Has the archive track it."


def _attached(archive: str, read: ast.Name, code: str, at: ast.AST) -> str:
    """Keras 2 saves the archive itself, and Keras 3 an object inside it."""
    inner = f"getattr({archive}, {style_of(at).string('_tf_trackable')}, {archive})"
    return f"{archive if module_of(at).index.keras == 2 else inner}.{read.id.lower()}_resource = {code}"
