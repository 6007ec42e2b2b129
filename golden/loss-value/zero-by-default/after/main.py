import numpy as np
import tensorflow as tf
from tensorflow.keras import backend as K
from tensorflow.keras.layers import Layer

from ported import data


class Gate(Layer):
    rate = None

    def penalty(self, inputs):
        if not self.rate:
            return 0.0
        return self.rate * K.sum(inputs)

    def call(self, inputs):
        self.add_loss(tf.convert_to_tensor(self.penalty(inputs)))
        return inputs


gate = Gate()
gate(data(1, 2))
assert np.allclose(gate.losses, [0.0])
