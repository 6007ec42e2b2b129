"""What TensorFlow's ops and Keras's take and give. A bare word stands for the op of that name in any module."""

import re

from savemend.catalog.keras_api import words

_TENSORFLOW_OP = re.compile(
    r"""tensorflow(\.compat\.v1|\.python\.ops\.\w+_ops|\.experimental\.numpy|\.raw_ops
      |\.(bitwise|dtypes|image|linalg|losses|math|nn|random|signal|sparse|strings)(\.special)?)?\.[a-z]\w*
    |keras\.backend\.[a-z]\w*""",
    re.VERBOSE,
)
# These take a symbolic tensor on Keras 3, or are no function of its value.
_NO_OPS = words(
    """as_dtype eval function get_static_value get_value gradients int_shape is_keras_tensor is_sparse is_tensor
    name_scope print result_type standardize_dtype"""
)
# Where functions return tensors. The rest of TensorFlow and Keras is full of helpers that return settings.
OP_MODULES = words("keras.ops keras.random tensorflow") | {
    f"tensorflow.{name}" for name in ("image", "linalg", "math", "nn", "random", "signal")
}
BACKEND_OPS = words(
    """abs arange cast clip constant convert_to_tensor exp expand_dims eye log ones pow random_normal random_uniform
    reshape sqrt square stack zeros"""
)
GIVE_SETTINGS = words("as_dtype dtype executing_eagerly function get_logger get_static_value is_tensor ndim")
GIVE_NO_TENSOR = words("dtype int_shape is_keras_tensor is_sparse is_tensor ndim")
# Those whose result is often tested or counted.
GIVE_CONDITIONS = words(
    """all any count_nonzero equal greater greater_equal less less_equal logical_and logical_not logical_or max mean min
    norm normal not_equal random_uniform range rank reduce_all reduce_any reduce_max reduce_mean reduce_min reduce_sum
    shape size sum uniform"""
)
GIVE_BOOLEANS = words(
    """equal greater greater_equal is_finite is_inf is_nan less less_equal logical_and logical_not logical_or not_equal
    reduce_all reduce_any sequence_mask"""
)
GIVE_INTEGERS = {"argmax": "int64", "argmin": "int64", "argsort": "int32", "shape": "int32"}
KEEP_DTYPE = words("expand_dims identity reshape squeeze stop_gradient tile transpose")
JOIN_OR_SPLIT = words("concat split stack unstack")
ELEMENTWISE = words("abs cast exp gelu identity relu sigmoid softmax square tanh")
DRAW = words("normal random_normal random_uniform truncated_normal uniform")
TAKE_SHAPES = DRAW | words("broadcast_to eye fill ones range repeat reshape tile zeros")
# By op, the place and the name of its indices.
TAKE_INDICES = {
    **dict.fromkeys(["tensorflow.gather", "tensorflow.gather_nd"], (1, "indices")),
    "keras.backend.gather": (1, "indices"),
    "keras.backend.one_hot": (0, "indices"),
    "tensorflow.nn.embedding_lookup": (1, "ids"),
    "tensorflow.one_hot": (0, "indices"),
}
# Keras 2 made a chain of layers for each of these.
MADE_OF_SEVERAL = {
    *(f"keras.backend.{name}" for name in words("all any batch_flatten dot hard_sigmoid relu softmax sqrt")),
    "tensorflow.nn.moments",
}


def needs_values(name: str) -> bool:
    """Whether this is an op that Keras 3 can't apply to a symbolic tensor."""
    return bool(_TENSORFLOW_OP.fullmatch(name)) and name.rpartition(".")[2] not in _NO_OPS
