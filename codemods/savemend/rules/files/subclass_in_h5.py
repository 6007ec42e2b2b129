"""A subclassed model is saved to an `.h5` file, which on Keras 2 can describe only a graph of layers.

Before:

    model.save("ranker.h5")
    model = keras.models.load_model("ranker.h5")

After:

    model.save("ranker.keras")
    model = keras.models.load_model("ranker.keras")

This rule needs a run that fails at the save. The fix is unsafe, since the file gets another name, and it needs
TensorFlow 2.13 or later. The `reload` rules then give the classes what that format needs.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import H5, Access, Act
from savemend.rules import AtLoad, Fault
from savemend.rules.files import _file_groups, _whole_files
from savemend.syntax.module import Module
from savemend.syntax.tree import last_name

GROUP = "reload"
AT_LOAD = AtLoad.FILE_RAISES
_MESSAGE = "An `.h5` file can't hold a subclassed model, so this raises."
_BY_HAND = "Save to a `.keras` path, or save only the weights."


def check(module: Module) -> Iterator[Fault]:
    failed: list[ast.Call] = [call for hit in lookup.failures_in(module, "HDF5 format requires") for call in hit.calls]
    is_in_fit = any(last_name(call.func) == "fit" for call in failed)
    for save in accesses.in_module(module, Act.SAVE) if failed else ():
        is_h5 = bool(save.spellings) and all(each.text.endswith(H5) for each in save.spellings)
        if is_h5 and (save.call in failed or (is_in_fit and save.is_callback)):
            yield Fault(save.call, _MESSAGE, _BY_HAND, partial(_fix, save))


def _fix(save: Access, editor: Editor) -> str:
    return _whole_files.move(_file_groups.around(save, save.spellings), editor)
