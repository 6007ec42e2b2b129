"""A class's config, set against its constructor."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.facts import constructors, forms, objects, registry
from savemend.facts.constructors import Step
from savemend.facts.forms import Form
from savemend.facts.objects import Sort
from savemend.facts.saving import fate, files
from savemend.facts.saving.files import FileKind
from savemend.inference import classes
from savemend.inference.values import Class, External, Value
from savemend.rules.configs import _config_keys
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import reads_of
from savemend.syntax.tree import inside, module_of, per_project

# What the abstract bases take on one generation or the other.
BASE_ARGUMENTS = words(
    """activity_regularizer autocast batch_input_shape batch_size dtype dynamic input_dim input_shape name reduction
    trainable weights"""
)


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
    handled: frozenset[str]  # the keys that the project's `from_config` or `save_assets` deals with
    is_graph: bool = False  # a functional or sequential model, with no config methods yet

    @property
    def is_automatic(self) -> bool:
        """Whether Keras records the arguments by itself, as it does for plain data."""
        is_covered = self.sort is Sort.LAYER or (self.sort is Sort.MODEL and self.generation == 2)
        return is_covered and not self.has_method and objects.concrete_base(self.cls) is None

    @cached_property
    def users(self) -> list[ast.ClassDef]:
        """The classes with this config that Keras may have to make from it."""
        return [user for user in (self.cls, *_plain_heirs(self.cls)) if fate.is_deserialised(user)]

    @property
    def is_read(self) -> bool:
        index = module_of(self.cls).index
        if self.sort in (Sort.LOSS, Sort.METRIC) and not files.may_load_compiled(index):
            return False
        # Keras 2 makes a registered class of a SavedModel from its config, if it has one.
        is_revived = self.has_method and registry.is_registered(self.cls)
        return (self.sort.is_compiled_in or is_revived or files.rebuilds_from_configs(index)) and bool(self.users)

    @property
    def is_needed(self) -> bool:
        """Whether a missing argument matters. With no `get_config` at all, the save itself fails."""
        is_written = files.may_use(module_of(self.cls).index, FileKind.KERAS, FileKind.H5)
        return self.is_read or (self.sort.is_layer and not self.has_method and is_written and bool(self.users))

    @cached_property
    def creations(self) -> list[ast.Call]:
        return [call for user in self.users for call in fate.creations(user).calls if files.is_counted(call)]

    @property
    def has_unseen_callers(self) -> bool:
        return not all(fate.creations(user).are_all for user in self.users)

    @property
    def may_get_anything(self) -> bool:
        """Whether to take it that every argument is passed, because the calls that count can't be seen."""
        return self.has_unseen_callers and (module_of(self.cls).index.presumes_saves or not self.creations)

    @property
    def keys(self) -> set[str]:
        return {*self.entries, *self.inherited}

    @cached_property
    def removed(self) -> set[str]:
        """The keys that the class's own `get_config` takes out."""
        method = classes.own_method(self.cls, "get_config")
        keys = _config_keys.read(method) if method else None
        return keys.removed if keys else set()

    @property
    def generation(self) -> int | None:
        return module_of(self.cls).index.keras


def in_module(module: Module) -> Iterator[Config]:
    """The configs that are decided in this file."""
    for cls in module.all(ast.ClassDef):
        if any(classes.own_method(cls, name) for name in ("__init__", "get_config")) and (found := of_class(cls)):
            yield found


@per_project
def of_class(cls: ast.ClassDef) -> Config | None:
    sort, steps = objects.sort_of(cls), constructors.chain(cls)
    if sort and steps and objects.is_graph_model(cls) and not _writes_own_settings(cls):
        return _of_graph_model(cls, sort, steps)
    if not (sort and steps) or not all(step.is_clear for step in steps) or _has_keras_before_mixin(cls):
        return None
    passes_on = any(isinstance(a, ast.Starred) for call in classes.super_calls(steps[-1].method) for a in call.args)
    if sort is Sort.MODEL and steps[0].method.args.vararg and passes_on:
        return None  # it may be handed a graph
    if any("dataclass" in ast.unparse(d) or "serializable" in getattr(d, "id", "") for d in cls.decorator_list):
        return None
    written, handled = _written(cls), _handled(cls)
    if written is None or handled is None:
        return None
    passed = constructors.reaching_keras(steps) if objects.concrete_base(cls) else ()
    return Config(
        cls=cls,
        sort=sort,
        steps=steps,
        parameters=constructors.parameters(steps),
        entries=written.entries,
        inherited=frozenset({*sort.keys, *passed} - written.removed if written.inherits else ()),
        has_method=classes.find_method(cls, "get_config") is not None,
        reaches_keras=written.inherits,
        handled=frozenset(handled | _saved_as_assets(cls)),
    )


