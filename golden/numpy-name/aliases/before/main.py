import numpy as np
import tensorflow as tf
from tensorflow import keras

best = np.Inf
labels = np.array([0.0, 1.0]).astype(np.int)
assert np.product(labels + 1) == 2 < best
