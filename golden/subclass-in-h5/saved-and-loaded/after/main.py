import numpy as np
import tensorflow as tf


@tf.keras.utils.register_keras_serializable(package="main")
class Regressor(tf.keras.models.Model):
    def __init__(self):
        super(Regressor, self).__init__()
        self.hidden = tf.keras.layers.Dense(8, activation="relu")
        self.out = tf.keras.layers.Dense(1)

    def call(self, x):
        return self.out(self.hidden(x))


x = np.random.rand(8, 4).astype("float32")
model = Regressor()
model.compile("adam", "mse")
model.fit(x, x[:, :1], verbose=0)
model.save("regressor.keras")
restored = tf.keras.models.load_model("regressor.keras")
np.testing.assert_allclose(restored(x), model(x), atol=1e-5)
