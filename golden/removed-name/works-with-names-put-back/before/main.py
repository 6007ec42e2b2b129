import numpy as np
from tensorflow import keras

# For a library that still reads the old name.
optimizer = keras.optimizers.SGD(0.5)
optimizer.lr = optimizer.learning_rate
assert float(optimizer.lr.numpy()) == 0.5


class Total(keras.metrics.Metric):
    def __init__(self):
        super().__init__()
        self.total = self.add_weight(name="total", shape=(), initializer="zeros")

    def update_state(self, y_true, y_pred, sample_weight=None):
        self.total.assign_add(np.sum(y_pred, dtype="float32"))

    def result(self):
        return self.total

    def reset_states(self):
        self.total.assign(0.0)


total = Total()
for reset in (total.reset_state, total.reset_states):
    total.update_state(np.ones(2), np.ones(2))
    reset()
    assert float(total.result().numpy()) == 0
