"""Whether an object ends up in a saved config. One that its parent's `__init__` makes anew never does."""

import ast
from typing import NamedTuple

from savemend import inference
from savemend.evidence import lookup
from savemend.facts import constructors, objects, registry, tensors
from savemend.facts.objects import Sort
from savemend.facts.saving import accesses, files, saved_models
from savemend.facts.saving.accesses import Act
from savemend.inference import callers, classes, containers, kinds, uses
from savemend.inference.uses import Role, Use
from savemend.inference.values import Kind, Result
from savemend.project import suites
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, scope_of
from savemend.syntax.tree import (
    ancestors,
    call_of,
    is_stored,
    last_name,
    method_call_on,
    module_of,
    parent,
    per_project,
    statement_of,
)


class Creations(NamedTuple):
    calls: list[ast.Call]
    are_all: bool  # False for a class that is left to code which we can't see


@per_project
def creations(cls: ast.ClassDef) -> Creations:
    if module_of(cls).index.presumes_saves and _is_exported(cls):
        return Creations([], False)
    nodes, complete = callers.calls_by_name(cls)
    handed_on = [name for name in module_of(cls).names(cls.name) if not call_of(name) and _is_a_value(name)]
    nodes += [use.node for name in handed_on for use in uses.follow(name, through_self=True) if use.role is Role.USED]
    calls = list(filter(None, map(call_of, nodes)))
    if any(map(_is_stand_in, calls)) or _is_exported(cls):
        return Creations(calls, False)
    return Creations(calls, bool(calls) or (complete and not _is_offered(cls)) or _is_part_of_layer(cls))


def is_deserialised(cls: ast.ClassDef) -> bool:
    """Whether Keras may have to make an instance of exactly this class from a config."""
    memo, key = module_of(cls).index.memo, (is_deserialised, cls)
    if key not in memo:
        memo[key] = False  # what a class that is given its own kind sees
        memo[key] = (sort := objects.sort_of(cls)) is not None and _is_deserialised(cls, sort)
    return bool(memo[key])


def is_saved(node: ast.expr, sort: Sort | None) -> bool:
    """Whether the object that `node` makes, or with no `sort` the function or class that it is, goes into a config."""
    if sort and not (module_of(node).index.presumes_saves or _may_be_saved_by_project(node, sort)):
        return False
    home = _owner(node)
    return any(_saves(use, sort, home) for use in uses.follow(node, through_self=home is None))


def is_in_saved_model(cls: ast.ClassDef) -> bool:
    """Whether the project makes this layer, or a subclass, for a model that it saves in any way."""
    held = [each for save in module_of(cls).index.evidence.saves for each in save.held]
    if held and any(lookup.is_among(heir, held) for heir in (cls, *classes.subclasses(cls))):
        return True
    if not saved_models.may_hold(cls):
        return False
    made = (creations(heir) for heir in (cls, *classes.subclasses(cls)))
    return any(not calls or not all(map(suites.is_test_code, calls)) for calls, _ in made)


def is_rebuilt_by_parent(node: ast.AST) -> bool:
    return _owner(node) is not None


def _is_deserialised(cls: ast.ClassDef, sort: Sort) -> bool:
    if any(lookup.is_among(cls, save.configured) for save in module_of(cls).index.evidence.saves):
        return True
    calls, are_all = creations(cls)
    if not are_all and module_of(cls).index.presumes_saves:
        return True
    return any(is_saved(call, sort) for call in calls) or (not calls and _is_made_by_name(cls, sort))


def _is_made_by_name(cls: ast.ClassDef, sort: Sort) -> bool:
    """As a model is that the program looks up in a registry, where no call shows its class."""
    if sort is not Sort.MODEL or suites.is_test_code(cls) or classes.has_subclass(cls) or _is_part_of_layer(cls):
        return False
    return saved_models.may_hold_config(cls)


def _may_be_saved_by_project(node: ast.expr, sort: Sort) -> bool:
    if suites.is_test_code(node):
        return False
    if sort.is_compiled_in:
        return any(model.is_compiled for model in saved_models.in_project(module_of(node).index))
    return saved_models.may_hold_config(node)


def _saves(use: Use, sort: Sort | None, home: ast.ClassDef | None) -> bool:
    node = use.node
    if holder := _owner(node):
        is_argument = use.role is Role.READ and isinstance(node, ast.Name) and holder is not home
        return is_argument and _is_constructor_parameter(node) and _any_heir_deserialised(holder)
    if use.role is Role.LOST or (use.role is Role.STORED and not classes.is_self_attribute(node)):
        if not module_of(node).index.presumes_saves and sort and sort.is_compiled_in:
            return _compiles_unseen_objects(module_of(node).index)
        return sort is not None and (sort is not Sort.MODEL or not _saves_known_models_only(node))
    if use.role is not Role.USED:
        return False
    if call := signatures.call_passing(node):
        return _is_kept_by(call, sort)
    if (call := call_of(node)) and sort and sort.is_layer:
        return any(map(tensors.is_symbolic, call.args)) or (sort is Sort.LAYER and not _is_eager(call))
    is_checkpointed = method_call_on(node, "fit") and module_of(node).index.mentioning("ModelCheckpoint")
    return sort is Sort.MODEL and bool(method_call_on(node, "save") or (is_checkpointed and _checkpoints_whole(node)))


