"""What `inspect` says of a model file, and how that file gets into Keras 3."""

import os
import re
import shlex
from dataclasses import dataclass
from typing import Any

from savemend.catalog import keras_api
from savemend_verifier.probe.trained import configs
from savemend_verifier.probe.trained.files import File

FACTORY = "MODULE:FACTORY"
_STOCK = frozenset({*keras_api.LAYERS, *configs.GRAPHS, *configs.OPS, "InputLayer", "Lambda"})
_SUFFIXES = {"h5": (".h5", ".hdf5"), "weights-h5": (".weights.h5",), "keras": (".keras",)}


@dataclass(frozen=True)
class Inspection:
    path: str
    format: str
    written_by: str | None
    holds: str  # "model" or "weights"
    custom_classes: list[str]
    lambdas: list[str]
    remarks: list[str]
    load: str | None  # the call, if Keras 3 can take it as it is
    convert: str | None


def inspect(file: File) -> Inspection:
    records = [each for each in dict(file.records).values() if "must_restore_from_config" in each]
    layers = [*configs.layers_in(file.config), *records]
    custom = sorted({str(each["class_name"]) for each in layers if not _is_stock(each)})
    lambdas = sorted({str(each.get("config", {}).get("name")) for each in layers if _has_lambda(each)})
    needs_code = file.config is None or bool(custom or lambdas)
    is_named_right = file.format not in _SUFFIXES or file.path.endswith(_SUFFIXES[file.format])
    remarks = [] if is_named_right else [f"Keras goes by the suffix, which should be {_SUFFIXES[file.format][0]}."]
    if not file.is_whole and re.search(r"(?<!weights)\.(keras|h5|hdf5)$", file.path):
        remarks.append("It has weights only, so `load_model` can't read it, whatever its name suggests.")
    load = None
    if file.keras == 3 and is_named_right:
        options = [", custom_objects={...}"] * bool(custom) + [", safe_mode=False"] * bool(lambdas)
        load = (
            f"keras.models.load_model({file.path!r}{''.join(options)})"
            if file.is_whole
            else f"model.load_weights({file.path!r})"
        )
    elif file.format == "saved-model" and file.config is None:
        load = f"tf.saved_model.load({file.path!r})"
    words = ["savemend", "convert", _as_argument(file.path), _as_argument(_new_name(file, needs_code))]
    command = None if file.keras == 3 else shlex.join([*words, *["--model", FACTORY] * needs_code])
    version = file.version or (file.keras and f"Keras {file.keras}") or None
    return Inspection(
        file.path,
        file.format,
        version,
        "model" if file.is_whole else "weights",
        custom,
        lambdas,
        remarks,
        load,
        command,
    )


def _is_stock(layer: dict[str, object]) -> bool:
    return layer["class_name"] in _STOCK


def _has_lambda(layer: dict[str, Any]) -> bool:
    config = layer.get("config")
    return layer["class_name"] == "Lambda" or (isinstance(config, dict) and "<lambda>" in config.values())


def _new_name(file: File, needs_code: bool) -> str:
    path = os.path.abspath(file.path) if os.path.basename(file.path) in (".", "..") else file.path.rstrip("/")
    stem = re.sub(r"(\.weights)?\.(h5|hdf5|keras)$|\.(ckpt|tf)$", "", path)
    suffix = ".weights.h5" if needs_code and not file.is_whole else ".keras"
    return f"{stem}.keras3{suffix}" if os.path.lexists(stem + suffix) else stem + suffix


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
