import tensorflow as tf
from tensorflow import keras


class Modulate(keras.layers.Layer):
    def call(self, inputs):
        return inputs[0] * inputs[1]

    def compute_output_shape(self, input_shape):
        return (input_shape[0], input_shape[0][1])

    def compute_output_spec(self, *args, **kwargs):
        # Has Keras 3 trace `call`, as Keras 2 does.
        return keras.Operation.compute_output_spec(self, *args, **kwargs)


rows, gains = keras.Input((3,)), keras.Input((1,))
model = keras.Model([rows, gains], Modulate()([rows, gains]))
assert model([tf.ones((2, 3)), tf.ones((2, 1))]).shape == (2, 3)
