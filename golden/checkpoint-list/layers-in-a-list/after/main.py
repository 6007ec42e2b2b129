import numpy as np
import tensorflow as tf
from tensorflow import keras

class Ladder(keras.Model):
    def __init__(self):
        super().__init__()
        self.rungs = [keras.layers.Dense(4, activation="tanh") for _ in range(2)]
        self.rungs_checkpoint = tf.train.Checkpoint(layers=tf.nest.flatten(self.rungs))
        self.top = keras.layers.Dense(1)

    def call(self, rows):
        for rung in self.rungs:
            rows = rung(rows)
        return self.top(rows)


rows = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")
first, optimizer = Ladder(), keras.optimizers.Adam()
with tf.GradientTape() as tape:
    loss = tf.reduce_mean(first(rows) ** 2)
optimizer.apply_gradients(zip(tape.gradient(loss, first.trainable_variables), first.trainable_variables))
path = tf.train.Checkpoint(net=first, optimizer=optimizer).save("state/run")

# Inference restores the model alone. On Keras 3 only the optimizer's branch holds the rungs.
second = Ladder()
second(rows)
tf.train.Checkpoint(net=second).restore(path).expect_partial()
np.testing.assert_allclose(second(rows), first(rows), atol=1e-6)
