import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Clip(keras.layers.Layer):
    def __init__(self, low, high, **kwargs):
        super().__init__(**kwargs)
        self.low, self.high = low, high

    def call(self, x):
        return tf.clip_by_value(x, self.low, self.high)

    def get_config(self):
        config = super().get_config()
        for key in ("low", "high"):
            config[key] = getattr(self, key)
        return config


reloads(applied(Clip(-0.2, 0.4), 4), data(2, 4))
