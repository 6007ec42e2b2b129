import tensorflow as tf


@tf.keras.utils.register_keras_serializable(package="norms")
class Centre(tf.keras.layers.Layer):
    def __init__(self, axis=(-1,), **kwargs):
        super().__init__(**kwargs)
        self.axis = list(axis)

    def build(self, input_shape):
        self.axis = [len(input_shape) + each if each < 0 else each for each in self.axis]

    def twin(self):
        return Centre(axis=self.axis)

    def call(self, x):
        return x - tf.reduce_mean(x, list(self.axis), keepdims=True)

    def get_config(self):
        return {**super().get_config(), "axis": self.axis}
