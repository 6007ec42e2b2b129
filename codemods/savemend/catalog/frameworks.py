"""One canonical name for each thing that TensorFlow and Keras spell in several ways.

`tf.keras.models.Model`, `tf_keras.Model` and `keras.engine.training.Model` are all `keras.Model`.
"""

import re
from functools import cache, reduce

from savemend.catalog.keras_api import LAYERS, MERGING_FUNCTIONS, words
from savemend.catalog.public_names import KEPT

# Never looked for in the project, which may well have a folder named `keras`.
PACKAGES = words("keras keras_core numpy tensorflow tensorflow_recommenders tf_keras")

LAYER = "keras.layers.Layer"
MODEL = "keras.Model"
MODULE = "tensorflow.Module"
INPUT = "keras.Input"
VARIABLE = "tensorflow.Variable"
BACKEND_VARIABLE = "keras.backend.variable"
_V1 = "tensorflow.compat.v1"
_DIFFERENT_IN_V1 = words("layers losses metrics saved_model summary train")

_ALIASES = {
    **dict.fromkeys(["tf_keras", "keras_core", "tensorflow.keras", "tensorflow.python.keras"], "keras"),
    **dict.fromkeys(["keras.src", "keras.api", "keras._v2", "keras._tf_keras", "keras.keras"], "keras"),
    "tensorflow.compat.v2": "tensorflow",
    **{f"tensorflow.{name}": f"keras.{name}" for name in ("initializers", "losses", "metrics", "optimizers")},
    "tensorflow.random_normal": "tensorflow.random.normal",
    "tensorflow.random_uniform": "tensorflow.random.uniform",
    "tensorflow.truncated_normal": "tensorflow.random.truncated_normal",
    "tensorflow.python.ops.variables.Variable": VARIABLE,
    "tensorflow.python.module.module.Module": MODULE,
    "keras.backend.tensorflow_backend": "keras.backend",
    "keras.saving.save_model": "keras.models.save_model",
    "keras.saving.load_model": "keras.models.load_model",
    "keras.saving.register_keras_serializable": "keras.utils.register_keras_serializable",
    "tensorflow_recommenders.models.Model": "tensorflow_recommenders.Model",
    "tensorflow_recommenders.tasks.retrieval": "tensorflow_recommenders.tasks",
    "tensorflow_recommenders.metrics.factorized_top_k": "tensorflow_recommenders.metrics",
}
_KERAS_CORE = {"Layer": LAYER, "Model": MODEL, "Sequential": "keras.Sequential", "Input": INPUT}

_LAYER_CLASS = re.compile(
    r"""keras\.(Model|Sequential)
    | (keras|keras_cv|keras_nlp|keras_hub|tensorflow_addons|tensorflow_probability|tensorflow_recommenders)
      \.(layers|models)(\.\w+)*\.(?!InputSpec$)[A-Z]\w+
    | keras\.applications(\.\w+)?\.[A-Z]\w+
    | tensorflow_recommenders\.(Model|tasks\.[A-Z]\w+)
    | tensorflow_hub\.KerasLayer
    | transformers(\.\w+)*\.TF\w+(Model|Layer)""",
    re.VERBOSE,
)
_LAYER_FUNCTION = re.compile(r"keras\.models\.(load_model|clone_model|model_from_json)|transformers\.TF\w+\.from_\w+")
_OP = re.compile(r"(tensorflow|keras\.(backend|ops|activations|layers|losses))(\.[a-z]\w*)+")
STATIC_SHAPE = "keras.backend.int_shape"
# These read what is known about a tensor when the model is built, and not its value.
STATIC_QUERIES = frozenset({STATIC_SHAPE, "keras.backend.ndim", "keras.backend.dtype", "tensorflow.is_tensor"})

_STAR_EXPORTS = {
    "keras": words("Input Model Sequential activations backend callbacks initializers layers models ops saving utils"),
    "keras.layers": LAYERS | MERGING_FUNCTIONS | {"Input"},
    "keras.models": words("Model Sequential clone_model load_model save_model"),
    "keras.backend": words("floatx int_shape ones random_normal random_uniform set_value shape variable zeros"),
    "keras.losses": words("Loss"),
    "keras.metrics": words("Mean Metric"),
    "keras.callbacks": words("Callback ModelCheckpoint"),
    "keras.initializers": words("Constant GlorotNormal GlorotUniform HeNormal Ones RandomNormal RandomUniform Zeros"),
    "tensorflow": words("Module Variable constant function keras ones random saved_model shape summary zeros"),
}


@cache
def member(name: str, attribute: str) -> str:
    """The canonical name of `name.attribute`, where `name` is canonical."""
    if name == _V1 and attribute not in _DIFFERENT_IN_V1:
        name = "tensorflow"
    joined = f"{name}.{attribute}" if name else attribute
    if attribute in _KERAS_CORE and re.match(r"keras($|\.(layers|models|engine)\b)", name):
        return _KERAS_CORE[attribute]
    if attribute in LAYERS and name.startswith("keras.layers."):
        return f"keras.layers.{attribute}"
    return _ALIASES.get(joined, joined)


def canonical(dotted: str, base: str = "") -> str:
    return reduce(member, dotted.split("."), base)


def star_exports(module: str, name: str) -> bool:
    is_public = module.startswith("keras.") and name in KEPT.get(module.removeprefix("keras."), ())
    return is_public or name in _STAR_EXPORTS.get(module, ())


def is_layer_class(name: str) -> bool:
    return bool(_LAYER_CLASS.fullmatch(name))


def returns_layer(name: str) -> bool:
    return is_layer_class(name) or bool(_LAYER_FUNCTION.fullmatch(name))


def is_op(name: str) -> bool:
    """Whether this is a function from tensors to tensors."""
    return bool(_OP.fullmatch(name)) and name not in STATIC_QUERIES


def is_framework(name: str) -> bool:
    return name.partition(".")[0] in ("tensorflow", "keras")
