"""What a fix that gives a model more weights means for the files that were written before it."""

import ast

from savemend.analysis import old_files
from savemend.analysis.tree import module_of
from savemend.editing.editor import Editor

_REFUSED = "Weight files written before the fix lack those weights, and may be refused at load"
_CARRY_OVER = (
    "To carry one over, load it with the old code, keep what `get_weights()` returns, "
    "and assign that in order to the weights that are not new."
)


def adds_weights(editor: Editor, at: ast.AST) -> str:
    """Call from a fix that makes a model keep state that it was losing. Returns sentences for the fix's summary."""
    if evidence := old_files.relied_on(module_of(at).index):
        editor.safety = "unsafe"
        return f"{_REFUSED}, and {evidence}. {_CARRY_OVER}"
    return f"{_REFUSED}. {_CARRY_OVER}"
