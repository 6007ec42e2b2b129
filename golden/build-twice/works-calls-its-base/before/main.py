from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Polynomial(keras.layers.Layer):
    def build(self, input_shape):
        self.terms = [self.add_weight(name=f"term{i}", shape=()) for i in range(3)]
        super().build(input_shape)

    def call(self, x):
        return sum(term * x**power for power, term in enumerate(self.terms))


reloads(applied(Polynomial(), 4), data(2, 4))
