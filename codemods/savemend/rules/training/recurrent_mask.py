"""A recurrent layer returns masked sequences, and Keras 3.16 doesn't pass its mask on.

Later layers then read the padding, and the loss counts it. Nothing raises.

Before:

    layers.LSTM(8, return_sequences=True)

After:

    class MaskedLSTM(layers.LSTM):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            self.supports_masking = True

    MaskedLSTM(8, return_sequences=True)

There is a finding where the same function or class makes a mask, with `mask_zero` or `Masking`, and passes no `mask`
itself. There is also one where a run shows other outputs.

The fix is unsafe: the layer gets another class and automatic name, and so another place in weight files. There is none
where the project picks the layer by that name.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments, naming, registration, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.inference import classes
from savemend.inference.values import Class
from savemend.project import search, vintage
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import inside, last_name, literal, module_of, statement_in

GROUP = "keras3"
_LAYERS = [f"keras.layers.{name}" for name in ("GRU", "LSTM", "RNN", "SimpleRNN")]
_BOTH_WAYS = "keras.layers.Bidirectional"
_MESSAGE = "Keras 3.16 silently drops the mask here, so later layers and the loss read the padding."
_BY_HAND = "Use a subclass that sets `supports_masking`, or pass the mask to the later layers yourself."


def check(module: Module) -> Iterator[Fault]:
    index = module.index
    if not (index.mentioning("mask_zero", "Masking") and vintage.is_being_ported(index, "recurrent-mask")):
        return
    is_seen = lookup.has_failure(index, "gives other outputs for the same weights|training of .* differs: the logged")
    for layer in inference.calls_of(module, *_LAYERS):
        switch = signatures.argument(layer, None, "return_sequences")
        if switch is None or literal(switch) is False:
            continue
        wrapper = signatures.call_passing(layer)
        outer = wrapper if wrapper and inference.callee(wrapper) == _BOTH_WAYS else layer
        if wrapper and _is_own_bidirectional(wrapper):
            continue
        if is_seen or _is_beside_a_mask(layer):
            yield Fault(outer.func, _MESSAGE, _BY_HAND, partial(_fix, outer))


def _is_own_bidirectional(wrapper: ast.Call) -> bool:
    made = (value.node for value in inference.values_of(wrapper.func) if isinstance(value, Class))
    return any(base.name == _BOTH_WAYS for cls in made for base in classes.external_bases(cls))


def _is_beside_a_mask(layer: ast.Call) -> bool:
    home = classes.class_around(layer) or function_of(layer)
    calls = inside(home, ast.Call) if home else [c for c in module_of(layer).all(ast.Call) if not function_of(c)]
    if any(keyword.arg == "mask" for call in calls for keyword in call.keywords):
        return False  # it hands the mask on itself
    switches = (keyword.value for call in calls for keyword in call.keywords if keyword.arg == "mask_zero")
    return any(literal(each) is True for each in switches) or any(
        inference.callee(c) == "keras.layers.Masking" for c in calls
    )


def _fix(layer: ast.Call, editor: Editor) -> str:
    canonical, like = inference.callee(layer), spelling.externals(layer.func)
    word = canonical.rpartition(".")[2]
    automatic = search.strings(module_of(layer).index, re.compile(rf"{naming.snake_case(word)}(_\d+)?").fullmatch)
    takers = (signatures.call_passing(text) for text in automatic)
    if any(taker and last_name(taker.func) == "get_layer" for taker in takers) and not signatures.argument(
        layer, None, "name"
    ):
        raise NoFix("recurrent-layer-is-picked-by-name", "the project picks such a layer by its automatic name")
    base = spelling.spell(editor, canonical, statement_in(module_of(layer).tree, layer), like)
    lines = ["super().__init__(*args, **kwargs)", "self.supports_masking = True"]
    body = fragments.block("def __init__(self, *args, **kwargs):", lines, layer)
    name = naming.lasting(layer, f"Masked{word}", meaning=__name__ + word)
    registration.define(editor, layer, name, fragments.block(f"class {name}({base}):", [body], layer), like)
    editor.replace(layer.func, name)
    editor.safety = "unsafe"
    return f"Uses a subclass, `{name}`, that passes the mask on. Weight files of Keras 3 hold it in another place."
