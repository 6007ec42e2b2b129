import numpy as np
from tensorflow import keras

judge = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
judge.compile(keras.optimizers.SGD(0.1), "mse")

judge.trainable = False
maker = keras.Sequential([keras.Input((2,)), keras.layers.Dense(3, kernel_initializer="ones")])
seed = keras.Input((2,))
pair = keras.Model(seed, judge(maker(seed)))
pair.compile(keras.optimizers.SGD(0.01), "mse")

judge.trainable = True
# Each model trains the weights that were trainable when it was compiled.
judge.train_on_batch(np.ones((4, 3)), np.zeros((4, 1)))
judge.trainable = False
np.testing.assert_allclose(judge.layers[0].kernel.numpy(), 0.4, rtol=1e-5)

pair.train_on_batch(np.ones((4, 2)), np.zeros((4, 1)))
np.testing.assert_allclose(judge.layers[0].kernel.numpy(), 0.4, rtol=1e-5)
assert (maker.layers[0].kernel.numpy() < 1).all()
