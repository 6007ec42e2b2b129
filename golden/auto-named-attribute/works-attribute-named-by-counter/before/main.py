import roundtrip
from tensorflow.keras import layers


class Tower(layers.Layer):
    def __init__(self):
        super().__init__()
        for i in range(2):
            setattr(self, f"step_{i}", layers.Dense(4))

    def call(self, x):
        return self.step_1(self.step_0(x))


roundtrip.check(Tower, weights=4)
