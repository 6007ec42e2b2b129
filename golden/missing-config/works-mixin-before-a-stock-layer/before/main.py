from tensorflow import keras
from ported import applied, data, reloads


class Scaled:
    def __init__(self, *args, scale=1.0, **kwargs):
        super().__init__(*args, **kwargs)
        self.scale = scale

    def call(self, x):
        return super().call(x) * self.scale

    def get_config(self):
        return {**super().get_config(), "scale": self.scale}


@keras.utils.register_keras_serializable()
class ScaledDense(Scaled, keras.layers.Dense):
    def __init__(self, units, activation=None, scale=1.0, **kwargs):
        super().__init__(units, activation=activation, scale=scale, **kwargs)


reloads(applied(ScaledDense(3, activation="relu", scale=2.0), 4), data(2, 4))
