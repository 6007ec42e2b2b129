"""Writes a SavedModel in the way that Keras 3 does, and adapts the code that loads it."""

from savemend import inference
from savemend.editing import fragments, spelling
from savemend.errors import NoFix
from savemend.facts.saving.accesses import Access, Act
from savemend.inference import classes, kinds
from savemend.rules.files import _served
from savemend.rules.files._file_calls import Changes
from savemend.rules.files._file_groups import Group
from savemend.rules.files._file_guards import is_shown_keras
from savemend.syntax.tree import is_lookup, literal, where


def write(changes: Changes, group: Group) -> str:
    writers, usage = [writer for writer in group.writers if writer.act is not Act.EXPORT], _served.usage(group)
    if unproven := next((writer for writer in group.writers if not is_shown_keras(writer)), None):
        raise NoFix("exported-object-not-keras", f"what {where(unproven.call)} saves is not known to be a Keras model")
    if not writers:
        return ""
    for writer in writers:
        if writer.model is None or not is_lookup(writer.model):
            raise NoFix("exported-model-has-no-name", f"the model that {where(writer.call)} saves has no name there")
        if "overwrite" in writer.given and literal(writer.given["overwrite"]) is not True:
            raise NoFix(
                "export-must-not-overwrite", f"{where(writer.call)} may refuse to overwrite, which `export` can't"
            )
        if any(each not in group.members[writer] and each.has_known_ending for each in writer.spellings):
            raise NoFix(
                "exporter-writes-other-files", f"{where(writer.call)} also writes other files, which are no SavedModels"
            )
    if any(map(has_signatures, writers)):
        return _keep_signatures(changes, group, writers, usage)
    if usage.members:
        raise NoFix(
            "export-lacks-member",
            f"{where(usage.members[0])} uses `{usage.members[0].attr}`, which `export` doesn't save",
        )
    for writer in writers:
        assert writer.model
        if any(classes.find_method(cls, "export") for cls in kinds.classes_of(inference.values_of(writer.model))):
            raise NoFix("model-has-own-export", "the model has an `export` method of its own")
        _replace(changes, writer, f"{fragments.operand(writer.model)}.export", [changes.code(writer.path)])
    _adapt_readers(changes, writers, usage)
    dropped = " It takes no `options`." if any("options" in writer.given for writer in writers) else ""
    return (
        "Writes the SavedModel with `export`, which saves the forward pass alone, as `serve` and `serving_default`. "
        f"Its outputs are named `output_0` and so on, and only inputs that were given a name keep it.{dropped}"
    )


def has_signatures(writer: Access) -> bool:
    return "signatures" in writer.given and literal(writer.given["signatures"]) is not None


def _keep_signatures(changes: Changes, group: Group, writers: list[Access], usage: _served.Usage) -> str:
    for reader in group.doing(Act.CONVERT):
        raise NoFix(
            "converter-needs-signatures",
            f"{where(reader.call)} needs a model from `keras.export.ExportArchive`, to keep these signatures",
        )
    for call in usage.calls:
        raise NoFix(
            "signatures-and-direct-call",
            f"{where(call)} calls the loaded model, which on Keras 3 has only the signatures that it is given",
        )
    for writer in (writer for writer in writers if writer.act is Act.SAVE):
        assert writer.model
        kept = [
            f"{name}={fragments.fragment(writer.given[name])}"
            for name in ("signatures", "options")
            if name in writer.given
        ]
        function = spelling.spell(changes.editor, "tensorflow.saved_model.save", writer.call)
        _replace(changes, writer, function, [fragments.fragment(writer.model), changes.code(writer.path), *kept])
    return "Writes the SavedModel with `tf.saved_model.save`, which keeps its signatures and nothing of Keras."


def _replace(changes: Changes, writer: Access, function: str, arguments: list[str]) -> None:
    lead, tail = fragments.surroundings(writer.call)
    changes.put(writer.call, fragments.call(function, arguments, writer.call, lead=lead, tail=tail))


def _adapt_readers(changes: Changes, writers: list[Access], usage: _served.Usage) -> None:
    for key in usage.keys:
        new = {_served.output_key(str(key.value), writer) for writer in writers}
        if len(new) > 1 or not (name := new.pop()):
            raise NoFix(
                "output-read-by-name", f"{where(key)} looks an output up by name, and `export` numbers them instead"
            )
        if name != key.value:
            changes.change_ending(key, str(key.value), name)
    for call in usage.requests:
        if not all(keyword.arg and _served.is_named_input(keyword.arg, call) for keyword in call.keywords):
            if len(call.keywords) > 1 or call.args:
                raise NoFix(
                    "inputs-given-by-made-up-names",
                    f"{where(call)} gives inputs by names that Keras 2 made up, and `export` makes up others",
                )
            changes.put(call, f"{changes.code(call.func)}({changes.code(call.keywords[0].value)})")
    for call in usage.calls:
        flags = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
        if not call.args or any(literal(flag) not in (False, None) for flag in flags):
            raise NoFix(
                "loaded-model-given-flags",
                f"{where(call)} passes more than the inputs, which is all that an exported model takes",
            )
        changes.put(call, f"{changes.code(call.func)}.serve({changes.code(call.args[0])})")
