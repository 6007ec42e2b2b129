import numpy as np
import tensorflow as tf
from tensorflow import keras


class Stepper(keras.Model):
    def train_step(self, batch):
        features, wanted = batch
        with tf.GradientTape() as tape:
            got = self(features, training=True)
            cost = self.compiled_loss(wanted, got)
        slopes = tape.gradient(cost, self.trainable_variables)
        self.optimizer.apply_gradients(zip(slopes, self.trainable_variables))
        return {"cost": cost}


entry = keras.Input((2,))
model = Stepper(entry, keras.layers.Dense(1, kernel_initializer="ones")(entry))
model.compile(keras.optimizers.SGD(0.01), "mse")
log = model.fit(np.ones((4, 2)), np.full((4, 1), 7.0), batch_size=4, verbose=0).history
# The model answers 2 where 7 is wanted.
np.testing.assert_allclose(log["cost"], [25.0], rtol=1e-5)
