from tensorflow import roll
from tensorflow.keras import backend as K
from tensorflow.keras import layers
from tensorflow.keras import utils


@utils.register_keras_serializable(package="blocks")
class Roll(layers.Layer):
    def call(self, inputs, shift):
        return roll(inputs, shift, axis=1)


@utils.register_keras_serializable(package="blocks")
class Sum(layers.Layer):
    def call(self, inputs):
        return K.sum(K.stack(inputs), axis=0)


def rolled(x, steps):
    # Each layer keeps the shift that it was given, and not the last one.
    for shift in range(steps):
        x = Roll()(x, shift=shift)
    assert len(x.shape) == 2
    return Sum()([x, x])
