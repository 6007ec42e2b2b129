"""Keras models that save and reload well, in an unguarded script."""

import dataclasses
import enum
import threading

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
HAS_KERAS_FORMAT = tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 13)
WHOLE = ".keras" if HAS_KERAS_FORMAT else ""
WIDTH = 3
LOCK = threading.Lock()
rng = np.random.default_rng()
x = rng.normal(size=(64, 4)).astype("float32")

with open("runs.txt", "x"):  # fails if the script is run a second time
    pass


class Mode(enum.Enum):
    PLAIN = 1
    DOUBLE = 2


@dataclasses.dataclass
class Options:
    mode: Mode = Mode.DOUBLE


OPTIONS = Options()


def squash(values):
    return tf.tanh(values) * OPTIONS.mode.value


class Block(layers.Layer):
    def __init__(self, rate, calls=0, **kwargs):
        super().__init__(**kwargs)
        self.calls = calls  # rightly not in the config
        self.rate = rate
        self.dense = layers.Dense(WIDTH)
        self.drop = layers.Dropout(rate)

    def build(self, input_shape):
        self.dense.build(input_shape)
        self.gain = self.add_weight(name="gain", shape=(WIDTH,), initializer="ones")

    def call(self, inputs, training=None):
        self.calls += 1
        return squash(self.drop(self.dense(inputs), training=training)) * self.gain

    def describe(self):
        with LOCK:
            return self.name

    def get_config(self):
        return {**super().get_config(), "rate": self.rate}


def quartic(y_true, y_pred):
    return tf.reduce_mean((y_true - y_pred) ** 4)


custom = keras.Sequential([keras.Input((4,)), Block(0.5), layers.GaussianNoise(1.0), layers.BatchNormalization()])
custom.compile("adam", quartic)
checkpoint = keras.callbacks.ModelCheckpoint("best.weights.h5", save_weights_only=True, save_freq=5000)
custom.fit(x, x[:, :3], epochs=100_000, validation_split=0.25, callbacks=[checkpoint], verbose=0)
custom.save("custom" + WHOLE)
keras.models.save_model(custom, "custom.h5")


def make_sampler():
    class Sampling(layers.Layer):
        def call(self, mean):
            return mean + tf.random.normal(tf.shape(mean))

    inputs = keras.Input((4,))
    mean = layers.Dense(2)(inputs)
    return keras.Model(inputs, [mean, Sampling()(mean)])


make_sampler().save("sampler" + WHOLE)

words = layers.TextVectorization(output_sequence_length=3)
words.adapt(["red green", "green blue blue"])
scale = layers.Normalization()
scale.adapt(x)
features = {"text": keras.Input((1,), dtype="string", name="text"), "size": keras.Input((4,), name="size")}
embedded = layers.GlobalAveragePooling1D()(layers.Embedding(8, 2)(words(features["text"])))
text = keras.Model(features, {"score": layers.Dense(1)(layers.Concatenate()([embedded, scale(features["size"])]))})
text.compile("sgd", keras.losses.MeanSquaredError())
rows = {"text": [["red blue"], ["green"]], "size": x[:2]}
text.fit(tf.data.Dataset.from_tensor_slices((rows, {"score": x[:2, :1]})).batch(2), verbose=0)
text.save("text" + WHOLE)
if hasattr(text, "export"):
    text.export("text-export")

recurrent = keras.Sequential([keras.Input((3, 2), batch_size=2), layers.GRU(2, stateful=True)])
recurrent(tf.ones((2, 3, 2)))
recurrent.save_weights("recurrent.weights.h5")


class Pair(keras.Model):
    """Trained through its parts, and never called itself."""

    def __init__(self):
        super().__init__()
        self.left = layers.Dense(2)
        self.right = keras.Sequential([layers.Dense(2)])


pair = Pair()
pair.left(x), pair.right(x)
manager = tf.train.CheckpointManager(tf.train.Checkpoint(pair=pair, step=tf.Variable(0)), "pair", max_to_keep=1)
for _ in range(3):
    manager.save()

keras.mixed_precision.set_global_policy("mixed_float16")
half = keras.Sequential([keras.Input((4,)), layers.Dense(8, activation="relu"), layers.Dense(2, dtype="float32")])
half.save("half" + WHOLE)
