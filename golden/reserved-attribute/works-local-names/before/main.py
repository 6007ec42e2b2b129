from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Tower(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        layers = [keras.layers.Dense(2), keras.layers.Dense(1)]
        path = "left"
        self.stages, self.side = layers, path

    def call(self, x):
        for stage in self.stages:
            x = stage(x)
        return x


reloads(applied(Tower(), 4), data(2, 4))
