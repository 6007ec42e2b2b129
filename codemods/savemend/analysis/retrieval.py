"""TFRS retrieval tasks whose metrics can't be serialised."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend.analysis import attributes, classes, containers, inference, kinds, names, saves, signatures
from savemend.analysis.saves import Save
from savemend.analysis.tree import inside, is_stored, last_name, literal, module_of, place
from savemend.analysis.values import NOTHING, Closure, External, Frame, Instance, Kind, Result, Value, Values

_RETRIEVAL = "tensorflow_recommenders.tasks.Retrieval"
_TOP_K = "tensorflow_recommenders.metrics.FactorizedTopK"
_STREAMING = "tensorflow_recommenders.layers.factorized_top_k.Streaming"
METRICS = "factorized_metrics"


class Task(NamedTuple):
    path: str | None  # from the saved model
    is_certain: bool  # whether a retrieval task is always there
    maker: ast.Call


def unsaveable_tasks(save: Save) -> Iterator[Task]:
    for part in saves.parts(save):
        for name, held in saves.attributes_of(part.instance):
            for task in filter(_is_task, containers.contents(held)):
                maker = getattr(task, "call", None)
                if maker and _maps_through_tower(task, part.instance, name) and not _is_stripped(save, name):
                    path = f"{part.path}.{name}" if part.path is not None and task in held else None
                    is_certain = path is not None and _is_always_task(save.model, path.split(".")[1:], save.call)
                    yield Task(path, is_certain, maker)


def _is_task(value: Value) -> bool:
    if isinstance(value, Instance):
        return any(base.name == _RETRIEVAL for base in classes.external_bases(value.cls))
    return isinstance(value, Result) and value.callee == _RETRIEVAL


def _is_always_task(owners: Values, path: list[str], site: ast.AST) -> bool:
    for name in path:
        owners = attributes.members(kinds.known(owners), name, site)
    return all(map(_is_task, owners - {Kind.OPEN}))


def _maps_through_tower(task: Value, owner: Instance, name: str) -> bool:
    assert isinstance(task, Instance | Result) and task.call
    given = signatures.argument(task.call, 1, "metrics")
    metrics = inference.values_of(given, task.frame) if given else NOTHING
    for module in {module_of(cls) for cls in classes.lineage(owner.cls)}:
        later = (a for a in module.attributes(METRICS) if is_stored(a) and last_name(a.value) == name)
        metrics = metrics.union(*[names.assigned(store, None) for store in later])
    for metric in containers.contents(metrics):
        if isinstance(metric, Result) and metric.callee == _TOP_K and metric.call:
            candidates = signatures.argument(metric.call, 0, "candidates")
            if candidates and _has_stateful_map(candidates, metric.frame, set()):
                return True
    return False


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
    ours = [
        t for t in saves.assignments_before(save) if isinstance(t, ast.Attribute) and name in ast.unparse(t).split(".")
    ]
    ours = [target for target in ours if target.attr in (name, METRICS)]
    last = max(ours, key=place, default=None)
    if last is None or getattr(classes.method_around(last), "name", None) == "__init__":
        return False
    given = names.assigned(last, None)
    if last.attr == METRICS:
        return all(literal(getattr(value, "node", None)) in (None, [], ()) for value in given)
    return not any(isinstance(v, Result) and v.call and signatures.argument(v.call, 1, "metrics") for v in given)
