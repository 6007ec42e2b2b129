import numpy as np
import tensorflow as tf
from tensorflow import keras


class Cubic(keras.losses.Loss):
    def call(self, y_true, y_pred):
        if len(y_true.shape) == 1 < len(y_pred.shape):
            y_true = y_true[:, None]
        return tf.abs(y_true - y_pred) ** 3


class WorstMiss(keras.metrics.Metric):
    def __init__(self, name="worst_miss", **kwargs):
        super().__init__(name=name, **kwargs)
        self.worst = self.add_weight(name="worst", initializer="zeros")

    def update_state(self, y_true, y_pred, sample_weight=None):
        if len(y_true.shape) == 1 < len(y_pred.shape):
            y_true = y_true[:, None]
        self.worst.assign(tf.maximum(self.worst, tf.reduce_max(tf.abs(y_true - y_pred))))

    def result(self):
        return tf.identity(self.worst)


x = np.arange(4, dtype="float32").reshape(4, 1)
labels = np.arange(4, dtype="float32") + 1  # shape (4,), against outputs of shape (4, 1)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", Cubic(), metrics=[WorstMiss()])
log = model.fit(x, labels, batch_size=4, verbose=0).history
# Each answer is off by exactly 1.
np.testing.assert_allclose([log["loss"], log["worst_miss"]], [[1.0], [1.0]], rtol=1e-5)
