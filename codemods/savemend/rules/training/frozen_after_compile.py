"""A model is frozen after it was compiled, and then trained, as the discriminator of a GAN is.

Keras 2 trained the weights that were trainable at `compile`. Keras 3 trains those that are trainable now: none.

Before:

    critic.compile("adam", "binary_crossentropy")
    critic.trainable = False
    critic.train_on_batch(images, labels)

After:

    critic.trainable = True
    critic.train_on_batch(images, labels)
    critic.trainable = False

The fix is unsafe, since it changes what Keras 3 trains. There is none where some of the model's layers are frozen by
themselves, which it would thaw.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments
from savemend.editing.editor import LAST, Editor
from savemend.errors import NoFix
from savemend.inference import callers, kinds
from savemend.project import vintage
from savemend.rules import Fault
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import (
    Def,
    ancestors,
    call_of,
    dotted,
    is_lookup,
    is_stored,
    literal,
    module_of,
    parent,
    place,
    statement_of,
)

GROUP = "keras3"
_MESSAGE = "This model was frozen after `compile`. Keras 2 trained it all the same, and Keras 3 silently doesn't."
_MOST_CALLERS = 5
_BY_HAND = "Set `trainable` back while this model trains."


def check(module: Module) -> Iterator[Fault]:
    switches = [each for each in module.attributes("trainable") if is_stored(each)]
    if not (switches and vintage.is_being_ported(module.index, "frozen-after-compile")):
        return
    for method in (*module.attributes("train_on_batch"), *module.attributes("fit")):
        own = [each for each in switches if _is_same(each.value, method.value, surely=True)]
        compiles = [each for each in module.attributes("compile") if _is_same(each.value, method.value)]
        is_frozen = own and all(literal(getattr(parent(each), "value", None)) is False for each in own)
        if (
            call_of(method)
            and is_frozen
            and compiles
            and _follows(own, compiles)
            and not _follows(own, [method], surely=True)
        ):
            yield Fault(method, _MESSAGE, _BY_HAND, partial(_fix, method, [e for e in switches if e not in own]), own)


def _is_same(one: ast.expr, other: ast.expr, *, surely: bool = False) -> bool:
    made = [
        {getattr(v, "call", None) for v in kinds.known(inference.values_of(each))} - {None} for each in (one, other)
    ]
    is_named_alike = dotted(one) is not None and dotted(one) == dotted(other)
    shared = [maker for maker in made[0] & made[1] if not surely or is_named_alike or _runs_once(maker)]
    return bool(shared) if all(made) else is_named_alike


def _runs_once(node: ast.AST | None, depth: int = 0) -> bool:
    """A factory that is called twice makes two models at one line."""
    if node is None or any(isinstance(each, ast.For | ast.While | ast.ListComp) for each in ancestors(node)):
        return False
    function = function_of(node)
    sites = callers.nearby_calls(function).sites if isinstance(function, Def) else []
    return not sites or (len(sites) == 1 and depth < _MOST_CALLERS and _runs_once(sites[0][0], depth + 1))


def _follows(switches: list[ast.Attribute], others: list[ast.Attribute], *, surely: bool = False) -> bool:
    """In one function the order shows. In two, a model is compiled by what makes it, and trained last."""
    pairs = [(each, other) for each in switches for other in others]
    return all(place(a) > place(b) if function_of(a) is function_of(b) else not surely for a, b in pairs)


def _fix(method: ast.Attribute, other_switches: list[ast.Attribute], editor: Editor) -> str:
    statement = statement_of(method)
    is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign) and is_lookup(method.value)
    of_layers = any(not kinds.known(inference.values_of(each.value)) for each in other_switches)
    is_made_frozen = any(k.arg == "trainable" and literal(k.value) is False for k in module_of(method).all(ast.keyword))
    if not is_simple or of_layers or is_made_frozen:
        raise NoFix(
            "thaw-is-not-simple", "some layers may be frozen by themselves, or the call has no statement of its own"
        )
    model = fragments.fragment(method.value)
    editor.insert_before(statement, f"{model}.trainable = True", LAST - 3)
    editor.insert_after(statement, f"{model}.trainable = False", 0)
    editor.safety = "unsafe"
    return "Thaws it while it trains, as Keras 2 did."
