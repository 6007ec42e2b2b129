"""`--model package.module:factory`: builds the model, and saves it in each format that its Keras has."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import inspect
import os
import sys
import tempfile
from typing import Any, Callable, NoReturn

from ..core import frames, kinds, session
from . import saves


def main(references: list[str]) -> None:
    """One that fails doesn't keep the others from being seen."""
    home, has_failed = os.getcwd(), False
    for reference in references:
        os.chdir(home)
        try:
            _check(reference, reference.rpartition(":")[2].replace(".", "_") if len(references) > 1 else "")
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            has_failed = True
    sys.exit(has_failed)


def _check(reference: str, label: str) -> None:
    factory = _find(reference)
    saves.default_place = frames.definition_place(
        getattr(factory, "__init__", None) if inspect.isclass(factory) else factory
    )
    model = factory()
    if isinstance(model, tuple) and len(model) == 2:
        model, inputs = model
        model(inputs)
    if not kinds.is_module(model) or (kinds.is_layer(model) and not kinds.inherits(model, "Model")):
        _refuse(f"{reference} returned a {type(model).__name__}, not a Keras model or a tf.Module")
    if not getattr(model, "built", True):
        _refuse(f"{reference} returned a model that is not built; call it once, or return (model, example_inputs)")
    # The names in the report are plain, but the project's own files of those names can't be in the way.
    os.chdir(tempfile.mkdtemp(dir=session.FOLDER))
    for save in _saves(model, f"{label}_" if label else ""):
        with contextlib.suppress(Exception):  # the probe has reported it
            save()


def _find(reference: str) -> Any:
    settings = session.settings()
    tree = settings.mirror + settings.root
    sys.path[1:1] = [tree, os.path.join(tree, "src")]
    module_name, _, name = reference.partition(":")
    if not importlib.util.find_spec("tensorflow"):
        _refuse(f"{sys.executable} has no TensorFlow; name another Python with --python")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        _refuse(f"there is no module {module_name!r}")
    try:
        factory = functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        _refuse(f"the module {module_name!r} has no {name!r}")
    try:
        inspect.signature(factory).bind()  # type: ignore[arg-type]
    except TypeError as error:
        _refuse(f"{reference} can't be called without arguments: {error}")
    return factory


def _saves(model: Any, prefix: str) -> list[Callable[[], Any]]:
    import tensorflow as tf

    if not kinds.is_layer(model):
        return [
            lambda: tf.saved_model.save(model, f"{prefix}saved_model"),
            lambda: tf.train.Checkpoint(model).write(f"{prefix}checkpoint"),
        ]
    names, weights = [], ["model.weights.h5"]
    if kinds.is_keras3(model) or tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 13):
        names.append("model.keras")
    # The legacy format can't hold a subclassed model.
    if kinds.inherits(model, "Functional", "Sequential"):
        names.append("model.h5")
    if not kinds.is_keras3(model):
        names.append("saved_model")
        weights.append("weights")
    return [
        *(functools.partial(model.save, prefix + name) for name in names),
        *(functools.partial(model.save_weights, prefix + name) for name in weights),
        *([functools.partial(model.export, f"{prefix}export")] if hasattr(model, "export") else []),
    ]


def _refuse(cause: str) -> NoReturn:
    session.end_run("refusal", message=f"--model: {cause}")


if __name__ == "__main__":
    main(sys.argv[1:])