def _has_keras_before_mixin(cls: ast.ClassDef) -> bool:
    """As in `class X(Conv2D, Mixin)`, where Keras's methods hide the mixin's, and the lineage doesn't say so."""
    for member in classes.lineage(cls):
        bases = [inference.values_of(base) for base in member.bases]
        first = next((i for i, values in enumerate(bases) if any(map(_is_keras_class, values))), len(bases))
        later = (value.node for values in bases[first + 1 :] for value in values if isinstance(value, Class))
        if any(classes.find_method(mixin, name) for mixin in later for name in ("__init__", "get_config")):
            return True
    return False


def _is_keras_class(value: Value) -> bool:
    return isinstance(value, External) and objects.sort_of_name(value.name) is not None


def _writes_own_settings(cls: ast.ClassDef) -> bool:
    """A graph model with such a `get_config` is made again from it, like any other."""
    written = _written(cls) if classes.own_method(cls, "get_config") else None
    return written is not None and not written.inherits


def takes_half_a_graph(cls: ast.ClassDef) -> bool:
    """At load, Keras 3 hands `inputs` and `outputs` to a constructor with `*args`, and this one makes its own."""
    method = classes.own_method(cls, "__init__") if module_of(cls).index.keras == 3 else None
    if method is None or any(classes.find_method(cls, name) for name in ("get_config", "from_config")):
        return False
    passed = {keyword.arg for call in classes.super_calls(method) for keyword in call.keywords}
    takes = {parameter.arg for parameter in signatures.named(method)}
    is_half = "outputs" in passed - takes and (method.args.vararg or "inputs" in takes & passed)
    return bool(is_half) and objects.sort_of(cls) is Sort.MODEL and any(map(fate.is_deserialised, _with_heirs(cls)))


def _with_heirs(cls: ast.ClassDef) -> list[ast.ClassDef]:
    return [cls, *classes.subclasses(cls)]


def _of_graph_model(cls: ast.ClassDef, sort: Sort, steps: list[Step]) -> Config | None:
    """Keras would hand a graph's config to a constructor that builds its own graph, so the class needs its own."""
    method = steps[0].method
    has_own = any(classes.find_method(cls, name) for name in ("get_config", "from_config"))
    takes_graph = (
        method.args.vararg or {"inputs", "layers"} & {p.arg for p in signatures.named(method)} & steps[-1].passed.keys()
    )
    is_functional = all(base.name != "keras.Sequential" for base in classes.external_bases(cls))
    if has_own or takes_graph or len(steps) > 1 or (is_functional and module_of(cls).index.keras == 2):
        return None
    parameters = constructors.parameters(steps[:1])
    return Config(cls, sort, steps, parameters, {}, frozenset(), True, False, frozenset(), is_graph=True)


def is_plain(parameter: ast.arg) -> bool:
    return forms.form_of_parameter(parameter) is Form.PLAIN


def _plain_heirs(cls: ast.ClassDef) -> list[ast.ClassDef]:
    """The subclasses that have the same constructor and config."""
    methods = ("__init__", "get_config", "from_config")
    return [
        heir
        for heir in classes.subclasses(cls)
        if all(classes.find_method(heir, name) is classes.find_method(cls, name) for name in methods)
    ]


def _written(cls: ast.ClassDef) -> _config_keys.Keys | None:
    total = _config_keys.Keys(inherits=True)
    for method in filter(None, (classes.own_method(member, "get_config") for member in classes.lineage(cls))):
        keys = _config_keys.read(method)
        if keys is None:
            return None
        total.entries = {k: v for k, v in keys.entries.items() if k not in total.removed} | total.entries
        total.removed |= keys.removed
        total.inherits = keys.inherits
        if not keys.inherits:
            break
    return total


def _saved_as_assets(cls: ast.ClassDef) -> set[str]:
    """A vocabulary, say, is kept out of the config on purpose if the class writes it to a file of its own."""
    methods = filter(None, (classes.own_method(member, "save_assets") for member in classes.lineage(cls)))
    return {
        use.attr.lstrip("_")
        for method in methods
        for use in inside(method, ast.Attribute)
        if classes.is_self(use.value)
    }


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
