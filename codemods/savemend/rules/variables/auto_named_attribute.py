"""An attribute is named after a layer's automatic name.

Keras numbers the layers that have no name: `dense`, `dense_1`, and so on. Its files store each weight under the
attribute that holds it, so the file fits only a process that has made the same layers in the same order. On Keras 2 and
Keras 3 the first load may work, and the second fails.

Before:

    for i in range(depth):
        layer = keras.layers.Dense(width)
        setattr(self, layer.name, layer)

After:

    for i in range(depth):
        layer = keras.layers.Dense(width, name=f"dense_layer_{i}")
        setattr(self, layer.name, layer)

Where a list on `self` holds the layer anyway, and nothing reads the attribute, the `setattr` is removed instead.

The fix is unsafe: older files have the old names. Keras may refuse them, and a checkpoint may skip the layer.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import argument_lists, naming
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import classes
from savemend.rules import Fault
from savemend.rules.variables import _auto_names, _weight_names
from savemend.rules.variables._auto_names import Naming
from savemend.syntax.module import Module
from savemend.syntax.tree import last_name, parent, statement_of

GROUP = "reload"
_MESSAGE = (
    "This attribute is named after a layer's automatic name, which depends on the layers made before it, "
    "so a `.keras` or `.weights.h5` file may fail to load, on Keras 2 and Keras 3."
)
_BY_HAND = "Keep the layers in a list on `self`, or give each a name of its own."
_OLD_FILES = (
    "Files written before the fix have the old names: Keras may refuse them, and a checkpoint may skip the layer."
)


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for found in _auto_names.in_class(cls):
            yield Fault(found.call, _MESSAGE, _BY_HAND, partial(_fix, found, cls), found.makers)


def _fix(found: Naming, cls: ast.ClassDef, editor: Editor) -> str:
    editor.safety = "unsafe"
    if isinstance(parent(found.call), ast.Expr) and _auto_names.is_needless(found, cls):
        editor.remove_with_its_block(statement_of(found.call))
        return f"Removes it, since a container on `self` holds the layer. {_OLD_FILES}"
    for maker in found.makers:
        if not _auto_names.can_be_named(maker, cls):
            raise NoFix("layer-cannot-be-named", "the layer is made where it can't be given a name of its own")
        stem = naming.lasting(maker, f"{naming.snake_case(last_name(maker.func) or '')}_layer", meaning=maker)
        editor.replace(
            maker,
            argument_lists.changed_call(
                maker, {}, [f"name={_weight_names.unique_code(editor, maker, stem, strict=True)}"]
            ),
        )
    return f"Gives the layer a name of its own. {_OLD_FILES}"
