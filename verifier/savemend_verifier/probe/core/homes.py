"""The modules in which TensorFlow and Keras, over their releases, have kept what several hooks wrap."""

CHECKPOINTS = ("tensorflow.python.checkpoint.checkpoint", "tensorflow.python.training.tracking.util")
LAYERS = ("keras.engine.base_layer", "keras.layers.layer")
MODELS = ("keras.engine.training", "keras.models.model")
SAVING = ("keras.saving.saving_api", "keras.saving.save", "keras.saving.legacy.save")
TF_MODULE = "tensorflow.python.module.module"
