"""`savemend convert`: one process makes the new file, and a second holds it against the old model."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import json
import os
import pickle
import re
import sys
import traceback
from typing import Any

from ..trained import files
from ..trained.files import Refusal


class CannotRun(Exception):
    """The fault is in the environment or the arguments, and not in the file."""


def main(step: str, folder: str) -> None:
    with open(os.path.join(folder, "job.json"), encoding="utf-8") as source:
        job = json.load(source)
    try:
        result = (_make if step == "make" else _compare)(job, folder)
    except CannotRun as error:
        result = {"error": str(error)}
    except Refusal as error:
        result = {"refusal": str(error)}
    except Exception as error:
        traceback.print_exc()
        result = {"refusal": f"it could not be carried over: {_described(error)}"}
    with open(os.path.join(folder, f"{step}.json"), "w", encoding="utf-8") as output:
        json.dump(result, output)


def _make(job: dict[str, Any], folder: str) -> dict[str, Any]:
    if not importlib.util.find_spec("tensorflow"):
        raise CannotRun(f"{sys.executable} has no TensorFlow; name another Python with --python")
    if importlib.import_module("keras").__version__.startswith("2."):
        raise CannotRun(f"{sys.executable} has Keras 2; name a Python with Keras 3 with --python")
    _compute_exactly()
    from ..trained import converting

    def say(words: str) -> None:
        with open(os.path.join(folder, "progress"), "a", encoding="utf-8") as output:
            output.write(words + "\n")

    result = converting.convert(files.identify(job["old"]), job["new"], _factory(job), job["part"], job["added"], say)
    with open(os.path.join(folder, "trials"), "wb") as output:
        pickle.dump(result, output)
    return {key: value for key, value in result.items() if key != "trials"}


def _compare(job: dict[str, Any], folder: str) -> dict[str, Any]:
    file = files.identify(job["old"])
    if file.format != "saved-model" and importlib.util.find_spec("tf_keras"):
        from . import keras_2

        keras_2.install()
    _compute_exactly()
    from ..trained import proving, references

    with open(os.path.join(folder, "trials"), "rb") as source:
        made = pickle.load(source)
    errors, name, why_not = [], "", "no inputs for it were found: --model can return (model, inputs)"
    try:
        if made["trials"]:
            name, outputs_of = references.reference(file, _factory(job), made["part"])
            errors = [proving.error_of(outputs_of(inputs), new) for inputs, new in made["trials"]]
            why_not = "the old model gives no finite outputs"
    except Exception as error:
        traceback.print_exc()
        why_not = str(error) if isinstance(error, Refusal) else f"the old model did not run: {_described(error)}"
    return proving.verdict(errors, made["tolerance"], name, why_not, made["doubts"])


def _compute_exactly() -> None:
    importlib.import_module("tensorflow").config.experimental.enable_tensor_float_32_execution(False)


def _factory(job: dict[str, Any]) -> Any:
    return job["model"] and functools.partial(_built, job["model"], job["paths"])


def _built(reference: str, paths: list[str]) -> tuple[Any, Any]:
    from ..trained import proving

    sys.path[1:1] = paths
    module, _, name = reference.partition(":")
    try:
        made = functools.reduce(getattr, name.split("."), importlib.import_module(module))()  # type: ignore[operator]
        model, example = made if isinstance(made, tuple) else (made, None)
        if example is not None and not model.built:
            model(proving.as_tensors(example))
    except Exception as error:
        traceback.print_exc()
        raise CannotRun(f"--model: {reference} raised {_described(error)}") from error
    with contextlib.suppress(AttributeError):
        if model.built and model.save_weights:
            return model, example
    raise CannotRun(f"--model: {reference} must return a built Keras model, or (model, inputs)")


def _described(error: Exception) -> str:
    words = re.sub(r"\x1b\[\d*m", "", str(error)).split()  # Keras styles its messages
    return f"{type(error).__name__}: {' '.join(words)[:300]}"


if __name__ == "__main__":
    main(*sys.argv[1:])
