"""Where the modules and names of Keras 2 went. Names are relative to the Keras package.

`tests/test_keras3_tables.py` holds these tables against the installed releases.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from savemend.catalog.keras_api import words


@dataclass(frozen=True)
class CallChange:
    """How the arguments of a call differ for a successor."""

    parameters: tuple[str, ...] = ()  # the old ones, in order
    same_order: int = 0  # how many of them keep their position
    added: Mapping[str, str] = field(default_factory=dict)  # code, for where the call has no such argument
    renamed: Mapping[str, str] = field(default_factory=dict)
    dropped: frozenset[str] = frozenset()
    refused: frozenset[str] = frozenset()  # the successor has nothing like these


@dataclass(frozen=True)
class Successor:
    name: str = ""  # empty if there is none
    advice: str = ""
    caveat: str = ""  # what changes, which makes the fix unsafe
    call: CallChange | None = None  # with one, only a call of the old name can be rewritten


def _each(module: str, names: str, value: Successor) -> dict[str, Successor]:
    return {f"{module}.{name}".lstrip("."): value for name in names.split()}


def _into(module: str, names: str, new_module: str, caveat: str = "") -> dict[str, Successor]:
    return {f"{module}.{name}": Successor(f"{new_module}.{name}", caveat=caveat) for name in names.split()}


def _modules(parent: str, names: str, *homes: str) -> dict[str, tuple[str, ...]]:
    return {f"{parent}.{name}".lstrip("."): homes for name in names.split()}


_METRIC_MODULES = """confusion_metrics accuracy_metrics f_score_metrics hinge_metrics iou_metrics
    probabilistic_metrics regression_metrics"""

# Modules that Keras 3 lacks, with all that is below them, and the public modules in which to look for their names.
OLD_MODULES = {
    **_modules("", "engine", "layers", "models", "utils"),
    **_modules("", "backend_config", "backend"),
    **_modules("", "callbacks_v1 distribute dtensor estimator feature_column premade premade_models __internal__"),
    **_modules("", "keras_parameterized legacy_tf_layers optimizer_v1 testing_infra testing_utils"),
    **_modules("", "experimental", "optimizers.schedules"),
    **_modules("", "optimizer_v2 optimizer_experimental", "optimizers", "optimizers.schedules"),
    **_modules("backend", "common tensorflow_backend experimental", "backend"),
    **_modules("callbacks", "callbacks experimental tensorboard_v1 tensorboard_v2", "callbacks"),
    **_modules("initializers", "initializers initializers_v1 initializers_v2", "initializers"),
    **_modules(
        "layers",
        """activation advanced_activations attention convolutional convolutional_recurrent core cudnn_recurrent
        dense_attention einsum_dense embeddings experimental kernelized local locally_connected merge merging
        multi_head_attention noise normalization normalization_v2 pooling preprocessing recurrent recurrent_v2
        regularization reshaping rnn serialization wrappers""",
        "layers",
    ),
    **_modules("metrics", f"base_metric experimental metrics py_metric {_METRIC_MODULES}", "metrics"),
    **_modules("export", "export_lib", "export"),
    **_modules("", "objectives", "losses"),
    **_modules("mixed_precision", "experimental loss_scale_optimizer policy", "mixed_precision"),
    **_modules("models", "cloning experimental sharpness_aware_minimization", "models"),
    **_modules(
        "optimizers",
        """adadelta adadelta_v2 adafactor adagrad adagrad_v2 adam adam_v2 adamax adamax_v2 adamw experimental ftrl
        gradient_descent_v2 legacy lion nadam nadam_v2 optimizer optimizer_experimental optimizer_v2 rmsprop rmsprop_v2
        sgd""",
        "optimizers",
    ),
    **_modules("optimizers", "learning_rate_schedule", "optimizers.schedules"),
    **_modules("optimizers.schedules", "learning_rate_schedule", "optimizers.schedules"),
    **_modules("preprocessing", "image_dataset text_dataset timeseries", "utils"),
    **_modules(
        "saving",
        """hdf5_format legacy model_config object_registration save saved_model saving_api saving_utils
        serialization_lib""",
        "utils",
        "models",
    ),
    **_modules(
        "utils",
        """all_utils audio_dataset control_flow_util conv_utils data_utils dataset_creator dataset_utils experimental
        feature_space generic_utils image_dataset image_utils io_utils layer_utils losses_utils metrics_utils
        multi_gpu_utils np_utils object_identity sidecar_evaluator steps_per_execution_tuning text_dataset tf_inspect
        tf_utils timed_threads timeseries_dataset training_utils vis_utils""",
        "utils",
    ),
}

# Those of `OLD_MODULES` that exist below `keras.src` on Keras 3, where code may well mean that one.
STILL_IN_SRC = words(
    """backend.common layers.attention layers.convolutional layers.core layers.merging layers.normalization
    layers.pooling layers.preprocessing layers.regularization layers.reshaping layers.rnn
    models.cloning optimizers.adadelta optimizers.adagrad optimizers.adam optimizers.adamax optimizers.adamw
    optimizers.ftrl optimizers.nadam optimizers.optimizer optimizers.rmsprop optimizers.sgd
    optimizers.schedules.learning_rate_schedule saving.object_registration saving.saving_api saving.serialization_lib
    optimizers.adafactor optimizers.lion utils.dataset_utils utils.image_utils utils.io_utils utils.tf_utils"""
) | {f"metrics.{name}" for name in _METRIC_MODULES.split()}
# And what is gone from within them.
GONE_FROM_SRC = words(
    """layers.attention.base_dense_attention layers.core.activation layers.core.tf_op_layer layers.rnn.abstract_rnn_cell
    layers.rnn.base_conv_lstm layers.rnn.base_conv_rnn layers.rnn.base_rnn layers.rnn.base_wrapper layers.rnn.cudnn_gru
    layers.rnn.cudnn_lstm layers.rnn.dropout_rnn_cell_mixin layers.rnn.gru_lstm_utils layers.rnn.rnn_utils
    mixed_precision preprocessing"""
)

# Functions that never had a public name. They hold no Keras object, and `tensorflow.python.keras` still has them.
HELPERS = {
    "utils.control_flow_util": words("constant_value smart_cond"),
    "utils.conv_utils": words(
        """conv_input_length conv_output_length conv_output_shape convert_data_format deconv_output_length
        normalize_data_format normalize_padding normalize_tuple"""
    ),
    "utils.generic_utils": words("has_arg is_all_none make_batches slice_arrays to_list to_snake_case validate_kwargs"),
    "utils.losses_utils": words("compute_weighted_loss remove_squeezable_dimensions squeeze_or_expand_dimensions"),
    "utils.object_identity": words("ObjectIdentityDictionary ObjectIdentitySet"),
    "utils.tf_inspect": words("getargspec getfullargspec isclass isfunction ismethod"),
    "utils.tf_utils": words("convert_shapes shape_type_conversion"),
}

_OPTIMIZERS = "Adadelta Adagrad Adam Adamax Ftrl Nadam RMSprop SGD"
_NEW_OPTIMIZER = "The current optimizer can't read the old one's saved state, and serves one set of variables only."
_COPY = Successor(advice="Copy its code from tf-keras into the project, and port it there.")
_TRAINING = Successor(advice="Give `call` a `training=None` parameter, test that, and pass `training=` to the model.")
_EAGER = Successor(advice="Keras 3 has no session or graph of its own. Delete the call, and work on tensors directly.")
_OPTIMIZER_BASE = Successor(advice="Subclass `keras.optimizers.Optimizer`, and write `build` and `update_step`.")
_CUDNN = "It uses cuDNN where it can, but keeps its biases in another shape, so older weight files may not load."
_SHORT_NAMES = {
    "kl_divergence": "kld KLD kullback_leibler_divergence",
    "log_cosh": "logcosh",
    "mean_absolute_error": "mae MAE",
    "mean_absolute_percentage_error": "mape MAPE",
    "mean_squared_error": "mse MSE",
    "mean_squared_logarithmic_error": "msle MSLE",
}

# Keras 3 has the long names of these functions only in `keras`, and the short ones only in `tensorflow.keras`.
IN_TENSORFLOW = {
    f"{module}.{long}": f"{module}.{short.split()[0]}"
    for module in ("losses", "metrics")
    for long, short in _SHORT_NAMES.items()
}
IN_BARE_KERAS = {
    f"{module}.{short}": f"{module}.{long}"
    for module in ("losses", "metrics")
    for long, shorts in _SHORT_NAMES.items()
    for short in shorts.split()
}

# Names that moved to another module under a new name. The key leaves out any modules below the old one.
RENAMED = {
    "engine.Container": "models.Model",
    "engine.KerasTensor": "KerasTensor",
    "engine.Network": "models.Model",
    "mixed_precision.experimental.set_policy": "mixed_precision.set_global_policy",
    "mixed_precision.policy.set_policy": "mixed_precision.set_global_policy",
    "utils.image_utils.smart_resize": "preprocessing.image.smart_resize",
    "utils.losses_utils.ReductionV2": "losses.Reduction",
}

# Names of old modules that stood for a class in yet older releases.
ONCE_CLASSES = {f"optimizers.{name.lower()}": f"optimizers.{name}" for name in _OPTIMIZERS.split()}
NEW_IN_KERAS_3 = frozenset({"KerasTensor"})

# Names that Keras 3 lacks, or keeps only to raise an error. Some went during Keras 2 already.
REMOVED = {
    **_each("applications", "regnet resnet_rs", _COPY),
    **_each("applications", " ".join(f"ResNetRS{depth}" for depth in (50, 101, 152, 200, 270, 350, 420)), _COPY),
    **{
        f"applications.RegNet{kind}{size:03}": _COPY
        for kind in "XY"
        for size in (2, 4, 6, 8, 16, 32, 40, 64, 80, 120, 160, 320)
    },
    **_each(
        "backend", "in_test_phase in_train_phase learning_phase learning_phase_scope set_learning_phase", _TRAINING
    ),
    **_each("backend", "get_graph get_session manual_variable_initialization set_session", _EAGER),
    **_each("backend", "local_conv1d local_conv2d normalize_batch_in_training", _COPY),
    "backend.function": Successor(advice="Make a `keras.Model(inputs, outputs)`, and call that."),
    "backend.image_dim_ordering": Successor(advice="Test `image_data_format()` instead."),
    "backend.set_image_dim_ordering": Successor(advice="Call `set_image_data_format` instead."),
    "backend.placeholder": Successor(advice="Use `keras.Input`, or pass real tensors."),
    "backend.print_tensor": Successor(advice="Call `tf.print`, and go on with the tensor itself."),
    "backend.random_binomial": Successor("backend.random_bernoulli"),
    "backend.reset_uids": Successor(advice="Call `clear_session()`, which also resets the names."),
    "callbacks.BaseLogger": Successor(advice="Subclass `Callback`: the logs hold the epoch's means already."),
    "callbacks.BackupAndRestoreExperimental": Successor("callbacks.BackupAndRestore"),
    **_each("callbacks", "SidecarEvaluatorModelExport UpdateEmbeddingCallback", _COPY),
    **_each("constraints", "RadialConstraint radial_constraint", _COPY),
    "constraints.maxnorm": Successor("constraints.max_norm"),
    "constraints.nonneg": Successor("constraints.non_neg"),
    "constraints.unitnorm": Successor("constraints.unit_norm"),
    "layers.AbstractRNNCell": Successor(
        advice="Subclass `Layer`, keep `state_size`, and let `get_initial_state` take only `batch_size`."
    ),
    "layers.CuDNNGRU": Successor("layers.GRU", caveat=_CUDNN, call=CallChange(("units",), 1)),
    "layers.CuDNNLSTM": Successor("layers.LSTM", caveat=_CUDNN, call=CallChange(("units",), 1)),
    "layers.Deconv2D": Successor("layers.Conv2DTranspose"),
    "layers.Deconvolution2D": Successor("layers.Conv2DTranspose"),
    "layers.DenseFeatures": Successor(advice="Use `keras.utils.FeatureSpace`, or preprocessing layers."),
    **_each("layers", "LocallyConnected1D LocallyConnected2D RandomFourierFeatures", _COPY),
    "layers.PreprocessingLayer": Successor(advice="Subclass `Layer`, and write `adapt` if the layer needs one."),
    "layers.SyncBatchNormalization": Successor(
        "layers.BatchNormalization",
        caveat="A layer without a name gets another default name.",
        call=CallChange(("axis", "momentum", "epsilon", "center", "scale"), 5, {"synchronized": "True"}),
    ),
    "losses.Reduction.AUTO": Successor("losses.Reduction.SUM_OVER_BATCH_SIZE"),
    **_each("metrics", "MeanRelativeError MeanTensor PyMetric", _COPY),
    "models.model_from_config": Successor("layers.deserialize"),
    "models.model_from_yaml": Successor(advice="Keep the model as JSON, and read it with `model_from_json`."),
    **_into("optimizers.legacy", _OPTIMIZERS, "optimizers", _NEW_OPTIMIZER),
    "optimizers.legacy.Optimizer": _OPTIMIZER_BASE,
    "optimizers.OptimizerV2": _OPTIMIZER_BASE,
    **_each("utils", "GeneratorEnqueuer SequenceEnqueuer OrderedEnqueuer", Successor(advice="Use `utils.PyDataset`.")),
    **_each(
        "utils", "SidecarEvaluator StepsPerExecutionTuner TimedThread to_ordinal warmstart_embedding_matrix", _COPY
    ),
    "utils.multi_gpu_model": Successor(advice="Build the model under a `tf.distribute.MirroredStrategy` scope."),
    "utils.print_summary": Successor(advice="Call the model's `summary()`."),
    **_each("wrappers", "scikit_learn", Successor(advice="Use SciKeras, or `keras.wrappers.SKLearnClassifier`.")),
}

# These can still be imported and tested for. Only making one fails.
STUBS = frozenset(f"optimizers.legacy.{name}" for name in words("Adagrad Adam Ftrl Optimizer RMSprop SGD"))

# Their names only look like those of `RENAMED`.
DEAD_ENDS = frozenset({"engine.compile_utils"})

_OLD_GATES = "Its `LSTM` and `GRU` could default to `hard_sigmoid` gates and `reset_after=False`."
_NEW_GATES = "Keras 3's `ConvLSTM` has other gates by default, with which old weights give other outputs."
_NEW_CONFIGS = "The current functions write configs in another form."
# Old modules, and names in them, that are not quite the public ones of the same name.
CAVEATS = {
    "layers.recurrent": _OLD_GATES,
    **{
        f"layers.{module}.ConvLSTM{rank}D": _NEW_GATES
        for module in ("convolutional_recurrent", "rnn")
        for rank in (1, 2, 3)
    },
    "optimizer_v2": _NEW_OPTIMIZER,
    **{module: _NEW_OPTIMIZER for module in OLD_MODULES if module.startswith("optimizers.") and module.endswith("_v2")},
    "saving.legacy": _NEW_CONFIGS,
    **{f"utils.generic_utils.{verb}_keras_object": _NEW_CONFIGS for verb in ("serialize", "deserialize")},
    "mixed_precision.experimental": "The current API takes no `loss_scale` argument.",
    "mixed_precision.loss_scale_optimizer": _NEW_OPTIMIZER,
}
# The same for `tensorflow.compat.v1.keras` and the modules that end in `_v1`, by a pattern for the name.
CAVEATS_IN_V1 = {
    r"\b(LSTM|GRU)(Cell)?\b": _OLD_GATES,
    r"\bBatchNormalization\b": "A frozen `BatchNormalization` now uses its moving statistics in training too.",
    r"^initializers\.(\w+\.)?[Cc]onstant\b": "The old `Constant` reshaped its values to fit, and this one broadcasts.",
    r"^optimizers\.[A-Z]": _NEW_OPTIMIZER,
}
