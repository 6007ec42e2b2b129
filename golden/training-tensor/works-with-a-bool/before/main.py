import numpy as np
from tensorflow import keras


class FrozenNorm(keras.layers.BatchNormalization):
    def call(self, inputs, training=False):
        if training is None:
            training = False
        training = training and self.trainable
        return super().call(inputs, training)


model = keras.Sequential([keras.Input((2,)), FrozenNorm()])
model.compile("sgd", "mse")
model.fit(np.ones((4, 2)), np.ones((4, 2)), verbose=0)
assert model.layers[0].moving_mean.numpy().all()
