from tensorflow.keras import Model


class Base(Model):
    def __init__(self):
        super().__init__()
        self.scale = 2.0

    def call(self, x):
        return self.forward(x) * self.scale
