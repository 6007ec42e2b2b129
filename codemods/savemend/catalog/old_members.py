"""The methods and attributes that the objects of Keras 3 no longer have."""

import re
from enum import Enum, auto

from savemend.catalog.keras_api import words
from savemend.catalog.successors import CallChange, Successor


class Sort(Enum):
    MODEL = auto()
    LAYER = auto()  # that is no model, or that was picked from a model
    METRIC = auto()
    OPTIMIZER = auto()
    CALLBACK = auto()
    UNKNOWN = auto()
    OTHER = auto()  # surely none of Keras's


MAKERS = {
    Sort.MODEL: r"keras\.(Model|Sequential|applications(\.\w+)?\.[A-Z]\w+|models\.(\w+_model|model_from_json))",
    Sort.LAYER: r"keras\.layers(\.\w+)*\.(?!InputSpec$)[A-Z]\w+",
    Sort.METRIC: r"keras\.metrics\.[A-Z]\w*[a-z]\w*|keras\.metrics\.AUC",
    Sort.OPTIMIZER: r"keras\.(optimizers(?!\.schedules)(\.\w+)*\.([A-Z]\w+|get)|mixed_precision\.LossScaleOptimizer)",
    Sort.CALLBACK: r"keras\.callbacks\.[A-Z]\w+",
}
WORKER_OPTIONS = words("max_queue_size use_multiprocessing workers")
_QUEUE = ("max_queue_size", "workers", "use_multiprocessing")
_FIT = ("steps_per_epoch", "epochs", "verbose", "callbacks", "validation_data", "validation_steps", "validation_freq")
WORKERS_CAVEAT = "The data is read by one worker, unless it is a `PyDataset` that is given `workers`."
SETS_THE_RATE = ("LearningRateScheduler", "ReduceLROnPlateau")
_ONE_NODE = "Use `input` or `output`, or keep the tensor that each call of the layer returns."
_SHAPE = "It needs the layer to have been called once, in a functional model, and fails on a list of tensors."


def _without_generator(name: str, parameters: tuple[str, ...], **added: str) -> Successor:
    change = CallChange(("generator", *parameters), 1, added, {"generator": "x"}, WORKER_OPTIONS)
    return Successor(name, f"Call `{name}`.", call=change)


def _advice(names: str, advice: str) -> dict[str, Successor]:
    return dict.fromkeys(names.split(), Successor(advice=advice))


