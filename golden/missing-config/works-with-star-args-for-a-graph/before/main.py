import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable()
class Tracked(keras.Model):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.tracker = keras.metrics.Mean()


rows = keras.Input((2,))
model = Tracked(rows, keras.layers.Dense(1)(rows))
model.save("tracked.keras")
np.testing.assert_allclose(keras.models.load_model("tracked.keras")(tf.ones((1, 2))), model(tf.ones((1, 2))))
