import numpy as np
import tensorflow as tf
from tensorflow import keras


class Enlarge(keras.layers.Layer):
    def call(self, images):
        return tf.image.resize(images, (4, 4), method="bilinear")


model = keras.Sequential([keras.Input((2, 2, 1)), Enlarge(), keras.layers.Dense(1)])
if hasattr(keras, "ops"):
    # What Keras 3 decides by itself where it sees a GPU.
    model._resolve_auto_jit_compile = lambda: True
model.compile("sgd", "mse")
model.predict(np.ones((2, 2, 2, 1)), verbose=0)
