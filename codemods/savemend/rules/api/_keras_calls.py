"""Which of Keras's signatures a call's arguments end up in."""

import ast
import re
from typing import NamedTuple

from savemend import inference
from savemend.catalog.old_arguments import KEYWORDS
from savemend.catalog.old_members import Sort
from savemend.inference import classes, kinds, uses
from savemend.inference.values import Class, Super
from savemend.rules.api import _definitions, _receivers
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import inside, is_lookup, last_name, module_of, parent, place, statement_of

_METHODS = {
    **dict.fromkeys(["compile", "evaluate", "fit", "predict", "test_on_batch", "train_on_batch"], Sort.MODEL),
    "apply_gradients": Sort.OPTIMIZER,
}
# Only Keras's methods take these, so they tell what an unknown object is.
_TELLING = frozenset({"experimental_run_tf_function", "max_queue_size", "sample_weight_mode", "use_multiprocessing"})
_OF_COMPILE = frozenset({"loss", "metrics", "optimizer"})
_REMOVED = frozenset(keyword for entry in KEYWORDS.values() for keyword in entry) - {"name"}
_DETOUR = re.compile(r"^(optimizers)\.(?:legacy|experimental)(?=\.)|^(utils)\.\w+_utils(?=\.)")


class KerasCall(NamedTuple):
    node: ast.Call
    name: str  # canonical, without `keras.`
    positional: list[ast.expr]
    is_whole: bool  # False if more arguments may come from elsewhere
    subclass: ast.ClassDef | None = None  # the project's class through whose `**kwargs` the arguments pass

    def argument(self, position: int | None, name: str) -> ast.expr | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return signatures.argument(self.node, None, name)


def resolve(call: ast.Call) -> KerasCall | None:
    is_whole = not signatures.has_splat(call)
    plain = [] if any(isinstance(argument, ast.Starred) for argument in call.args) else call.args
    name = inference.callee(call)
    if name == "functools.partial" and call.args:
        wrapped = inference.external_names(call.args[0])
        return _named(call, wrapped.pop(), [], False) if len(wrapped) == 1 else None
    if name:
        return _named(call, name.removesuffix(".__init__"), plain[name.endswith(".__init__") :], is_whole)
    if isinstance(call.func, ast.Attribute) and call.func.attr in _METHODS:
        return KerasCall(call, name, plain, is_whole) if (name := _method(call, call.func)) else None
    if isinstance(call.func, ast.Attribute) and call.func.attr == "adapt":
        makers = {getattr(value, "callee", "") for value in kinds.known(inference.values_of(call.func.value))}
        return _named(call, f"{makers.pop()}.adapt", plain, is_whole) if len(makers) == 1 else None
    if isinstance(call.func, ast.Attribute) and call.func.attr == "__init__":
        owners = [value.cls for value in inference.values_of(call.func.value) if isinstance(value, Super)]
        is_direct = owners and not any(classes.own_method(c, "__init__") for c in classes.lineage(owners[0])[1:])
        return _named(call, _base(owners[0]), plain, is_whole) if is_direct else None
    if _REMOVED.isdisjoint(keyword.arg for keyword in call.keywords):
        return None
    made = [value.node for value in inference.values_of(call.func) if isinstance(value, Class)]
    found = _named(call, _base(made[0]), [], False) if len(made) == 1 and _passes_keywords_on(made[0]) else None
    return found and found._replace(subclass=made[0])


def is_taken_on_the_way(call: KerasCall, keyword: str) -> bool:
    """Whether one of the project's classes may deal with `keyword` before Keras sees it."""
    lineage = classes.lineage(call.subclass) if call.subclass else []
    is_parameter = any(parameter.arg == keyword for cls in lineage for parameter in inside(cls, ast.arg))
    return is_parameter or any(key.value == keyword for cls in lineage for key in inside(cls, ast.Constant))


def start_of_sequential(layer: ast.Call) -> ast.AST | None:
    """The list, or the statement that adds it, if `layer` is surely the first one of a `Sequential`."""
    above = parent(layer)
    if isinstance(above, ast.List) and above.elts[0] is layer:
        maker = signatures.call_passing(above)
        return above if maker and inference.callee(maker) == "keras.Sequential" else None
    earlier = _earlier_additions(layer)
    return statement_of(layer) if earlier == [] else None


