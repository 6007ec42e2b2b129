"""The arguments that Keras 3 rejects, ignores, or reads in another way.

A table's key is a pattern for a canonical name without its `keras.`, or for a method as in `Model.fit`.
`tests/test_keras3_tables.py` runs them against the installed releases.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, TypeVar

from savemend.catalog.old_members import WORKERS_CAVEAT

Entry = TypeVar("Entry")


class Removed(NamedTuple):
    """A keyword that is renamed, or else dropped, or else left to be changed by hand."""

    new: str = ""
    idle: tuple[object, ...] | None = None  # the values with which it can be dropped; None for all
    caveat: str = ""
    advice: str = ""


def _each(names: str, removed: Removed) -> dict[str, Removed]:
    return dict.fromkeys(names.split(), removed)


def _by_hand(advice: str, *idle: object) -> Removed:
    return Removed(idle=(None, *idle), advice=advice)


LAYER = r"layers\.(?!Input)[A-Z]\w+"
OPTIMIZER = r"optimizers\.(?:Adadelta|Adafactor|Adagrad|Adam|AdamW|Adamax|Ftrl|Lion|Nadam|RMSprop|SGD)"
RECURRENT = r"layers\.(?:RNN|SimpleRNN|GRU|LSTM|ConvLSTM\dD)"
POOLING = r"layers\.(?:Max|Average|Avg)Pool(?:ing)?\dD"
_IGNORED = Removed()
_WORKERS = Removed(caveat=WORKERS_CAVEAT)
_UNUSED_KERNEL = _each("kernel_constraint kernel_initializer kernel_regularizer", _IGNORED)

KEYWORDS: dict[str, dict[str, Removed]] = {
    OPTIMIZER: {
        "lr": Removed("learning_rate", caveat="TensorFlow 2.11 to 2.15 ignored `lr`, and trained at the default rate."),
        "decay": Removed(advice="Pass a schedule such as `InverseTimeDecay` as the learning rate."),
        "adaptive_epsilon": _by_hand("Do without it.", False),
        "jit_compile": _IGNORED,
        "schedule_decay": _by_hand("Do without it.", 0.004),
    },
    LAYER: {
        "batch_input_shape": Removed(advice="Start the model with `Input(batch_shape=...)`."),
        "batch_size": Removed(advice="Start the model with `Input(shape, batch_size=...)`."),
        "dynamic": _by_hand("Compile the model with `run_eagerly=True`.", False),
    },
    r"layers\.(?!Bidirectional|Embedding|Input)[A-Z]\w+": {
        "weights": _by_hand("Call `set_weights` once the layer is built.")
    },
    RECURRENT: {
        "enable_caching_device": _IGNORED,
        "input_length": Removed(advice="Start the model with `Input((length, width))`."),
        "time_major": _by_hand("Transpose the inputs and the outputs, so that the batch comes first.", False),
    },
    r"layers\.(?:Discretization|IntegerLookup|Normalization|StringLookup)\.adapt": {"batch_size": _IGNORED},
    r"layers\.Normalization\.adapt": {"steps": _by_hand("Give it `dataset.take(steps)`.")},
    r"layers\.SimpleRNN": {"implementation": _IGNORED},
    r"layers\.BatchNormalization": {
        "adjustment": _by_hand("Do without it."),
        "fused": _IGNORED,
        "virtual_batch_size": _by_hand("Do without it, or split the batch in a layer of your own."),
    },
    r"layers\.(?:Depthwise|Separable)Conv(?:olution)?\dD": {**_UNUSED_KERNEL, "groups": _by_hand("Do without it.", 1)},
    r"layers\.Conv(?:olution)?\dDTranspose": {"groups": _by_hand("Do without it.", 1)},
    r"layers\.(?:Additive)?Attention": {"causal": _by_hand("Call the layer with `use_causal_mask=True`.", False)},
    r"layers\.CategoryEncoding": {"max_tokens": Removed("num_tokens")},
    r"layers\.Embedding": {"sparse": _by_hand("Do without it.", False)},
    r"layers\.IntegerLookup": {
        "mask_value": Removed("mask_token"),
        "max_values": Removed("max_tokens"),
        "oov_value": Removed("oov_token"),
    },
    r"layers\.SpatialDropout\dD": {"noise_shape": _IGNORED, "trainable": _IGNORED},
    r"layers\.MultiHeadAttention": {"softmax_robust_masking": _by_hand("Do without it.", False)},
    r"layers\.Softmax": {"robust_masking": _by_hand("Do without it.", False)},
    r"(?:layers\.)?Input": {
        "batch_input_shape": Removed("batch_shape"),
        "type_spec": _by_hand("Pass its `shape` and `dtype`, and `sparse` or `ragged`."),
    },
    r"Model": {"input": Removed("inputs"), "output": Removed("outputs")},
    r"Model\.(?:fit|evaluate|predict)": _each("max_queue_size use_multiprocessing workers", _WORKERS),
    r"Model\.fit": {"nb_epoch": Removed("epochs")},
    r"Model\.(?:train|test)_on_batch": {"reset_metrics": _by_hand("Call `reset_metrics()` where you need it.", False)},
    r"Model\.compile": {
        **_each("experimental_run_tf_function cloning", _IGNORED),
        "experimental_steps_per_execution": Removed("steps_per_execution"),
        "pss_evaluation_shards": _by_hand("Do without it.", 0),
        "sample_weight_mode": Removed(idle=(None, "temporal")),
        "target_tensors": _by_hand("Pass the targets to `fit`."),
    },
    r"Optimizer\.apply_gradients": {
        "name": _IGNORED,
        "experimental_aggregate_gradients": _by_hand("Leave the aggregation to the optimizer.", True),
        "skip_gradients_aggregation": _by_hand("Leave the aggregation to the optimizer.", False),
    },
    r"callbacks\.BackupAndRestore": {"save_before_preemption": _by_hand("Do without it.", False)},
    r"callbacks\.ModelCheckpoint": {"period": _by_hand("Set `save_freq` to that many epochs' worth of batches.", 1)},
    r"callbacks\.ProgbarLogger": _each("count_mode stateful_metrics", _IGNORED),
    r"callbacks\.ReduceLROnPlateau": {
        "epsilon": Removed("min_delta", caveat="Keras 3 ignores `epsilon`, so training there changes.")
    },
    r"callbacks\.TensorBoard": _each("batch_size embeddings_data embeddings_layer_names write_grads", _IGNORED),
    r"datasets\.\w+\.load_data": {"cache_dir": _by_hand("Set `KERAS_HOME` instead.")},
    r"utils\.get_source_inputs": {
        "layer": _by_hand("Pass the tensor alone."),
        "node_index": _by_hand("Pass the tensor alone."),
    },
    r"activations\.deserialize": {"name": Removed("config")},
    r"activations\.relu": {"alpha": Removed("negative_slope")},
    r"regularizers\.[lL]1": {"l": Removed("l1")},
    r"regularizers\.[lL]2": {"l": Removed("l2")},
    r"(?:utils|preprocessing\.image)\.load_img": {"grayscale": _by_hand('Pass `color_mode="grayscale"`.', False)},
    r"utils\.(?:plot_model|model_to_dot)": {"layer_range": _by_hand("Plot a model made of those layers.")},
    r"utils\.to_categorical": {"y": Removed("x"), "dtype": Removed(advice="Call `astype` on the result.")},
    r"applications\.(?:convnext\.)?ConvNeXt\w+": {"model_name": _by_hand("Pass it as `name`.")},
    r"\w+(?:\.schedules)?\.(?:de)?serialize": {"use_legacy_format": _by_hand("Do without it.", False)},
}

_RNN_START = (
    """units activation recurrent_activation use_bias kernel_initializer recurrent_initializer bias_initializer"""
)
_RNN_MIDDLE = """kernel_regularizer recurrent_regularizer bias_regularizer activity_regularizer kernel_constraint
    recurrent_constraint bias_constraint dropout recurrent_dropout"""
_RNN_END = "return_sequences return_state go_backwards stateful"

# Keras 2's parameters. From the one after `|` on, a positional argument means another thing on Keras 3.
ORDERS = {
    r"Input": "shape batch_size | name dtype sparse tensor ragged",
    r"Sequential": "layers | name",
    r"Model\.compile": "optimizer loss | metrics loss_weights weighted_metrics run_eagerly steps_per_execution",
    r"Model\.train_on_batch": "x y sample_weight class_weight | reset_metrics return_dict",
    r"Model\.test_on_batch": "x y sample_weight | reset_metrics return_dict",
    r"layers\.Layer": "| trainable name dtype dynamic",
    r"layers\.Conv(?:olution)?3DTranspose": "filters kernel_size strides padding | output_padding data_format",
    r"layers\.Embedding": """input_dim output_dim embeddings_initializer embeddings_regularizer | activity_regularizer
        embeddings_constraint mask_zero input_length""",
    r"layers\.GRU": f"{_RNN_START} {_RNN_MIDDLE} | {_RNN_END} unroll time_major reset_after",
    r"layers\.LSTM": f"{_RNN_START} unit_forget_bias {_RNN_MIDDLE} | {_RNN_END} time_major unroll",
    r"layers\.RNN": f"cell {_RNN_END} unroll | time_major",
    r"layers\.InputLayer": "input_shape batch_size dtype | input_tensor sparse name",
    r"layers\.MultiHeadAttention": """num_heads key_dim value_dim dropout use_bias output_shape attention_axes |
        kernel_initializer bias_initializer""",
    r"layers\.RandomContrast": "factor | seed",
    r"layers\.dot": "inputs axes | normalize",
    r"losses\.Loss": "| reduction name",
    r"losses\.SparseCategoricalCrossentropy": "from_logits ignore_class reduction | name",
    r"(?:losses|metrics)\.sparse_categorical_crossentropy": "y_true y_pred from_logits | axis ignore_class",
    r"metrics\.Metric": "| name dtype",
    r"callbacks\.BackupAndRestore": "backup_dir save_freq | delete_checkpoint",
    r"(?:utils|preprocessing\.image)\.load_img": "path | grayscale color_mode target_size interpolation",
    r"utils\.to_categorical": "y num_classes | dtype",
}
# With these, the call fails on Keras 3. With the others it may be a right call that was written for Keras 3.
ALWAYS_FAILS = frozenset({"layers.Layer", "layers.dot", "utils.to_categorical"})

# Defaults that Keras 3 has dropped, which makes the call fail.
NEEDED = {r"layers\.(?:AveragePooling|AvgPool)\dD": {"pool_size": "2"}}
# Keras 2's defaults, where Keras 3 silently has others. The position is that of the parameter.
OLD_DEFAULTS = {
    r"regularizers\.l1_l2": {"l1": (0, "0.01"), "l2": (1, "0.01")},
    r"optimizers\.Lion": {"learning_rate": (0, "0.0001")},
}
CONV_LSTM = r"layers\.ConvLSTM\dD"

# Names in strings that Keras 3 no longer looks up.
STRINGS = {
    "ce": "",
    "crossentropy": "",
    "huber_loss": "huber",
    "kullback_leibler_divergence": "kl_divergence",
    "logcosh": "log_cosh",
}
DEFAULT_RATES = {"optimizers.SGD": "0.01"}

# Keras 2's `add_weight`.
LAYER_WEIGHT_ORDER = (
    *("name", "shape", "dtype", "initializer", "regularizer", "trainable", "constraint"),
    *("use_resource", "synchronization", "aggregation"),
)
METRIC_WEIGHT_ORDER = ("name", "shape", "aggregation", "synchronization", "initializer", "dtype")
# Each with the values that mean what Keras 3 always does.
WEIGHT_SETTINGS_GONE = {
    **dict.fromkeys(["caching_device", "collections", "getter", "partitioner"], ("None",)),
    "use_resource": ("None", "True"),
    "synchronization": ("AUTO", "ON_READ"),
}


def lookup(table: Mapping[str, Entry], name: str) -> list[Entry]:
    return [entry for pattern, entry in table.items() if matches(pattern, name)]


@cache
def matches(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name) is not None


@cache
def keywords_of(name: str) -> dict[str, Removed]:
    return {keyword: removed for entry in lookup(KEYWORDS, name) for keyword, removed in entry.items()}


def order_of(name: str) -> tuple[list[str], int]:
    """Keras 2's parameters, and how many of them are still where they were."""
    same, _, moved = next(iter(lookup(ORDERS, name)), "").partition("|")
    return [*same.split(), *moved.split()], len(same.split())
