import tensorflow as tf


class Affine(tf.keras.layers.Layer):
    def build(self, input_shape):
        self.scale = self.add_weight("scale", (input_shape[-1:]), initializer="ones")
        self.bias = self.add_weight(
            ("bias"),
            shape=(input_shape[-1:]),  # one for each feature
            initializer="ones",
        )

    def call(self, x):
        return x * self.scale + self.bias


assert Affine()(tf.ones((1, 3))).numpy().tolist() == [[2, 2, 2]]
