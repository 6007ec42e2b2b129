"""Names the layer or variable that a save loses, the line that made it, and how it is held."""

from __future__ import annotations

import contextlib
import weakref
from typing import Any, Iterable, NamedTuple

from ..core import kinds, origins
from ..core.frames import Place
from . import objects
from .objects import Step

RANDOM_STATE_NAMES = ("seed_generator_state", "StateVar")
KERAS_2_COUNTERS = ("_train_counter", "_test_counter", "_predict_counter", "_steps_per_execution")


class Culprit(NamedTuple):
    subject: str  # such as "the Dense layer 'gate'"
    holder: str | None  # such as "only a closure holds it (Gated.apply_gate)"
    place: Place | None

    def sentence(self, predicate: str) -> str:
        return f"{self.subject} {predicate}" + (f": {self.holder}" if self.holder else "")


def is_random_state(variable: Any) -> bool:
    return any(name in variable.name for name in RANDOM_STATE_NAMES)


class Routes:
    """The way from a saved object to each thing that it refers to."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self._steps = {id(step.value): step for step in objects.walk(root)}

    def values(self) -> list[Any]:
        return [step.value for step in self._steps.values()]

    def is_recurrent_state(self, variable: Any) -> bool:
        return any(
            step.name in ("states", "_states") and step.parent and kinds.inherits(step.parent.value, "RNN")
            for step in self.route(variable)
        )

    def is_transient(self, variable: Any) -> bool:
        """Random generators, metrics, optimizers and recurrent states may start afresh after a load."""
        return is_random_state(variable) or self.is_recurrent_state(variable) or self.is_in_training_state(variable)

    def is_in_training_state(self, thing: Any) -> bool:
        return any(kinds.is_training_state(step.value) for step in self.route(thing))

    def is_own_state(self, variable: Any) -> bool:
        if self.is_transient(variable) or self.is_global(variable):
            return False
        return all(step.name not in KERAS_2_COUNTERS for step in self.route(variable))

    def only_under_optimizer(self, variables: list[Any]) -> list[Any]:
        """Those that a checkpoint reaches through no attribute of the model."""
        tracked = _tracked_by_checkpoint(self._root)
        holders = ([variable, *(step.value for step in self.route(variable)[-2:])] for variable in variables)
        return [v for v, *others in holders if not any(id(x) in tracked for x in (v, *filter(_is_variable, others)))]

    def is_global(self, variable: Any) -> bool:
        return any(step.how == "global" for step in self.route(variable))

    def culprits(self, lost: Iterable[Any], keras_format: bool) -> list[Culprit]:
        tracked = _tracked_by_keras(self._root) if keras_format else _tracked_by_tensorflow(self._root)
        tracked.add(id(self._root))
        # One line in a loop or a class may make many layers.
        first: dict[Any, Culprit] = {}
        for culprit in (self._culprit(thing, tracked) for thing in lost):
            first.setdefault((culprit.place, culprit.holder) if culprit.place else culprit, culprit)
        return list(first.values())

    def outside_keras_weights(self, variables: list[Any]) -> list[Any]:
        if not kinds.is_layer(self._root):
            return []
        weights = {id(weight) for weight in self._root.weights}
        return [v for v in variables if id(v) not in weights and all(id(s.value) not in weights for s in self.route(v))]

    def owner_of(self, variable: Any) -> Culprit:
        """The innermost layer that holds a variable, or the variable itself."""
        modules = [step.value for step in self.route(variable)[1:] if kinds.is_module(step.value)]
        owner = modules[-1] if modules else variable
        return Culprit(subject_of(owner), None, origins.place_of(owner))

    def route(self, thing: Any) -> list[Step]:
        container = kinds.distributed_container(thing)
        step = self._steps.get(id(thing if container is None else container))
        return step.route() if step else []

    def _culprit(self, thing: Any, tracked: set[int]) -> Culprit:
        route = self.route(thing)
        if not route:
            return Culprit(subject_of(thing), "nothing in the saved object refers to it", origins.place_of(thing))
        modules = [i for i, step in enumerate(route) if kinds.is_module(step.value)]
        last_tracked = max((i for i in modules if id(route[i].value) in tracked), default=0)
        end = next((i for i in modules if i > last_tracked), None)
        if end is None:
            if modules and modules[-1] and kinds.is_framework(type(route[modules[-1]].value)) and _is_own(route):
                end = modules[-1]  # a stock layer's own weight: the user knows it by the layer
            else:
                end = next((i for i, step in enumerate(route) if kinds.inherits(step.value, "Variable")), -1)
        route = route[: end + 1 or None]
        return Culprit(subject_of(route[-1].value), _holder(route), origins.place_of(route[-1].value))


def subject_of(thing: Any, named: bool = True) -> str:
    kind = type(thing).__name__
    if kinds.is_module(thing):
        name = f" {thing.name!r}" if named and hasattr(thing, "name") else ""
        return f"the {kind} {'layer' if kinds.is_layer(thing) else 'module'}{name}"
    if kinds.inherits(thing, "Variable", "KerasVariable"):
        name = thing.name.split(":")[0].rpartition("/")[2]
        return f"the variable{'' if name.lower() == 'variable' else f' {name!r}'} of shape {tuple(thing.shape)}"
    return "the summary writer" if kinds.inherits(thing, "SummaryWriter") else f"the {kind}"


def _is_own(route: list[Step]) -> bool:
    last_module = max(i for i, step in enumerate(route) if kinds.is_module(step.value))
    return all(step.how in ("attribute", "item") for step in route[last_module + 1 :])


def _holder(route: list[Step]) -> str | None:
    start = max((i for i, step in enumerate(route[:-1]) if kinds.is_module(step.value)), default=0)
    owner, steps = route[start].value, route[start + 1 :]
    if not steps:
        return None
    thing, first = steps[-1].value, steps[0]
    where = f"{type(owner).__name__}.{first.name}"
    hows = [step.how for step in steps]
    if "global" in hows:
        return f"only the global variable {[step.name for step in steps if step.how == 'global'][-1]!r} holds it"
    if "closure" in hows:
        return f"only a closure holds it ({where})"
    if first.how == "class-attribute":
        return f"only the class attribute {where} holds it"
    if "set-member" in hows:
        return f"only the set {where} holds it"
    helper = next((step.value for step in steps[:-1] if not objects.is_container(step.value)), None)
    if helper is not None:
        return f"only a plain {type(helper).__name__} object holds it ({where})"
    if kinds.is_layer(owner) and kinds.is_keras3(owner):
        if kinds.inherits(thing, "BaseResourceVariable"):
            return f"it is a plain tf.Variable attribute ({where}), which Keras 3 does not track"
    elif any(first.name in vars(cls) for cls in type(owner).__mro__ if objects.is_users_class(cls)):
        return f"a class attribute of the same name hides {where} from Keras"
    if kinds.is_layer(owner) and kinds.is_module(thing) and not kinds.is_layer(thing):
        return f"it is a tf.Module inside a layer ({where})"
    return f"{where} holds it, but not in a way that the save follows"


def _tracked_by_keras(root: Any) -> set[int]:
    return {id(layer) for layer in root._flatten_layers()} if kinds.is_layer(root) else set()


def _is_variable(value: Any) -> bool:
    return kinds.inherits(value, "Variable", "KerasVariable")


def _tracked_by_checkpoint(root: Any) -> set[int]:
    tracked, pending = {id(root): root}, [root]
    while pending:
        parent = pending.pop()
        children = [child() if isinstance(child, weakref.ref) else child for child in (vars(parent).get("_root"),)]
        with contextlib.suppress(Exception):  # not trackable
            children += parent._trackable_children().values()
        new = [c for c in children if c is not None and id(c) not in tracked and not kinds.is_training_state(c)]
        tracked.update((id(child), child) for child in new)
        pending += [child for child in new if hasattr(child, "__dict__")]
    return set(tracked)


def _tracked_by_tensorflow(root: Any) -> set[int]:
    tracked, pending = {id(root): root}, [root]
    while pending:
        parent = pending.pop()
        children = list(parent._flatten_layers()) if kinds.is_layer(parent) else []
        with contextlib.suppress(Exception):  # not trackable, or the very error that stopped the save
            children += parent._trackable_children().values()
        pending += [child for child in children if id(child) not in tracked]
        tracked.update((id(child), child) for child in children)
    return set(tracked)
