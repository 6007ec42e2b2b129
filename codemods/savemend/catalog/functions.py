"""TensorFlow's own activations and initializers, and their counterparts in Keras."""

from savemend.catalog.keras_api import words

# TensorFlow's functions whose own names `keras.activations.get` knows.
NAMED_ACTIVATIONS = words("elu gelu relu relu6 selu sigmoid silu softplus softsign swish tanh")
KNOWN_ACTIVATIONS = NAMED_ACTIVATIONS | words("exponential hard_sigmoid leaky_relu linear log_softmax mish softmax")
# Those that `keras.activations` has under the same name on both generations, and that do the same.
SAME_ACTIVATIONS = words("elu gelu relu selu sigmoid softplus softsign swish tanh")
# Each with the name that Keras knows it by.
ACTIVATIONS = {
    **{name: name for name in words("elu gelu leaky_relu log_softmax relu relu6 selu sigmoid softmax softplus")},
    "softsign": "softsign",
    "tanh": "tanh",
    "silu": "swish",
    "swish": "swish",
    "exp": "exponential",
    "identity": "linear",
}
# Keras 2 has these by name, but not in `keras.activations`.
BY_NAME_ONLY = words("leaky_relu log_softmax relu6")
# Each with its Keras class, and the defaults of its `compat.v1` form where they differ.
INITIALIZERS: dict[str, tuple[str, dict[str, str]]] = {
    "constant_initializer": ("Constant", {}),
    "glorot_normal_initializer": ("GlorotNormal", {}),
    "glorot_uniform_initializer": ("GlorotUniform", {}),
    "ones_initializer": ("Ones", {}),
    "orthogonal_initializer": ("Orthogonal", {}),
    "random_normal_initializer": ("RandomNormal", {"stddev": "1.0"}),
    "random_uniform_initializer": ("RandomUniform", {"minval": "0.0", "maxval": "1.0"}),
    "truncated_normal_initializer": ("TruncatedNormal", {"stddev": "1.0"}),
    "variance_scaling_initializer": ("VarianceScaling", {}),
    "zeros_initializer": ("Zeros", {}),
}
FIXED_VALUES = words("Constant Ones Zeros")
# The names that Keras 3 knows without being told.
BUILT_IN = {
    *ACTIVATIONS,
    *ACTIVATIONS.values(),
    *words("celu glu hard_shrink hard_sigmoid hard_silu hard_swish hard_tanh log_sigmoid mish soft_shrink sparsemax"),
    *words("sparse_plus sparse_sigmoid squareplus tanh_shrink threshold"),
} - {"exp", "identity"}
# The names of layers that Keras 2 took for an activation, with the function that does the same.
LAYERS_AS_ACTIVATIONS = {"ELU": "elu", "ReLU": "relu", "Softmax": "softmax", "LeakyReLU": None, "PReLU": None}

# Keras's classes, with the parameters that they, `init_ops` and `init_ops_v2` have in the same places.
PARAMETERS = {
    **dict.fromkeys(["Ones", "Zeros"], ()),
    **dict.fromkeys(
        ["GlorotNormal", "GlorotUniform", "HeNormal", "HeUniform", "LecunNormal", "LecunUniform"], ("seed",)
    ),
    **dict.fromkeys(["RandomNormal", "TruncatedNormal"], ("mean", "stddev", "seed")),
    "Constant": ("value",),
    "Identity": ("gain",),
    "Orthogonal": ("gain", "seed"),
    "RandomUniform": ("minval", "maxval", "seed"),
    "VarianceScaling": ("scale", "mode", "distribution", "seed"),
}
# Where those of `init_ops` are not Keras's. Those of `init_ops_v2` are.
OLD_DEFAULTS = {
    "RandomNormal": {"stddev": "1.0"},
    "RandomUniform": {"minval": "0.0", "maxval": "1.0"},
    "TruncatedNormal": {"stddev": "1.0"},
}
_SHORT_NAMES = {"normal": "RandomNormal", "one": "Ones", "uniform": "RandomUniform", "zero": "Zeros"}
_CLASSES = {name.lower(): name for name in PARAMETERS} | _SHORT_NAMES


def successor_of(name: str) -> str:
    return _CLASSES.get(name.removesuffix("_initializer").replace("_", "").lower(), "")


def is_function_setting(keyword: str) -> bool:
    """Whether Keras's layers take an activation, an initializer or their like under this keyword."""
    return keyword.rpartition("_")[2] in ("activation", "constraint", "initializer", "regularizer")
