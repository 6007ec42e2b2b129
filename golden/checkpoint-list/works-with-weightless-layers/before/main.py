import numpy as np
import tensorflow as tf
from tensorflow import keras

class Ladder(keras.Model):
    def __init__(self):
        super().__init__()
        self.steps = [keras.layers.ReLU(), keras.layers.Dropout(0.1)]
        self.top = keras.layers.Dense(1)

    def call(self, rows):
        for step in self.steps:
            rows = step(rows)
        return self.top(rows)


rows, first, second = tf.ones((2, 3)), Ladder(), Ladder()
first(rows), second(rows)
tf.train.Checkpoint(net=second).restore(tf.train.Checkpoint(net=first).save("state/run"))
np.testing.assert_allclose(second(rows), first(rows))
