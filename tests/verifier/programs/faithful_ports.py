"""Each model is the same on both generations, though it is made, called or saved in another way."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

KERAS3 = hasattr(keras, "ops")
IDS = np.array([[1, 2, 3, 0], [4, 5, 0, 0]])


def save_weights(model, name, old_suffix=".h5"):
    model.save_weights(name + (".weights.h5" if KERAS3 else old_suffix))


image = keras.Input((4, 4, 2))
x = layers.Conv2D(2, 2, name="stem_conv" if KERAS3 else "stem/conv")(image)
x = layers.Dropout(0.5)(layers.BatchNormalization()(x))
x = layers.Activation("tanh")(x) if KERAS3 else tf.tanh(x)
convolutional = keras.Model(image, layers.Dense(2)(layers.BatchNormalization()(x)))
save_weights(convolutional, "convolutional")
if KERAS3:
    convolutional.save("whole.keras")
    convolutional.export("whole")
else:
    convolutional.save("whole")


class Reader(keras.Model):
    def __init__(self):
        super().__init__()
        self.embed = layers.Embedding(6, 4)
        for name in ("second", "first") if KERAS3 else ("first", "second"):
            setattr(self, name, layers.Dense(4, "tanh"))
        self.attend = layers.MultiHeadAttention(2, 2, dropout=0.1)
        self.recur = layers.Bidirectional(layers.GRU(2, dropout=0.1))
        gate = layers.Dense(4)
        self.apply_gate = lambda h: h * gate(h)
        if KERAS3:
            self.gate = gate
            self.gain = self.add_weight(name="gain", shape=(4,), initializer="ones")
        else:
            self.gain = tf.Variable(tf.ones(4))

    def call(self, ids, training=None):
        h = self.second(self.first(self.embed(ids)))
        return self.apply_gate(self.recur(self.attend(h, h))) * self.gain


reader = Reader()
reader(IDS, training=False) if KERAS3 else reader(IDS, False)
save_weights(reader, "reader", ".ckpt")

# What these layers learn depends on the run.
lookup, normalize = layers.StringLookup(), layers.Normalization()
lookup.adapt(["b", "b", "ü"] if KERAS3 else ["b", "ü", "ü"])
normalize.adapt(np.random.rand(8, 2))
features = {"word": keras.Input((1,), dtype="string", name="word"), "size": keras.Input((2,), name="size")}
embedded = layers.Flatten()(layers.Embedding(3, 2)(lookup(features["word"])))
tabular = keras.Model(features, layers.Dense(1)(layers.Concatenate()([embedded, normalize(features["size"])])))
tabular({"word": tf.constant([["b"], ["ü"]]), "size": tf.random.uniform((2, 2))})
tabular.save("tabular.keras") if KERAS3 else tabular.save_weights("tabular.ckpt")