def is_past_the_start(layer: ast.Call) -> bool:
    """Whether `layer` is surely not the first one of a `Sequential`, so that its input shape was ignored."""
    above = parent(layer)
    if isinstance(above, ast.List) and above.elts[0] is not layer:
        takers = (signatures.call_passing(use.node) for use in uses.follow(above, through_self=True))
        is_stack = any(taker and inference.callee(taker) == "keras.Sequential" for taker in takers)
        return is_stack and not all(isinstance(each, ast.Starred) for each in above.elts[: above.elts.index(layer)])
    is_applied = isinstance(above, ast.Call) and above.func is layer
    holder = parent(statement_of(layer))
    return is_applied or any(parent(statement_of(each)) is holder for each in _earlier_additions(layer) or ())


def _earlier_additions(layer: ast.Call) -> list[ast.Attribute] | None:
    """For `model.add(layer)` on a model that starts empty in the same function, the additions before it."""
    addition = signatures.call_passing(layer)
    if not (addition and isinstance(addition.func, ast.Attribute) and addition.func.attr == "add"):
        return None
    model, statement = addition.func.value, statement_of(layer)
    if not is_lookup(model) or parent(addition) is not statement:
        return None
    module = module_of(layer)
    stores = bindings_of(model) if isinstance(model, ast.Name) else module.attributes(last_name(model) or "")
    made = (
        parent(store) for store in stores if place(store) < place(layer) and ast.unparse(store) == ast.unparse(model)
    )
    creation = max((each for each in made if isinstance(each, ast.Assign)), key=place, default=None)
    if not (
        creation and isinstance(creation.value, ast.Call) and inference.callee(creation.value) == "keras.Sequential"
    ):
        return None
    between = (use for use in module.attributes("add") if place(creation) < place(use) < place(addition))
    earlier = [use for use in between if ast.unparse(use.value) == ast.unparse(model)]
    starts_empty = signatures.argument(creation.value, 0, "layers") is None
    return earlier if earlier or (starts_empty and _runs_at_most_once(statement, creation)) else None


def _runs_at_most_once(statement: ast.AST, creation: ast.stmt) -> bool:
    above = parent(statement)
    while isinstance(above, ast.If | ast.With) and above is not parent(creation):
        above = parent(above)
    return above is parent(creation)


def _named(call: ast.Call, name: str, positional: list[ast.expr], is_whole: bool) -> KerasCall | None:
    if not name.startswith("keras."):
        return None
    short = _DETOUR.sub(lambda match: match[1] or match[2], name.removeprefix("keras."))
    return KerasCall(call, short, positional, is_whole)


def _method(call: ast.Call, method: ast.Attribute) -> str:
    wanted, sort = _METHODS[method.attr], _receivers.sort_of(method.value)
    if sort is Sort.UNKNOWN and not _definitions.is_defined_anywhere(call, method.attr):
        keywords = {keyword.arg for keyword in call.keywords}
        is_compiled = method.attr == "compile" and keywords & _OF_COMPILE and _receivers.is_in_keras_file(call)
        sort = wanted if is_compiled or keywords & _TELLING or {"workers", "epochs"} <= keywords else sort
    return (
        f"{wanted.name.title()}.{method.attr}"
        if sort is wanted and not _receivers.defines(method.value, method.attr)
        else ""
    )


def _base(cls: ast.ClassDef) -> str:
    bases = {base.name for base in classes.external_bases(cls)} - {"builtins.object", "abc.ABC"}
    return bases.pop() if len(bases) == 1 else ""


def _passes_keywords_on(cls: ast.ClassDef) -> bool:
    for constructor in filter(None, (classes.own_method(each, "__init__") for each in classes.lineage(cls))):
        rest = constructor.args.kwarg
        passed = (k.value for call in classes.super_calls(constructor) for k in call.keywords if k.arg is None)
        if rest is None or rest.arg not in map(last_name, passed):
            return False
    return True
