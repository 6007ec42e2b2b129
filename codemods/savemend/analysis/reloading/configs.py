"""A class's config, set against its constructor."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from savemend.analysis import classes, inference, signatures, uses
from savemend.analysis.keras_api import words
from savemend.analysis.module import Module
from savemend.analysis.reloading import config_keys, constructors, fate, files, forms, objects
from savemend.analysis.reloading.constructors import Step
from savemend.analysis.reloading.forms import Form
from savemend.analysis.reloading.objects import Sort
from savemend.analysis.scopes import reads_of
from savemend.analysis.tree import Def, ancestors, call_of, inside, literal, module_of, per_project
from savemend.analysis.uses import Role

# What the abstract bases take on one generation or the other.
_BASE_ARGUMENTS = words(
    """activity_regularizer autocast batch_input_shape batch_size dtype dynamic input_dim input_shape name reduction
    trainable weights"""
)
# Keras turns the dict that it writes for these back into the object, if it is handed the dict.
_READ_BY_KERAS = (Form.FUNCTION, Form.OBJECT)


@dataclass(frozen=True)
class Config:
    cls: ast.ClassDef
    sort: Sort
    steps: list[Step]
    parameters: dict[str, ast.arg]
    entries: dict[str, ast.expr]  # what the project's own `get_config` methods write
    inherited: frozenset[str]  # the keys that Keras's is known to add
    has_method: bool
    reaches_keras: bool  # whether Keras's own `get_config` has a part in it
    handled: frozenset[str]  # the keys that the project's `from_config` deals with

    @cached_property
    def users(self) -> list[ast.ClassDef]:
        """The classes with this config that Keras may have to make from it."""
        return [user for user in (self.cls, *_plain_heirs(self.cls)) if fate.is_deserialised(user)]

    @property
    def is_read(self) -> bool:
        index = module_of(self.cls).index
        is_needed = self.sort.is_compiled_in or objects.is_registered(self.cls) or files.rebuilds_from_configs(index)
        return is_needed and bool(self.users)

    @cached_property
    def creations(self) -> list[ast.Call] | None:
        """None if code that we can't see may make one."""
        made = list(map(fate.creations, self.users))
        return [call for each in made for call in each.calls] if all(each.are_all for each in made) else None

    @property
    def keys(self) -> set[str]:
        return {*self.entries, *self.inherited}

    @property
    def generation(self) -> int | None:
        return module_of(self.cls).index.keras


class BadValue(NamedTuple):
    key: str
    node: ast.expr
    parameter: ast.arg
    form: Form
    is_computed: bool  # whether the config holds something made from the argument, and not the argument


def in_module(module: Module) -> Iterator[Config]:
    """The configs that are decided in this file."""
    for cls in module.all(ast.ClassDef):
        if any(classes.own_method(cls, name) for name in ("__init__", "get_config")) and (found := of_class(cls)):
            yield found


@per_project
def of_class(cls: ast.ClassDef) -> Config | None:
    sort, steps = objects.sort_of(cls), constructors.chain(cls)
    if not (sort and steps) or not all(step.is_clear for step in steps) or objects.is_graph_model(cls):
        return None
    if sort is Sort.MODEL and steps[0].method.args.vararg and steps[-1].method.args.vararg:
        return None  # it may be handed a graph
    if any("dataclass" in ast.unparse(d) or "serializable" in getattr(d, "id", "") for d in cls.decorator_list):
        return None
    written, handled = _written(cls), _handled(cls)
    if written is None or handled is None:
        return None
    passed = steps[-1].passed.keys() if objects.concrete_base(cls) else ()
    return Config(
        cls=cls,
        sort=sort,
        steps=steps,
        parameters=constructors.parameters(steps),
        entries=written.entries,
        inherited=frozenset({*sort.keys, *passed} - written.removed if written.inherits else ()),
        has_method=classes.find_method(cls, "get_config") is not None,
        reaches_keras=written.inherits,
        handled=frozenset(handled),
    )


def missing(config: Config) -> list[ast.arg]:
    """The parameters that a config should have and doesn't, if the lack of any of them matters."""
    absent = [p for name, p in config.parameters.items() if name not in config.keys | config.handled]
    absent = [p for p in absent if p.arg != "name" or constructors.default_of(p) is None]
    used = [parameter for parameter in absent if config.is_read and _is_given(parameter, config)]
    if not used or (_is_automatic(config) and all(_is_plain(parameter) for parameter in used)):
        return []
    return [parameter for parameter in absent if parameter in used or _is_plain(parameter)]


def unknown_keys(config: Config) -> list[str]:
    """The keys that the constructor would refuse, or would pass to its base a second time."""

    def is_refused(key: str) -> bool:
        for step in config.steps:
            if key in {parameter.arg for parameter in signatures.named(step.method)}:
                return False
            if step.method.args.kwarg is None:
                # Keras's own keys are for `init-kwargs`, which lets them in.
                return key not in config.inherited or key in step.passed
            if not step.forwards or _is_named_in(step.method, key):
                return False
            if key in step.passed:
                return True
        return key not in _BASE_ARGUMENTS and objects.concrete_base(config.cls) is None

    if _is_automatic(config) and config.generation == 2:
        return []
    return [
        key
        for key in sorted(config.keys - config.handled)
        if is_refused(key) and _is_always_written(key, config) and config.is_read
    ]


