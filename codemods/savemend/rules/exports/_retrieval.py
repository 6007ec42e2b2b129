"""TFRS retrieval tasks whose metrics can't be serialised."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.facts import phases
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import NOTHING, Class, Closure, External, Frame, Instance, Kind, Result, Value
from savemend.rules.exports import _graph_saves
from savemend.rules.exports._graph_saves import Save
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import (
    ancestors,
    code,
    inside,
    is_stored,
    last_name,
    literal,
    module_of,
    parent,
    place,
    statement_of,
)

_RETRIEVAL = "tensorflow_recommenders.tasks.Retrieval"
_TOP_K = "tensorflow_recommenders.metrics.FactorizedTopK"
_STREAMING = "tensorflow_recommenders.layers.factorized_top_k.Streaming"
METRICS = "factorized_metrics"


class Task(NamedTuple):
    path: str | None  # from the saved model
    is_certain: bool  # whether a retrieval task is always there
    maker: ast.Call
    other_holder: ast.expr | None  # an attribute that keeps the metric too


def unsaveable_tasks(save: Save) -> Iterator[Task]:
    for part in _graph_saves.parts(save):
        for name, held in _graph_saves.attributes_of(part.instance):
            for task in filter(_is_task, containers.contents(held)):
                maker = getattr(task, "call", None)
                metrics = list(_stateful_metrics(task, part.instance, name)) if maker else []
                if maker and metrics and not _is_stripped(save, name):
                    key = "" if task in held else _key_of(maker)
                    path = None if part.path is None or key is None else f"{part.path}.{name}"
                    is_certain = path is not None and _is_always_there(save, path, maker, key)
                    yield Task(path and f"{path}{key}", is_certain, maker, _other_holder(metrics))


def _key_of(maker: ast.Call) -> str | None:
    """`["name"]`, for a task that is made in its place in a dict or a list on `self`."""
    above = parent(maker)
    targets = getattr(statement_of(maker), "targets", [None])
    is_outermost = above is not None and parent(above) is statement_of(maker) and classes.is_self_attribute(targets[0])
    key: ast.expr | None = None
    if isinstance(above, ast.Assign) and isinstance(targets[0], ast.Subscript):
        key = targets[0].slice if classes.is_self_attribute(targets[0].value) else None
    elif isinstance(above, ast.Dict) and is_outermost:
        key = above.keys[above.values.index(maker)]
    elif isinstance(above, ast.List) and is_outermost and not inside(above, ast.Starred):
        return f"[{above.elts.index(maker)}]"
    return f"[{code(key)}]" if key and isinstance(literal(key), str) else None


def _other_holder(metrics: list[ast.Call]) -> ast.expr | None:
    stores = (use.node for metric in metrics for use in uses.follow(metric) if use.role is Role.STORED)
    return next((store for store in stores if classes.is_self_attribute(store)), None)


def _is_task(value: Value) -> bool:
    if isinstance(value, Instance):
        return any(base.name == _RETRIEVAL for base in classes.external_bases(value.cls))
    return isinstance(value, Result) and value.callee == _RETRIEVAL


def _is_always_there(save: Save, path: str, maker: ast.Call, key: str | None) -> bool:
    owners, (*way, name) = save.model, path.split(".")[1:]
    for step in way:
        owners = inference.members(kinds.known(owners), step, save.call)
    owners = kinds.known(owners)
    held = inference.members(owners, name, save.call) - {Kind.OPEN}
    if key:
        holders = {classes.class_around(maker)}
        is_alike = all(holders & set(classes.lineage(cls)) for cls in kinds.classes_of(owners))
        return is_alike and all(map(containers.is_container, held)) and _is_unconditional(maker)
    stores = (use for cls in kinds.classes_of(owners) for use in classes.references(cls, name) if is_stored(use))
    return all(map(_is_task, held)) and _covers_every_path(list(stores))


def _covers_every_path(stores: list[ast.Attribute]) -> bool:
    """Whether one of these assignments runs, as when each branch of an `if` has one. None at all are made outside."""
    done: list[ast.AST] = [statement_of(store) for store in stores]
    for statement in done:
        fork = parent(statement)
        if isinstance(fork, ast.If) and fork not in done:
            branches = [b for b in (fork.body, fork.orelse) if not (b and isinstance(b[-1], ast.Raise))]
            done += [fork] if all(set(branch) & set(done) for branch in branches) else []
    return not done or any(map(_is_unconditional, done))


def _is_unconditional(node: ast.AST) -> bool:
    sites = [node, *(entry.site for entry in phases.entries(node))]
    return not any(isinstance(above, ast.If) for site in sites for above in ancestors(site, function_of(site)))


def _stateful_metrics(task: Value, owner: Instance, name: str) -> Iterator[ast.Call]:
    assert isinstance(task, Instance | Result) and task.call
    given = signatures.argument(task.call, 1, "metrics")
    metrics = inference.values_of(given, task.frame) if given else NOTHING
    for module in {module_of(cls) for cls in classes.lineage(owner.cls)}:
        later = (a for a in module.attributes(METRICS) if is_stored(a) and last_name(a.value) == name)
        metrics = metrics.union(*[inference.assigned(store, None) for store in later])
    for metric in containers.contents(metrics):
        if isinstance(metric, Result) and metric.callee == _TOP_K and metric.call:
            candidates = signatures.argument(metric.call, 0, "candidates")
            if candidates and _has_stateful_map(candidates, metric.frame, set()):
                yield metric.call


def _has_stateful_map(dataset: ast.expr, frame: Frame | None, seen: set[ast.Call]) -> bool:
    """Whether the dataset is mapped through a layer. An index that holds the embeddings themselves saves well."""
    for value in inference.values_of(dataset, frame):
        if not isinstance(value, Result) or value.call is None or value.call in seen:
            continue
        call = value.call
        seen.add(call)
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        match last_name(call.func):
            case "map" if (function := signatures.argument(call, 0, "map_func")) and _has_state(function, value.frame):
                return True
            case "index" | "index_from_dataset":
                streams = receiver and any(
                    getattr(v, "callee", "") == _STREAMING for v in inference.values_of(receiver)
                )
                sources = signatures.arguments(call) if streams else []
            case "zip":
                sources = [part for given in call.args for part in getattr(given, "elts", [given])]
            case _:
                sources = [receiver] if receiver else []
        if any(_has_stateful_map(source, value.frame, seen) for source in sources):
            return True
    return False


def _has_state(function: ast.expr, frame: Frame | None, levels: int = 3) -> bool:
    for value in kinds.known(inference.values_of(function, frame)) or inference.values_of(function, frame):
        if isinstance(value, Closure):
            calls = inside(value.node, ast.Call) if levels else []
            if any(_is_object(call.func) and _has_state(call.func, value.frame, levels - 1) for call in calls):
                return True
        elif not isinstance(value, External):
            return True
    return False


def _is_object(called: ast.expr) -> bool:
    """Something that may be a layer, as opposed to a method of a tensor or a dict."""
    is_method = isinstance(called, ast.Attribute) and not classes.is_self(called.value)
    return not is_method or any(kinds.is_layer(v) or isinstance(v, Closure) for v in inference.values_of(called))


def _is_stripped(save: Save, name: str) -> bool:
    """Whether the last thing that the saving code did to the task was to replace it, or to clear its metrics."""
    blocks = (item.context_expr for above in ancestors(save.call) for item in getattr(above, "items", ()))
    helpers = (
        v.node
        for b in blocks
        if isinstance(b, ast.Call)
        for v in inference.values_of(b.func)
        if isinstance(v, Closure | Class)
    )
    if any(
        is_stored(use) and use.attr in (name, METRICS) for helper in helpers for use in inside(helper, ast.Attribute)
    ):
        return True
    ours = [
        t
        for t in _graph_saves.assignments_before(save)
        if isinstance(t, ast.Attribute) and name in map(last_name, inside(t, ast.Attribute))
    ]
    ours = [target for target in ours if target.attr in (name, METRICS)]
    last = max(ours, key=place, default=None)
    if last is None or getattr(classes.method_around(last), "name", None) == "__init__":
        return False
    given = inference.assigned(last, None)
    if last.attr == METRICS:
        return all(literal(getattr(value, "node", None)) in (None, [], ()) for value in given)
    return not any(isinstance(v, Result) and v.call and signatures.argument(v.call, 1, "metrics") for v in given)
