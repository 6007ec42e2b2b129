import numpy as np
import tensorflow as tf
from tensorflow import keras


class FrozenNorm(keras.layers.BatchNormalization):
    def call(self, inputs, training=False):
        if training is None:
            training = tf.constant(False)
        training = tf.logical_and(training, self.trainable)
        return super().call(inputs, training)


model = keras.Sequential([keras.Input((2,)), FrozenNorm()])
model.compile("sgd", "mse")
model.fit(np.ones((4, 2)), np.ones((4, 2)), verbose=0)
assert model.layers[0].moving_mean.numpy().all()
