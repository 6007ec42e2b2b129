"""A masked tensor is merged with one that has no mask, and Keras 3 then drops the mask.

Keras 2's `Add`, `Multiply` and their like passed on whatever masks their inputs had. Keras 3's pass one on only if
every input has one. Later layers then take the padding for data, and nothing raises.

Before:

    x = keras.layers.Add()([masked_words, positions])

After:

    @keras.utils.register_keras_serializable(package="zoo.text")
    class MaskedAdd(keras.layers.Add):
        def call(self, inputs):
            return super().call([tf.identity(x) for x in inputs])

        def compute_mask(self, inputs, mask=None):
            masks = mask or [getattr(x, "_keras_mask", None) for x in inputs]
            return next((m for m in masks if m is not None), None)

    x = MaskedAdd()([masked_words, positions])

The fix gives Keras 2's results on both generations. It is unsafe, because a model that was trained on Keras 3 changes.
There is no finding in a project that is already written for Keras 3, and no fix where savemend can't see what
the layer is applied to.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import argument_lists, fragments, naming, registration, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import objects
from savemend.project import search, vintage
from savemend.rules import Fault, declined
from savemend.rules.calls import _merges
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, module_of, parent, statement_in

GROUP = "keras3"
_BY_HAND = "Use a subclass whose `compute_mask` returns the mask, or pass the mask to the later layers yourself."


def check(module: Module) -> Iterator[Fault]:
    mentions = list(_merges.mentions(module)) if vintage.is_for_keras_2(module.index) else []
    for mention in mentions:
        if any(map(_loses_mask, _merges.operands(mention))):
            message = "One input has no mask, so Keras 3 silently drops the mask, and later layers read the padding."
            yield Fault(mention, message, _BY_HAND, partial(_fix, mention))
    if _merges.mask_switches(module) and (unseen := next(filter(_merges.is_out_of_sight, mentions), None)):
        message = "If this merges a masked tensor with one that has no mask, Keras 3 silently drops the mask."
        yield Fault(
            unseen,
            message,
            _BY_HAND,
            declined("merge-is-out-of-sight", "savemend can't see what the layer is applied to"),
        )


def _loses_mask(operands: list[ast.expr]) -> bool:
    others = [operand for operand in operands if not _merges.is_masked(operand)]
    return len(others) < len(operands) and any(map(_merges.is_unmasked, others))


def _fix(mention: ast.expr, editor: Editor) -> str:
    call, like = call_of(mention), spelling.externals(mention)
    assert call
    if any(sum(map(_merges.is_masked, each)) > 1 for each in _merges.operands(mention)):
        raise NoFix("merge-has-several-masks", "the layer also merges several masks")
    word = inference.callee(call).rpartition(".")[2]
    index, name, cls = module_of(call).index, word.lower(), word.title()
    automatic = search.strings(index, re.compile(rf"{name}(_\d+)?").fullmatch)
    by_name = any(objects.word_called(signatures.call_passing(text)) == "get_layer" for text in automatic)
    mentions = (each for module in search.modules(index, cls) for each in (*module.names(cls), *module.attributes(cls)))
    if by_name or any(isinstance(parent(each), ast.Compare) for each in mentions):
        raise NoFix(
            "merge-is-picked-by-name", "the project picks such a layer by its automatic name or its exact class"
        )
    top = statement_in(module_of(call).tree, call)
    base = spelling.spell(editor, f"keras.layers.{word.title()}", top, like)
    identity = spelling.spell(editor, "tensorflow.identity", top)
    key = style_of(call).string("_keras_mask")
    methods = {
        "def call(self, inputs):": [f"return super().call([{identity}(x) for x in inputs])"],
        "def compute_mask(self, inputs, mask=None):": [
            # Keras 3.3 passes no mask for a list of inputs.
            f"masks = mask or [getattr(x, {key}, None) for x in inputs]",
            "return next((m for m in masks if m is not None), None)",
        ],
    }
    body = "\n\n".join(fragments.block(header, lines, call) for header, lines in methods.items())
    name = naming.lasting(call, f"Masked{word.title()}", meaning=__name__ + word.title())
    registration.define(editor, call, name, fragments.block(f"class {name}({base}):", [body], call), like)
    if word.islower():
        maker = argument_lists.changed_call(call, {call.args[0]: None}).removeprefix(fragments.fragment(mention))
        editor.replace(call, f"{name}{maker}({fragments.fragment(call.args[0])})")
    else:
        editor.replace(mention, name)
    editor.safety = "unsafe"
    return f"Uses a subclass, `{name}`, that keeps the mask as Keras 2 did. A model trained on Keras 3 changes."
