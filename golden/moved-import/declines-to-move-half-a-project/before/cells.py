from tensorflow.python.keras.layers.recurrent import AbstractRNNCell


class Cell(AbstractRNNCell):
    state_size = 2

    def call(self, x, states):
        return x + states[0], [x]
