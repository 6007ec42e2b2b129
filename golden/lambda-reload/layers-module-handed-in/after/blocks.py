from tensorflow.keras import layers as layers_module
from tensorflow.keras import utils


def expand(x, count):
    return x[:, None] * count


@utils.register_keras_serializable(package="blocks")
class Expand(layers_module.Layer):
    def __init__(self, count, **kwargs):
        super().__init__(**kwargs)
        self.count = count

    def call(self, inputs):
        return expand(inputs, count=self.count)

    def get_config(self):
        return {**super().get_config(), "count": self.count}


def spread(x, **modules):
    layers = modules["layers"]
    return Expand(count=2)(x)