def closed_steps(config: Config) -> list[Step]:
    """The constructors that keep Keras's own keys from reaching Keras."""
    if _is_automatic(config) and config.generation == 2:
        return []
    wanted = (config.keys & _BASE_ARGUMENTS) - config.handled
    is_open_ended = config.reaches_keras and objects.concrete_base(config.cls) is not None
    closed = []
    for step in config.steps:
        wanted -= {parameter.arg for parameter in signatures.named(step.method)}
        kwargs = step.method.args.kwarg
        if kwargs and not step.forwards and (reads_of(kwargs) or step.passed.keys() & wanted or not step.call):
            break
        if (wanted or is_open_ended) and not step.forwards:
            closed.append(step)
    return closed if closed and config.is_read else []


def swallows_more(config: Config, step: Step) -> bool:
    """Whether `**kwargs` that go nowhere today may hold something that the base would refuse."""
    known = _BASE_ARGUMENTS | config.parameters.keys()
    given = {keyword.arg for call in config.creations or () for keyword in call.keywords}
    return step.method.args.kwarg is not None and bool((given | config.keys) - known)


def bad_values(config: Config) -> Iterator[BadValue]:
    """The entries that would not come back from a file as the argument that they stand for."""
    for key, node in config.entries.items():
        parameter = config.parameters.get(key)
        if parameter is None or key in config.handled or not isinstance(node, ast.Attribute):
            continue
        if not classes.is_self_attribute(node):
            continue
        if not config.users:
            return
        given = forms.form_of(constructors.values_of(parameter))
        # Keras 2 puts every config into a SavedModel, even though it can load one without them.
        if given is not Form.LAYER_CLASS and not config.is_read:
            continue
        assigned = constructors.assignments(config.cls, node.attr)
        held = forms.form_of(inference.values_of_any(assigned))
        is_transformed = len(assigned) == 1 and constructors.is_transformed(assigned[0], parameter)
        if is_transformed or (given is Form.PLAIN and held in (Form.ARRAY, Form.TENSOR, Form.LAYER, Form.LAYERS)):
            yield BadValue(key, node, parameter, given if is_transformed else held, True)
        elif given not in (Form.PLAIN, Form.OTHER) and (given not in _READ_BY_KERAS or _is_called(parameter)):
            yield BadValue(key, node, parameter, given, constructors.stored_as(parameter, config.cls) != node.attr)


def _is_always_written(key: str, config: Config) -> bool:
    value = config.entries.get(key)
    return value is None or not any(
        isinstance(above, ast.If) for above in ancestors(value, classes.method_around(value))
    )


def _is_called(parameter: ast.arg) -> bool:
    return any(use.role is Role.USED and call_of(use.node) for use in uses.follow_binding(parameter, through_self=True))


def _is_automatic(config: Config) -> bool:
    """Whether Keras records the arguments by itself, as it does for plain data."""
    is_covered = config.sort is Sort.LAYER or (config.sort is Sort.MODEL and config.generation == 2)
    return is_covered and not config.has_method and objects.concrete_base(config.cls) is None


def _is_plain(parameter: ast.arg) -> bool:
    return forms.form_of(constructors.values_of(parameter)) is Form.PLAIN


def _is_given(parameter: ast.arg, config: Config) -> bool:
    """Whether the parameter is ever anything but its default."""
    default = constructors.default_of(parameter)
    if default is None or config.creations is None:
        return default is None or _is_plain(parameter)
    for call in config.creations:
        first = config.steps[0].method
        given = signatures.passed_for(parameter, first, call, True) if parameter in signatures.named(first) else None
        given = given or signatures.argument(call, None, parameter.arg)
        if signatures.has_splat(call) or (given and (literal(given) is ... or literal(given) != literal(default))):
            return True
    return False


def _plain_heirs(cls: ast.ClassDef) -> list[ast.ClassDef]:
    """The subclasses that have the same constructor and config."""
    methods = ("__init__", "get_config", "from_config")
    return [
        heir
        for heir in classes.subclasses(cls)
        if all(classes.find_method(heir, name) is classes.find_method(cls, name) for name in methods)
    ]


def _written(cls: ast.ClassDef) -> config_keys.Keys | None:
    total = config_keys.Keys(inherits=True)
    for method in filter(None, (classes.own_method(member, "get_config") for member in classes.lineage(cls))):
        keys = config_keys.read(method)
        if keys is None:
            return None
        total.entries = {k: v for k, v in keys.entries.items() if k not in total.removed} | total.entries
        total.removed |= keys.removed
        total.inherits = keys.inherits
        if not keys.inherits:
            break
    return total


def _handled(cls: ast.ClassDef) -> set[str] | None:
    """The keys that `from_config` names. None if it makes the object in a way of its own."""
    named: set[str] = set()
    for method in filter(None, (classes.own_method(member, "from_config") for member in classes.lineage(cls))):
        calls = inside(method, ast.Call)
        given = (use for parameter in signatures.positional(method)[1:2] for use in reads_of(parameter))
        helpers = (call for call in map(signatures.call_passing, given) if call and not inference.callee(call))
        if any(call not in classes.super_calls(method) and not signatures.has_splat(call) for call in helpers):
            return None
        named |= {c.value for c in inside(method, ast.Constant) if isinstance(c.value, str)}
        named |= {keyword.arg for call in calls for keyword in call.keywords if keyword.arg}
        if not classes.super_calls(method):
            makers = [call for call in calls if signatures.has_splat(call)]
            is_plain = makers and not inside(method, ast.For) and not any(call.args for call in makers)
            return named if is_plain else None
    return named


def _is_named_in(method: Def, key: str) -> bool:
    """As in `kwargs.pop("key")`."""
    return any(constant.value == key for constant in inside(method, ast.Constant))