def _is_kept_by(call: ast.Call, sort: Sort | None) -> bool:
    called = inference.callee(call)
    if called == "keras.Sequential":
        return not _only_transforms_data(call)
    if called == "keras.models.save_model" or called.startswith("keras.optimizers."):
        return True
    if holder := objects.sort_of_name(called):
        return is_saved(call, holder)
    if called == "functools.partial":
        return sort is not None
    if called or not isinstance(call.func, ast.Attribute):
        return False
    return call.func.attr == "add" or (call.func.attr == "compile" and compiles_saved_model(call))


def compiles_saved_model(call: ast.Call) -> bool:
    assert isinstance(call.func, ast.Attribute)
    if module_of(call).index.presumes_saves:
        return True
    makers = [getattr(value, "call", None) or call for value in kinds.known(inference.values_of(call.func.value))]
    return not suites.is_test_code(call) and any(map(saved_models.may_hold_compiled, makers or [call]))


@per_run
def _compiles_unseen_objects(index: Index) -> bool:
    """Whether a saved model is compiled with something that can't be followed back, and so may be any loss."""
    methods = (
        method for module in index.modules(index.mentioning("compile")) for method in module.attributes("compile")
    )
    calls = (call for call in map(call_of, methods) if call and not inference.callee(call))
    given = (signatures.arguments(call) for call in calls if compiles_saved_model(call))
    values = (value for nodes in given for value in containers.contents(inference.values_of_any(nodes)))
    return any(isinstance(value, Kind) or getattr(value, "callee", None) == "" for value in values)


def _only_transforms_data(stack: ast.Call) -> bool:
    """As an augmentation does, outside the model."""
    ends = [use for use in uses.follow(stack) if use.role not in (Role.BOUND, Role.READ)]
    calls = [call_of(use.node) for use in ends if use.role is Role.USED]
    in_map = [any(last_name(getattr(a, "func", a)) == "map" for a in ancestors(use.node)) for use in ends]
    is_called = len(calls) == len(ends) and all(call and _is_eager(call) for call in calls)
    return bool(ends) and (is_called or all(in_map))


def _owner(node: ast.AST) -> ast.ClassDef | None:
    cls = classes.class_around(node)
    method = classes.method_around(node)
    is_factory = method is not None and classes.self_name(method) is None
    return cls if cls and not is_factory and objects.sort_of(cls) else None


def _is_constructor_parameter(name: ast.AST) -> bool:
    bindings = bindings_of(name) if isinstance(name, ast.Name) else []
    return any(isinstance(b, ast.arg) and getattr(scope_of(b), "name", None) == "__init__" for b in bindings)


def _any_heir_deserialised(cls: ast.ClassDef) -> bool:
    return is_deserialised(cls) or any(map(is_deserialised, classes.subclasses(cls)))


def _is_eager(application: ast.Call) -> bool:
    values = containers.contents(inference.values_of_any(application.args[:1]))
    return bool(values) and all(
        isinstance(v, Result) and v.callee.startswith(("numpy.", "tensorflow.")) for v in values
    )


def _is_a_value(name: ast.Name) -> bool:
    """As in a table of classes."""
    return isinstance(parent(name), ast.Dict | ast.List | ast.Tuple | ast.IfExp | ast.Assign) and not is_stored(name)


def _is_part_of_layer(cls: ast.ClassDef) -> bool:
    """As in `block = Wide if wide else Narrow`, in another layer's `__init__`."""
    return any(_owner(name) not in (None, cls) for name in module_of(cls).names(cls.name))


def _is_exported(cls: ast.ClassDef) -> bool:
    """Whether a library, which saves nothing itself, lists this class in its package's `__init__.py`."""
    module = module_of(cls)
    if cls.name.startswith("_") or not isinstance(scope_of(cls), ast.Module):
        return False
    if files.uses_whole_model_files(module.index):
        return False
    above = (folder / "__init__.py" for folder in module.path.parents[:2])
    return any(each.words[-1] == cls.name for path in above for each in module.index.summary(path).imports)


def _is_stand_in(maker: ast.Call) -> bool:
    """As in `self.encoder = encoder or Encoder()`, in a library: its users make the same class and pass it in."""
    statement, method = statement_of(maker), classes.method_around(maker)
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    owner = _owner(maker)
    if not (owner and method and method.name == "__init__" and isinstance(target, ast.Attribute)):
        return False
    options = (
        part
        for value in constructors.assignments(owner, target.attr)
        for part in ([value.body, value.orelse] if isinstance(value, ast.IfExp) else getattr(value, "values", [value]))
    )
    given = [part for part in options if _is_constructor_parameter(part)]
    return any(Kind.OPEN in inference.values_of(part) for part in given) and _is_offered(owner)


def _is_offered(cls: ast.ClassDef) -> bool:
    """Whether a class that the project never makes is there for others to use."""
    module = module_of(cls)
    is_in_package = module.index.exists(module.path.parent / "__init__.py")
    is_public = not cls.name.startswith("_") and isinstance(scope_of(cls), ast.Module)
    if registry.is_registered(cls):
        return True
    if classes.has_subclass(cls):
        return False
    return (is_in_package and is_public) or any(is_saved(node, None) for node in callers.references(cls).nodes)


def _saves_known_models_only(node: ast.AST) -> bool:
    """A model that goes out of sight is taken to be saved, unless it is a script's and the script saves others."""
    module = module_of(node)
    return not module.index.exists(module.path.parent / "__init__.py") and files.uses_whole_model_files(module.index)


def _checkpoints_whole(node: ast.AST) -> bool:
    index = module_of(node).index
    return any(save.is_callback for save in accesses.in_files(index, index.mentioning("ModelCheckpoint"), Act.SAVE))
