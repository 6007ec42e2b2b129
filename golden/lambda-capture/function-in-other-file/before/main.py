import numpy as np
import tensorflow as tf
from tensorflow.keras import layers

import ops

values, weights = layers.Input((3,)), layers.Input((3,))
weighted = layers.Lambda(ops.weigh, arguments={"weights": weights, "scale": 2.0}, name="weighted")(values)
model = tf.keras.Model([values, weights], weighted)

x = np.ones((1, 3), "float32")
np.testing.assert_allclose(model.predict([x, x * 3], verbose=0), 6.0)
model.save("model.keras")
np.testing.assert_allclose(tf.keras.models.load_model("model.keras")([x, x * 3]), ops.weigh(x, x * 3, 2.0))