_OF_LAYERS_AND_MODELS = {
    "add_metric": Successor(advice="Make a `keras.metrics.Mean` in `__init__`, and call its `update_state` here."),
    "add_update": Successor(advice="Call `assign` on the weight directly."),
    "add_variable": Successor("add_weight"),
    "_compute_dtype": Successor("compute_dtype"),
    "_name": Successor("name", caveat="Keras 3 ignores `_name`, and only Keras 3 lets `name` be assigned."),
    **_advice(
        "_non_trainable_weights _trainable_weights", "Make weights with `add_weight`, and set their `trainable`."
    ),
    **_advice("get_input_at get_input_shape_at get_output_at get_output_shape_at", _ONE_NODE),
    **_advice("get_input_mask_at get_output_mask_at input_mask output_mask", "Call `compute_mask`."),
    **_advice("compute_output_signature", "Call `compute_output_spec`."),
    **_advice("finalize_state", "Do without it."),
    **_advice("dynamic", "Do without it: `compile(run_eagerly=True)` runs every layer eagerly."),
    **_advice("inbound_nodes outbound_nodes", "Follow the tensors from `input` and `output` instead."),
    **_advice("name_scope with_name_scope", "Use `keras.name_scope`."),
    **_advice("submodules", "Walk `layers` instead."),
    **_advice("updates", "Do without it: updates run when the layer is called."),
}
MEMBERS = {
    Sort.LAYER: {
        **_OF_LAYERS_AND_MODELS,
        "input_shape": Successor("input.shape", "Use the `shape` of each tensor in `input`.", _SHAPE),
        "output_shape": Successor("output.shape", "Use the `shape` of each tensor in `output`.", _SHAPE),
    },
    Sort.MODEL: {
        **_OF_LAYERS_AND_MODELS,
        "add_loss": Successor(advice="Call `self.add_loss` in the `call` of a layer that takes these tensors."),
        "evaluate_generator": _without_generator("evaluate", ("steps", "callbacks", *_QUEUE, "verbose"), verbose="0"),
        "fit_generator": _without_generator("fit", (*_FIT, "class_weight", *_QUEUE, "shuffle", "initial_epoch")),
        "predict_generator": _without_generator("predict", ("steps", "callbacks", *_QUEUE, "verbose"), verbose="0"),
        "predict_classes": Successor(
            advice='Use `predict(x).argmax(axis=-1)`, or `(predict(x) > 0.5).astype("int32")` for one output unit.'
        ),
        "predict_proba": Successor("predict"),
        "reset_states": Successor(advice="Call `reset_states()` on each stateful layer."),
        **_advice("_make_predict_function", "Delete the call."),
        **_advice("autotune_steps_per_execution state_updates", "Do without it."),
        **_advice("get_weight_paths", "Use the `path` of each of its `weights`."),
        **_advice("input_names", "Use the `name` of each of its `inputs`."),
        **_advice("save_spec", "Give `export` an `input_signature`."),
        **_advice("to_yaml", "Use `to_json`."),
    },
    Sort.METRIC: {
        "reset_states": Successor("reset_state"),
        **_advice("merge_state", "Add up the metrics' `variables` with `assign_add`."),
    },
    Sort.OPTIMIZER: {
        "lr": Successor("learning_rate"),
        "variables": Successor("variables"),
        **_advice("_decayed_lr", "Read `learning_rate`, which is the current value of a schedule."),
        **_advice("aggregate_gradients", "Do without it: `apply_gradients` aggregates them."),
        **_advice(
            "compute_gradients get_gradients get_updates minimize", "Use a `GradientTape` and `apply_gradients`."
        ),
        **_advice("get_scaled_loss", "Call `scale_loss`."),
        **_advice("get_unscaled_gradients", "Do without it: `apply_gradients` unscales them."),
        **_advice("get_weights", "Read its `variables`."),
    },
}
_GONE = "Do without it."
_OWN_COPY = "Keep the value that the layer was made with."
# By a pattern for the class's canonical name, without its `keras.`.
OF_SOME_CLASSES = {
    r"layers\.LeakyReLU": {"alpha": Successor("negative_slope")},
    r"layers\.Bidirectional": {"layer": Successor("forward_layer"), **_advice("constraints", _GONE)},
    r"layers\.(?:Additive)?Attention": _advice("causal", "Call the layer with `use_causal_mask=True`."),
    r"layers\.(?:Max|Average|Avg)Pool(?:ing)?\dD": _advice("pool_function", "Read its `pool_mode`."),
    r"layers\.BatchNormalization": _advice("adjustment fused virtual_batch_size", _GONE),
    r"layers\.(?:(?:Depthwise|Separable)Conv(?:olution)?\dD|Conv(?:olution)?\dDTranspose)": {
        **_advice("convolution_op", "Call the function of `keras.ops` for this convolution."),
        **_advice("groups", _GONE),
    },
    r"layers\.(?:Depthwise|Separable)Conv(?:olution)?\dD": _advice(
        "kernel_constraint kernel_initializer kernel_regularizer", "Use the one that starts with `depthwise_`."
    ),
    r"layers\.DepthwiseConv\dD": _advice("filters", "Multiply the input's channels by `depth_multiplier`."),
    r"layers\.ConvLSTM\dD": _advice("rank", "Read its `cell.rank`."),
    r"layers\.(?:RNN|SimpleRNN|GRU|LSTM|ConvLSTM\dD)": _advice("constants_spec state_spec time_major", _GONE),
    r"layers\.(?:SimpleRNN|GRU|LSTM)Cell": {
        **_advice("get_dropout_mask_for_cell", "Call `get_dropout_mask`, which makes one mask."),
        **_advice("get_recurrent_dropout_mask_for_cell", "Call `get_recurrent_dropout_mask`, which makes one mask."),
    },
    r"layers\.(?:GRU|LSTM)": _advice(
        "get_dropout_mask_for_cell get_recurrent_dropout_mask_for_cell implementation reset_dropout_mask "
        "reset_recurrent_dropout_mask",
        "Leave that to its `cell`.",
    ),
    r"layers\.LSTM": _advice("return_runtime", _GONE),
    r"layers\.Discretization": {"input_bin_boundaries": Successor("bin_boundaries")},
    r"layers\.(?:Discretization|Normalization|TextVectorization|\w+Lookup)": _advice(
        "compile is_adapted make_adapt_function", "Call `adapt`, which needs none of these."
    ),
    r"layers\.Normalization": _advice("reset_state update_state", "Call `adapt` on all the data."),
    r"layers\.\w+Lookup": {"vocab_size": Successor("vocabulary_size")},
    r"layers\.Embedding": _advice("input_length sparse", _OWN_COPY),
    r"layers\.Random(?:Contrast|Rotation)": _advice("lower upper", "Read its `factor`."),
    r"layers\.RandomFlip": _advice("horizontal vertical", "Read its `mode`."),
    r"layers\.Softmax": _advice("robust_masking", _GONE),
    r"layers\.SpectralNormalization": _advice("normalize_weights", "Call `normalized_weights`, and assign them."),
    r"mixed_precision\.LossScaleOptimizer": {
        **_advice("dynamic", "Do without it: the scale is always dynamic."),
        "dynamic_counter": Successor("step_counter"),
        "loss_scale": Successor("dynamic_scale"),
    },
    r"optimizers\.\w+": _advice("adaptive_epsilon jit_compile", _GONE),
    r"callbacks\.CallbackList": _advice("append make_logs", "Pass all the callbacks when the list is made."),
}
# A metric was a layer. So many objects have these members that it takes a failure to tell.
OF_METRICS = {
    **dict.fromkeys(("weights", "non_trainable_variables", "non_trainable_weights"), Successor("variables")),
    **_advice("get_weights set_weights", "Read and assign its `variables`."),
}
# Few libraries besides Keras have methods of these names, so the object need not be known.
TELLING = {
    **dict.fromkeys(words("evaluate_generator fit_generator predict_generator predict_classes"), Sort.MODEL),
    **dict.fromkeys(words("get_input_at get_input_shape_at get_output_at get_output_shape_at"), Sort.LAYER),
}
# Libraries with methods of the same names.
LOOK_ALIKES = words("deepchem poutyne torch torchbearer")
# Keras 3 has these, but not for every use.
PARTLY_KEPT = words("add_loss add_metric add_variable variables")
NAMES = frozenset(name for members in MEMBERS.values() for name in members)


def sort_of_name(name: str) -> Sort:
    """The sort of what this canonical name makes."""
    return next((sort for sort, pattern in MAKERS.items() if re.fullmatch(pattern, name)), Sort.UNKNOWN)
