import numpy as np
import tensorflow as tf
from tensorflow import keras


class Tally(keras.layers.Layer):
    state_size = 1
    output_size = 1

    def get_initial_state(self, inputs=None, batch_size=None, dtype=None):
        dtype = dtype or self.compute_dtype
        return [tf.ones([batch_size, 1], dtype=dtype)]

    def call(self, inputs, states):
        total = states[0] + inputs
        return total, [total]


x = tf.ones((2, 3, 1))
np.testing.assert_allclose(keras.layers.RNN(Tally())(x), [[4.0], [4.0]])

# A layer's own get_initial_state took the batch of sequences.
memory = keras.layers.SimpleRNN(5)
(start,) = memory.get_initial_state(batch_size=tf.shape(x)[0])
np.testing.assert_array_equal(start, np.zeros((2, 5)))
