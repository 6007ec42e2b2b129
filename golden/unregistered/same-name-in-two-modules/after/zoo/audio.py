from tensorflow.keras.layers import Layer
from tensorflow.keras import utils


# Doubles.
@utils.register_keras_serializable(package="zoo.audio")
class Block(Layer):
    def call(self, x):
        return x * 2
