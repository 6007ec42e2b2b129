from tensorflow import keras


class Tower(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self._layers = [keras.layers.Dense(n, activation="tanh") for n in (4, 2)]
