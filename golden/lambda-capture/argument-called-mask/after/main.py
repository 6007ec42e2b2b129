import numpy as np
import tensorflow as tf
from tensorflow.keras import layers as kl

from blend import blend


@tf.keras.utils.register_keras_serializable(package="main")
def blend_inputs(inputs, power):
    a, b, mask = inputs
    return blend(a, b=b, mask=mask, power=power)


@tf.keras.utils.register_keras_serializable(package="main")
def blend_inputs_2(inputs):
    a, mask, b = inputs
    return blend(a, mask=mask, b=b)


def make_model():
    inputs = kl.Input((6,))
    other = kl.Dense(6)(inputs)
    mask = kl.Dense(6, activation="sigmoid")(inputs)
    first = kl.Lambda(
        function=blend_inputs, arguments=dict(power=2.0), name="first"
    )([inputs, other, mask])
    again = kl.Lambda(blend_inputs_2)
    return tf.keras.Model(inputs, again([other, mask, first]))


x = tf.reshape(tf.range(12.0), (2, 6)) / 10
model = make_model()
model.compile("sgd", "mse")
model.fit(x, tf.ones_like(model(x)), epochs=2, verbose=0)
model.save_weights("model.weights.h5")

restored = make_model()
restored(x)
restored.load_weights("model.weights.h5")
np.testing.assert_allclose(restored(x), model(x), rtol=1e-5)
assert blend(1.0, 3.0, 0.5) == 2.0
assert model.get_layer("first")
