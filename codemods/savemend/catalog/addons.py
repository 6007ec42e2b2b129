"""What Keras has in the place of the symbols of `tensorflow_addons`."""

from savemend.catalog.keras_api import words
from savemend.catalog.successors import CallChange, Successor

PACKAGE = "tensorflow_addons"
GELU, GELU_LAYER, ADAMW = "activations.gelu", "layers.GELU", "optimizers.AdamW"
NO_SUCCESSOR = Successor(advice="Copy its code into the project, and port it there.")
REGISTERED = "A saved model that holds an addon, under `Addons>`, loads only if that name is in `custom_objects`."

_SINCE = "Keras 2 lacks it, and so does Keras 3 before {}.".format
_ONE_HOT = "Keras's metric takes the number of classes from its two-dimensional inputs."
_LIMITS = CallChange(("x", "lower", "upper"), 1, refused=words("lower upper"))

SUCCESSORS = {
    GELU: Successor("activations.gelu", call=CallChange(("x", "approximate"), 2, {"approximate": "True"})),
    "activations.hardshrink": Successor("activations.hard_shrink", caveat=_SINCE("3.7"), call=_LIMITS),
    "activations.mish": Successor("activations.mish"),
    "activations.softshrink": Successor("activations.soft_shrink", caveat=_SINCE("3.7"), call=_LIMITS),
    "activations.sparsemax": Successor(
        "activations.sparsemax", caveat=_SINCE("3.8"), call=CallChange(("logits", "axis"), 2, renamed={"logits": "x"})
    ),
    "activations.tanhshrink": Successor("activations.tanh_shrink", caveat=_SINCE("3.7")),
    GELU_LAYER: Successor(
        "layers.Activation",
        caveat="A layer without a name gets another default name.",
        call=CallChange(("approximate",), dropped=words("approximate")),
    ),
    "layers.GroupNormalization": Successor("layers.GroupNormalization", caveat=REGISTERED),
    "layers.InstanceNormalization": Successor(
        "layers.GroupNormalization",
        caveat="A layer without a name gets another default name.",
        call=CallChange(added={"groups": "-1"}, refused=words("groups")),
    ),
    "layers.SpectralNormalization": Successor(
        "layers.SpectralNormalization", caveat="Its vector has another name, so older weight files may not load."
    ),
    "metrics.F1Score": Successor(
        "metrics.F1Score",
        caveat=_ONE_HOT,
        call=CallChange(("num_classes", "average", "threshold", "name", "dtype"), dropped=words("num_classes")),
    ),
    "metrics.FBetaScore": Successor(
        "metrics.FBetaScore",
        caveat=_ONE_HOT,
        call=CallChange(("num_classes", "average", "beta", "threshold", "name", "dtype"), dropped=words("num_classes")),
    ),
    "metrics.MeanMetricWrapper": Successor("metrics.MeanMetricWrapper"),
    "metrics.RSquare": Successor(
        "metrics.R2Score",
        caveat="Keras's metric needs two-dimensional inputs.",
        call=CallChange(
            ("name", "dtype", "multioutput", "num_regressors"),
            added={"name": '"r_square"'},
            dropped=words("y_shape"),
            refused=words("multioutput"),
        ),
    ),
    ADAMW: Successor(
        "optimizers.AdamW",
        caveat="Keras multiplies the decay by the learning rate, so it is the same only while that rate is constant.",
        call=CallChange(
            ("weight_decay", "learning_rate", "beta_1", "beta_2", "epsilon", "amsgrad", "name"),
            renamed={"lr": "learning_rate"},
            refused=words("decay exclude_from_weight_decay"),
        ),
    ),
    "layers.MultiHeadAttention": Successor(
        advice="Keras's `MultiHeadAttention` is called as `(query, value, key)`, and its weights differ."
    ),
    "layers.StochasticDepth": Successor(advice="`Dropout` with a `noise_shape` does this, but scales in training."),
    "layers.WeightNormalization": Successor(advice="Do without it, or copy its code into the project and port it."),
    **dict.fromkeys(
        ["losses.SigmoidFocalCrossEntropy", "losses.sigmoid_focal_crossentropy"],
        Successor(
            advice="`BinaryFocalCrossentropy(apply_class_balancing=True)` is close, but averages where this one sums."
        ),
    ),
    "optimizers.LAMB": Successor(advice="`keras.optimizers.Lamb` is close, but decays the weights in another way."),
    "optimizers.LazyAdam": Successor(advice="`Adam` is close, but also updates the rows that a batch doesn't use."),
    "optimizers.MovingAverage": Successor(advice="Pass `use_ema=True` to the inner optimizer."),
    "optimizers.SGDW": Successor(advice="Pass `SGD` a `weight_decay`, divided by the learning rate."),
}
