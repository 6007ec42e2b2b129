"""What many golden programs end with. The tests put this folder on the path."""

import numpy as np
import tensorflow as tf


def check(make, inputs=None, *, weights, trainable=None):
    """The layer that `make` returns tracks this many weights, and they survive a weights file and a SavedModel."""
    inputs = tf.reshape(tf.range(8.0), (2, 4)) / 10 if inputs is None else inputs
    model, restored = _built(make, inputs), _built(make, inputs)
    assert len(model.weights) == weights, model.weights
    assert len(model.trainable_weights) == (weights if trainable is None else trainable), model.trainable_weights
    for weight in model.weights:
        if "float" in str(weight.dtype):
            weight.assign(weight.numpy() + np.random.uniform(0.1, 0.2, weight.shape).astype(weight.numpy().dtype))
    model.save_weights("model.weights.h5")
    restored.load_weights("model.weights.h5")
    np.testing.assert_allclose(restored(inputs), model(inputs), rtol=1e-5)

    served = tf.Module()
    served.model, served.weights = model, [getattr(w, "_value", w) for w in model.weights]
    served.serve = tf.function(lambda x: model(x)).get_concrete_function(inputs)
    tf.saved_model.save(served, "exported")
    return model


class Holder(tf.keras.Model):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def call(self, inputs):
        return self.layer(inputs)


def _built(make, inputs):
    made = make()
    model = made if isinstance(made, tf.keras.Model) else Holder(made)
    model(inputs)
    return model
