"""What a fix that gives a model more weights means for the files that were written before it."""

import ast

from savemend.editing.editor import Editor
from savemend.facts import tracking
from savemend.facts.saving import old_files
from savemend.inference import classes
from savemend.syntax.tree import module_of

FROZEN = "It is frozen: if each instance is given the same values, those files lost nothing."
_LACKING = (
    "files written before the fix may lack those weights: Keras then refuses them, and a checkpoint loads in part"
)
_CARRY_OVER = "`savemend convert OLD NEW --model MODULE:FACTORY` carries such a file over on Keras 3."


def adds_weights(editor: Editor, at: ast.AST, *, only_on: int | None = None) -> str:
    """Call from a fix that makes a model keep state that it was losing. Returns sentences for the fix's summary.

    `only_on` is the generation of Keras that was losing it, if the other was not.
    """
    index = module_of(at).index
    sentences = [f"On Keras {only_on}, {_LACKING}." if only_on else f"Weight {_LACKING}."]
    if evidence := old_files.relied_on(index):
        sentences.append(unsafe(editor, f"That matters here, since {evidence}."))
    elif 3 not in (only_on, index.keras) and not _has_weights(at) and (writer := old_files.checkpoint_writer(index)):
        reason = f"{writer} writes checkpoints, in which Keras 2 numbers the layers that have weights"
        sentences.append(unsafe(editor, f"{reason}: with one more, an old one loads into the wrong layers."))
    return " ".join([*sentences, _CARRY_OVER])


def refiles_layer(editor: Editor, cls: ast.ClassDef) -> list[str]:
    """Call from a fix that tracks a layer which `.keras` and `.weights.h5` files held anyway, but in another place."""
    writer = old_files.attribute_file_writer(module_of(cls).index)
    sentence = f"The files that {writer} writes did hold it, in another place, and no longer load."
    return [unsafe(editor, sentence)] if writer else []


def unsafe(editor: Editor, sentence: str) -> str:
    """Marks the fix, and returns the sentence that says why."""
    editor.safety = "unsafe"
    return sentence


def _has_weights(at: ast.AST) -> bool:
    cls = at if isinstance(at, ast.ClassDef) else classes.class_around(at)
    return cls is not None and tracking.surely_has_weights(cls)
