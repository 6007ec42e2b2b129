"""A subclassed model's `call` has no `training`, so Keras 3's `fit` runs its layers as in inference.

Dropout is then off, and batch normalization never learns its statistics. Nothing raises.

Before:

    def call(self, inputs):
        return self.head(self.dropout(inputs))

After:

    def call(self, inputs, training=None):
        return self.head(self.dropout(inputs))

Keras hands the flag on to the sublayers by itself. The fix gives Keras 2's training on both generations. It is unsafe,
since a model that trains on Keras 3 today changes. There is none for a `call` that takes `*args`.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.facts import objects
from savemend.facts.objects import Sort
from savemend.inference import classes, kinds
from savemend.inference.values import Closure
from savemend.project import search, vintage
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, call_of, inside, literal, place

GROUP = "keras3"
_TRAINS = ("fit", "fit_generator", "train_on_batch")
_HEEDS_TRAINING = re.compile(r"keras\.(layers\.(\w*Dropout\w*|\w*BatchNormalization|Gaussian\w+|Random\w+))")
_MESSAGE = "This `call` has no `training`, so Keras 3's `fit` silently runs dropout and normalization as in inference."
_MOST_PARTS = 200


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        forward = classes.find_method(cls, "call") if objects.sort_of(cls) is Sort.MODEL else None
        if not forward or "training" in {each.arg for each in signatures.named(forward)} or _has_own_step(cls):
            continue
        is_seen = lookup.has_failure(
            module.index, rf"training of {cls.name} \d+ differs: .*(is no longer active|statistics)"
        )
        if is_seen or (not objects.is_graph_model(cls) and _heeds_training(cls) and _is_fitted(cls, module)):
            at = forward if classes.own_method(cls, "call") else cls
            yield Fault(at, _MESSAGE, "Give `call` the parameter `training=None`.", partial(_fix, forward), [cls])


def _has_own_step(cls: ast.ClassDef) -> bool:
    step = classes.find_method(cls, "train_step")
    return step is not None and not classes.super_calls(step)


def _is_fitted(cls: ast.ClassDef, module: Module) -> bool:
    index = module.index
    receivers = (each.value for name in _TRAINS for each in search.attributes(index, name) if call_of(each))
    if any(kinds.is_instance(inference.values_of(each), cls) for each in receivers):
        return True
    # A library's users will fit it, unless it is only a part of another layer.
    makers = [name for name in module.names(cls.name) if call_of(name)]
    is_part = bool(makers) and all(classes.class_around(name) for name in makers)
    is_library = index.exists(module.path.parent / "__init__.py") or bool(index.accessing(*_TRAINS))
    return index.presumes_saves and is_library and not is_part and vintage.is_being_ported(index, "training-flag")


def _heeds_training(cls: ast.ClassDef) -> bool:
    """Through the classes and the functions that make its parts."""
    parts: list[ast.AST] = [*classes.lineage(cls)]
    for part in parts:
        for call in inside(part, ast.Call) if len(parts) < _MOST_PARTS else ():
            name = inference.callee(call)
            rates = (k.value for k in call.keywords if k.arg in ("dropout", "recurrent_dropout"))
            if _HEEDS_TRAINING.fullmatch(name) or (name.startswith("keras.layers.") and any(map(literal, rates))):
                return True
            for value in () if name else inference.values_of(call.func):
                made = getattr(value, "node", None)
                more = classes.lineage(made) if isinstance(made, ast.ClassDef) else [made] * isinstance(value, Closure)
                parts += [each for each in more if each and each not in parts]
    return False


def _fix(forward: Def, editor: Editor) -> str:
    if forward.args.vararg or any(name.id == "training" for name in inside(forward, ast.Name)):
        raise NoFix("call-has-no-room-for-training", "`call` takes `*args`, or has a `training` of its own")
    last = max(signatures.named(forward), key=place)
    end: ast.AST = signatures.defaults(forward).get(last, last)
    editor.append_item(end, "training=None", on_new_line=last.lineno > signatures.named(forward)[0].lineno)
    editor.safety = "unsafe"
    return "Adds the parameter, so that it trains as on Keras 2. A model that trains on Keras 3 today changes."
