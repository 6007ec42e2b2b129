import numpy as np
import tensorflow as tf


class Locator(tf.keras.Model):
    def __init__(self, input_shape):
        super().__init__()
        self.body = tf.keras.Sequential([tf.keras.Input(input_shape), tf.keras.layers.Conv2D(2, 3)])

    def call(self, image):
        return tf.reduce_mean(self.body(image), axis=[1, 2])


x = np.random.rand(4, 8, 8, 1).astype("float32")
model = Locator(input_shape=(None, None, 1))
model.compile("adam", "mae")
keep = tf.keras.callbacks.ModelCheckpoint("epoch_{epoch:02d}.h5", save_weights_only=True)
model.fit(x, np.zeros((4, 2)), callbacks=[keep], verbose=0)

again = Locator(input_shape=(None, None, 1))
again(tf.zeros((1, 8, 8, 1)))
again.load_weights("epoch_01.h5")
np.testing.assert_allclose(again(x), model(x), atol=1e-5)
