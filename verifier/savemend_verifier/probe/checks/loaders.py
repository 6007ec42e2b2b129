"""In a new process: the ways in which the project's own code would load a whole model.

The program's own load of the file counts first. Then the `load_model` calls in the source that name the file, all of
which must work. Then those that could load any file, one of which must. Only if the project has none of these are
its classes lent as `custom_objects`, and the report says so.
"""

from __future__ import annotations

import functools
import inspect
import os
import pickle
import re
from typing import Any, Callable, NamedTuple

import tensorflow as tf

from ..core import session
from ..core.session import Loader
from . import load_records, pickling
from .definitions import is_projects, keras_api
from .jobs import Job


class Way(NamedTuple):
    load: Callable[[], Any]
    remark: str | None = None  # for a pass
    source: str = ""  # for a failure


def ways(job: Job) -> list[Way]:
    """In order: the first that works is the one that the project would use."""
    serve = Way(functools.partial(tf.saved_model.load, job.path))
    if job.definitions is None:
        return [serve]
    at_hand = job.definitions.install()
    keras = keras_api(job.definitions.keras)
    registry = keras.utils.get_custom_objects()

    def way(options: dict[str, bool], custom_objects: dict[str, Any], **words: Any) -> Way:
        accepted = {k: v for k, v in options.items() if k in inspect.signature(keras.models.load_model).parameters}
        return Way(functools.partial(keras.models.load_model, job.path, custom_objects, **accepted), **words)

    if record := load_records.last_model_load(job.load_record):
        given = pickle.loads(record.custom_objects)
        for key in registry.keys() - set(record.registered):
            del registry[key]
        return [way(record.options, given)]

    every = [Loader(*loader) for loader in session.settings().loaders]
    loader = _loader_for(os.path.basename(job.path), every)
    if loader is None:
        options = _shared_options(every) if every else session.settings().default_load_options
        unregistered = sorted(name for name, value in at_hand.items() if value not in list(registry.values()))
        remark = f"only with custom_objects, which no loader in the project passes: {', '.join(unregistered)}"
        # Keras 2 rebuilds a SavedModel from its traces when it isn't given the classes.
        is_for_serving = job.is_saved_model and not (every or session.settings().is_factory or job.old_name)
        return [way(options, {}), way(options, at_hand, remark=remark), *[serve] * is_for_serving]

    if loader.defined is not None:
        for key, value in list(registry.items()):
            if is_projects(value) and value.__name__ not in loader.defined and key not in (loader.passed or ()):
                del registry[key]
        pickling.hide_from_imports(lambda name: name not in (loader.defined or ()))
    given = {name: value for name, value in at_hand.items() if loader.passed is None or name in loader.passed}
    source = f", as {loader.path}:{loader.line} loads it" if loader.line else f", as {loader.path} loads it"
    return [*[way(loader.options, {})] * job.is_saved_model, way(loader.options, given, source=source)]


def _loader_for(name: str, loaders: list[Loader]) -> Loader | None:
    """One that stands for all those that may load the file."""

    def without_numbers(text: str) -> str:
        return re.sub(r"\d+", "0", text)  # an epoch's or a score's, which a run that was cut short has others of

    naming = [loader for loader in loaders if loader.file == name]
    if naming:
        known = [set(loader.passed) for loader in naming if loader.passed is not None]
        seen = [set(loader.defined) for loader in naming if loader.defined is not None]
        strictest = min(naming, key=lambda loader: (loader.passed is None, len(loader.passed or ())))
        return strictest._replace(
            options=_shared_options(naming),
            passed=list(set.intersection(*known)) if known else None,
            defined=list(set.intersection(*seen)) if seen else None,
        )
    ran = load_records.places_of_model_loads()
    possible = [
        loader
        for loader in loaders
        if (loader.file is None or without_numbers(loader.file) == without_numbers(name))
        and (os.path.realpath(loader.path), loader.line) not in ran  # it was seen to load other files
    ]
    if not possible:
        return None
    return possible[0]._replace(
        options=_shared_options(possible),
        passed=_union([loader.passed for loader in possible]),
        defined=_union([loader.defined for loader in possible]),
    )


def _union(lists: list[list[str] | None]) -> list[str] | None:
    return None if None in lists else [name for names in lists for name in names or ()]


def _shared_options(loaders: list[Loader]) -> dict[str, bool]:
    return {name: False for name in loaders[0].options if all(name in loader.options for loader in loaders)}
