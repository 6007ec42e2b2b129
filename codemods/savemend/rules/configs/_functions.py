"""The project's own functions that Keras writes into a config by name."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.facts import objects, registry
from savemend.facts.saving import fate, files
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Closure, External, Result
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import Def, call_of, inside, last_name, module_of, parent, per_project, place

_COMPILED = {"loss": 1, "metrics": None, "weighted_metrics": None}
_SETTING = re.compile(r"\w*activation|standardize|split|\w+_(?:initializer|regularizer|constraint)")

# Those that every supported Keras has, and Keras 2 writes by their bare name.
_ACTIVATIONS = words(
    "elu exponential gelu hard_sigmoid linear mish relu selu sigmoid softmax softplus softsign swish tanh"
)


class Saved(NamedTuple):
    node: ast.expr  # where Keras is given it
    function: Closure
    role: str  # the parameter
    like: set[External]  # the Keras that is given it


def unregistered(module: Module) -> Iterator[Saved]:
    for saved in _saved(module.tree):
        function = saved.function.node
        if not (_has_built_in_name(saved) or (isinstance(function, Def) and registry.is_registered(function))):
            yield saved


def named_like_built_ins(module: Module) -> Iterator[Saved]:
    return filter(_has_built_in_name, _saved(module.tree))


def _has_built_in_name(saved: Saved) -> bool:
    return saved.role.endswith("activation") and getattr(saved.function.node, "name", "") in _ACTIVATIONS


@per_project
def _saved(tree: ast.Module) -> list[Saved]:
    """Those that no loader is given, each once."""
    found: dict[ast.AST, Saved] = {}
    module = module_of(tree)
    for call in sorted(filter(_may_take_function, module.all(ast.Call)), key=place):
        for role, given in _settings(call):
            if not _may_be_written(call, role):
                break
            for function in _functions(given):
                name = getattr(function.node, "name", "")
                is_provided = name and files.is_provided(module.index, name, only_for_compile=role in _COMPILED)
                if function.node not in found and not is_provided and _is_written(call, role):
                    found[function.node] = Saved(_mention(given, function), function, role, _keras_of(call))
    return list(found.values())


def plain_callables(module: Module) -> Iterator[tuple[ast.expr, ast.ClassDef]]:
    """Each object without a config that is given as a loss, a metric or an initializer."""
    for call in filter(_may_take_function, module.all(ast.Call)):
        for role, given in _settings(call):
            if role in ("function", "activation") or not _may_be_written(call, role):
                continue
            found = sorted(kinds.classes_of(containers.contents(inference.values_of(given))), key=lambda cls: cls.name)
            plain = (
                c for c in found if classes.find_method(c, "__call__") and not classes.find_method(c, "get_config")
            )
            cls = next((c for c in plain if {b.name for b in classes.external_bases(c)} <= {"builtins.object"}), None)
            if cls and files.rebuilds_from_configs(module.index) and _is_written(call, role):
                yield given, cls


def name_for(saved: Saved) -> str:
    statement = parent(saved.function.node)
    assigned = last_name(statement.targets[0]) if isinstance(statement, ast.Assign) else None
    return (
        f"{assigned}_function"
        if assigned
        else f"custom_{saved.role.removesuffix('s') if saved.role != 'loss' else 'loss'}"
    )


def _may_take_function(call: ast.Call) -> bool:
    name = last_name(call.func) or ""
    return name == "compile" or (name[:1].isupper() and not fate.is_rebuilt_by_parent(call))


def _settings(call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(call.func, ast.Attribute) and call.func.attr == "compile":
        given = {role: signatures.argument(call, position, role) for role, position in _COMPILED.items()}
        yield from ((role, node) for role, node in given.items() if node and not inference.callee(call))
        return
    named = [(k.arg, k.value) for k in call.keywords if k.arg and not isinstance(k.value, ast.Constant)]
    yield from ((role, node) for role, node in named if _SETTING.fullmatch(role))
    name = last_name(call.func) or ""
    if name == "Activation":
        yield from (("activation", node) for node in call.args[:1])
    elif (passed := list(filter(_names_a_definition, signatures.arguments(call)))) and not inference.callee(call):
        yield from (("function", node) for node in passed)


def _names_a_definition(node: ast.expr) -> bool:
    root = node.value if isinstance(node, ast.Attribute) else node
    bindings = bindings_of(root) if isinstance(root, ast.Name) else []
    return any(isinstance(binding, ast.alias) or (isinstance(binding, Def) and root is node) for binding in bindings)


def _may_be_written(call: ast.Call, role: str) -> bool:
    """Far cheaper to tell than which functions an argument can be."""
    if fate.is_rebuilt_by_parent(call):
        return False
    return role in _COMPILED or (
        (last_name(call.func) or "")[:1].isupper() and any(map(objects.sort_of_value, inference.values_of(call)))
    )


def _functions(given: ast.expr) -> list[Closure]:
    found = (value for value in containers.contents(inference.values_of(given)) if isinstance(value, Closure))
    return sorted(found, key=lambda function: place(function.node))


def _is_written(call: ast.Call, role: str) -> bool:
    index = module_of(call).index
    if role in _COMPILED:
        assert isinstance(call.func, ast.Attribute)
        receivers = inference.values_of(call.func.value)
        is_loaded = files.may_load_compiled(index) and fate.compiles_saved_model(call)
        # A subclass's own `compile` may take these for itself.
        own = [
            cls
            for cls in kinds.classes_of(receivers)
            if classes.find_method(cls, "compile") or not fate.is_deserialised(cls)
        ]
        return is_loaded and not own and (any(map(kinds.is_layer, receivers)) or bool(call.keywords))
    sort = next(filter(None, map(objects.sort_of_value, inference.values_of(call))), None)
    return sort is not None and files.rebuilds_from_configs(index) and fate.is_saved(call, sort)


def _mention(given: ast.expr, function: Closure) -> ast.expr:
    parts: list[ast.expr] = [*inside(given, ast.Lambda), *inside(given, ast.Attribute), *inside(given, ast.Name)]
    return next((part for part in parts if function in inference.values_of(part) and not call_of(part)), given)


def _keras_of(call: ast.Call) -> set[External]:
    target = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "compile" else call
    values = inference.values_of(target)
    makers = inference.values_of_any(value.call.func for value in values if isinstance(value, Result) and value.call)
    bases = (base for cls in kinds.classes_of(values) for base in classes.external_bases(cls))
    return {*bases, *(maker for maker in makers if isinstance(maker, External))}
