import numpy as np
from tensorflow import keras

entry = keras.Input((2,))
code = keras.layers.Dense(3, kernel_initializer="ones")(entry)
answer = keras.layers.Dense(1, kernel_initializer="zeros")(code)


@keras.utils.register_keras_serializable(package="main")
class AddLoss(keras.layers.Layer):
    def call(self, inputs):
        outputs, loss = inputs
        self.add_loss(loss)
        return outputs


model = keras.Model(entry, AddLoss()([answer, 0.5 * code[0, 0] ** 2]))
model.compile("sgd", "mse")
log = model.fit(np.ones((4, 2)), np.ones((4, 1)), batch_size=4, verbose=0).history
# 1 from the error, and 0.5 * 2 ** 2 from the code.
np.testing.assert_allclose(log["loss"], [3.0], rtol=1e-5)
