"""Makes one of Keras 3's own layers from its config of Keras 2."""

from __future__ import annotations

import contextlib
import inspect
import re
from typing import Any, Callable

import keras
import numpy as np

from ..core import kinds
from . import parts
from .files import Refusal

_NO_EFFECT = re.compile(
    r"batch_input_shape|input_length|implementation|(query|key|value)_shape|has_input_vocabulary|vocabulary_size"
    r"|renorm_momentum|fused|input_dim|input_dtype|(kernel|bias)_(initializer|regularizer|constraint)"
)
_IDLE: tuple[Any, ...] = (None, False, {})
_GATES = {"LSTMCell": (1, 1, 0, 1), "GRUCell": (1, 1, 0)}  # which parts of the kernel feed the recurrent activation
_SLOPES = 6 / 5  # Keras 2's hard sigmoid is x/5 + 1/2, and Keras 3's is x/6 + 1/2


def make(entry: dict[str, Any], make_inner: Callable[[dict[str, Any]], Any]) -> Any:
    name, config = entry["class_name"], dict(entry["config"])
    if name == "Lambda":
        raise Refusal("it has a Lambda, whose bytecode is never run: give the migrated code with --model")
    cls = vars(keras.layers).get(name)
    if not (inspect.isclass(cls) and kinds.is_framework(cls)) or re.search("Torch|Jax|Flax|TFSM", name):
        raise Refusal(f"it needs the class {name}: give the migrated code with --model")
    assert cls
    _translate(name, config)
    for key in {"layer", "backward_layer", "cell"} & {key for key, value in config.items() if value}:
        config[key] = make_inner(config[key])
    if "cells" in config:
        config["cells"] = list(map(make_inner, config["cells"]))
    constructors = (vars(base).get("__init__") for base in cls.__mro__ if kinds.is_framework(base))
    taken = {key for each in constructors if each for key in inspect.signature(each).parameters}
    for key in config.keys() - taken:
        value = config.pop(key)
        if not (_NO_EFFECT.fullmatch(key) or value in _IDLE or (key, value) == ("groups", 1)):
            raise Refusal(f"Keras 3's {name} has no setting {key}={value!r}: give the migrated code with --model")
    for key, value in config.items():
        _require_stock(key, value, name)
    return cls(**config)


def _translate(name: str, config: dict[str, Any]) -> None:
    config["name"] = config["name"].replace("/", "_")
    config.pop("vocabulary_size", None)
    if isinstance(config.get("dtype"), dict):
        config["dtype"] = config["dtype"]["config"]["name"]
    if name == "BatchNormalization" and isinstance(config["axis"], (list, tuple)) and len(config["axis"]) == 1:
        config["axis"] = config["axis"][0]
    if name == "LeakyReLU":
        config["negative_slope"] = _number(config.pop("alpha"))
    if name == "ReLU":
        config.update(
            {key: _number(config.get(key)) for key in ("max_value", "negative_slope", "threshold") if key in config}
        )
    if name in ("GRU", "GRUCell"):
        config.setdefault("reset_after", False)
    if name == "Attention" and config.get("causal") is False:
        del config["causal"]
    if name == "TextVectorization":
        del config["dtype"]
    for key, value in config.items():
        # The file has the weights, and an old initializer's own settings may be gone.
        if key.endswith("_initializer") and isinstance(value, dict):
            config[key] = _initializer(value)


def _number(value: Any) -> Any:
    return value.get("config", value)["value"] if isinstance(value, dict) else value


def _initializer(config: dict[str, Any]) -> Any:
    settings = {key: value for key, value in config.get("config", {}).items() if key != "dtype"}
    cls = vars(keras.initializers).get(config["class_name"])
    with contextlib.suppress(TypeError, ValueError):
        if inspect.isclass(cls) and issubclass(cls, keras.Initializer):
            return cls(**settings)
    return "zeros"


def _require_stock(key: str, value: Any, layer: str) -> None:
    homes = {"activation": keras.activations, "regularizer": keras.regularizers, "constraint": keras.constraints}
    home = homes.get(key.rpartition("_")[2])
    name = value.get("class_name") if isinstance(value, dict) else value
    is_object = isinstance(value, dict) and "class_name" in value
    is_path = key == "vocabulary" and isinstance(value, str)
    if is_path or ((home or is_object) and name and not (home and name in vars(home))):
        raise Refusal(f"its {layer} needs {name!r} as its {key}: give the migrated code with --model")


def has_hard_sigmoid(layer: Any) -> list[str]:
    return [
        key for key in ("activation", "recurrent_activation") if vars(layer).get(key) is keras.activations.hard_sigmoid
    ]


def mend_hard_sigmoid(layer: Any) -> bool:
    """Scales what feeds it, which gives the old function. False where no weights do."""
    keys, gates = has_hard_sigmoid(layer), _GATES.get(type(layer).__name__)
    if keys == ["recurrent_activation"] and gates:
        factor = np.repeat([_SLOPES if gate else 1 for gate in gates], layer.units)
    elif keys == ["activation"] and kinds.inherits(layer, "Dense", "BaseConv", "BaseConvTranspose"):
        factor = np.array(_SLOPES)
    else:
        return False
    for weight in parts.own_weights(layer):
        weight.assign(weight.numpy() * factor.astype(weight.dtype))
    return True
