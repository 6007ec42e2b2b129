from tensorflow.keras.layers import Layer


# Doubles.
class Block(Layer):
    def call(self, x):
        return x * 2
