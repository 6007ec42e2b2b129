"""What many golden programs of the `keras3` rules end with. The tests put this folder on the path."""

import numpy as np
import tensorflow as tf


def data(*shape):
    return np.linspace(-1, 1, int(np.prod(shape)), dtype="float32").reshape(shape)


def reloads(model, inputs, expected=None, **custom_objects):
    """The model gives what is expected, and gives the same after a trip through a `.keras` file."""
    model.set_weights([weight + 0.1 for weight in model.get_weights()])
    outputs = model(inputs)
    if expected is not None:
        np.testing.assert_allclose(outputs, expected, atol=1e-5)
    model.save("model.keras")
    restored = tf.keras.models.load_model("model.keras", custom_objects=custom_objects)
    np.testing.assert_allclose(restored(inputs), outputs, atol=1e-5)


def applied(layer, *shape):
    """A functional model that is no more than this layer."""
    inputs = tf.keras.Input(shape)
    return tf.keras.Model(inputs, layer(inputs))
