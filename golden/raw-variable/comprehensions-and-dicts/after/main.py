import roundtrip
import tensorflow as tf
from tensorflow.keras import layers


class Mixture(layers.Layer):
    def build(self, input_shape):
        self.experts = [
            self._add_weight_from(
                lambda: tf.eye(input_shape[-1]) * scale, name=f"experts_{i}"
            )
            for i, scale in enumerate((1.0, 0.5))
        ]
        self.gains = {
            "high": self.add_weight(
                name="gains_high",
                shape=(),
                dtype="float32",
                initializer=tf.keras.initializers.Constant(2.0),
            ),
            "low": self.add_weight(
                name="gains_low",
                shape=(),
                dtype="float32",
                initializer=tf.keras.initializers.Constant(0.5),
            ),
        }
        self.offsets = []
        for width in (4, 4):
            self.offsets.append(
                self.add_weight(
                    name=f"offsets_{len(self.offsets)}",
                    shape=[width],
                    dtype="float32",
                    initializer="zeros",
                )
            )
        self.built = True

    def call(self, x):
        mixed = x @ tf.reduce_sum(
            tf.stack([tf.convert_to_tensor(weight) for weight in self.experts]), 0
        ) + tf.add_n(self.offsets)
        return mixed * self.gains["low"] * self.gains["high"]

    def _add_weight_from(self, make_value, **kwargs):
        with tf.init_scope():
            value = make_value()
        return self.add_weight(
            shape=value.shape,
            dtype=value.dtype.name,
            initializer=tf.keras.initializers.Constant(value),
            **kwargs,
        )


roundtrip.check(Mixture, weights=6)
assert Mixture()(tf.ones((1, 4))).numpy().tolist() == [[1.5] * 4]
