"""Files of weights, as a newly built model gets them. A `blame` comment marks the line at fault for a target."""

import threading

import numpy as np
import tensorflow as tf
from tensorflow import keras

cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
layers = keras.layers
KERAS_3 = hasattr(keras, "ops")
x = np.random.rand(4, 4).astype("float32")


def around(*inner):
    return keras.Sequential([keras.Input((4,)), layers.Dense(4), *inner, layers.Dense(2)])


def save(model, name):
    model.save_weights(f"{name}.weights.h5")


class Fourier(layers.Layer):
    def __init__(self, seed=None, given=None):
        super().__init__()
        self.seed, self.given = seed, given

    def build(self, input_shape):
        drawn = np.random.default_rng(self.seed).normal(size=(4, 4)) if self.given is None else self.given
        self.projection = tf.constant(drawn, tf.float32)  # blame: drawn

    def call(self, inputs):
        return tf.cos(inputs @ self.projection)


save(around(Fourier()), "drawn")
save(around(Fourier(seed=1)), "seeded")
save(around(Fourier(given=x)), "given")


class Center(layers.Layer):  # blame: annealed
    def __init__(self):
        super().__init__()
        self.mean, self.gain = np.zeros(4, "float32"), 1.0

    def call(self, inputs):
        return (inputs - self.mean) * self.gain


fitted = Center()
fitted.mean = x.mean(axis=0)  # blame: array
save(around(fitted), "array")

annealed, configured = Center(), Center()
configured.gain = 2.0
save(around(configured), "configured")
model = around(annealed)
annealed.gain *= 0.5
save(model, "annealed")


def reader(words):
    return keras.Sequential([keras.Input((1,), dtype="string"), words, layers.Embedding(8, 2)])


def adapted():
    words = layers.TextVectorization(output_sequence_length=2)  # blame: adapted
    words.adapt(["red green", "green blue blue blue"])
    return reader(words)


save(adapted(), "adapted")
save(adapted(), "adapted-again")
adapted().load_weights("adapted-again.weights.h5")
listed = layers.StringLookup()
listed.set_vocabulary(["red", "green"])
save(reader(listed), "listed")
scale = layers.Normalization()
scale.adapt(x)
save(around(scale), "normalized")


class Stack(keras.Model):
    def __init__(self, widths):
        widths = [2 * width for width in widths]
        super().__init__()
        self.blocks = [layers.Dense(width) for width in widths]  # blame: stack

    def call(self, inputs):
        for block in self.blocks:
            inputs = block(inputs)
        return inputs


stack = Stack([2, 1])
stack.compile("adam", "mse")
stack.fit(x, x[:, :2], verbose=0)
tf.train.Checkpoint(model=stack, optimizer=stack.optimizer, data=iter(tf.data.Dataset.range(2))).write("stack")
tf.train.Checkpoint(step=tf.Variable(3), rates=[tf.Variable(0.5)]).write("plain")


class Sketch(tf.Module):
    """It has no forward pass that the checks could find."""

    def __init__(self):
        super().__init__()
        self.gain, self.basis = tf.Variable(1.0), tf.random.normal((4, 2))

    def project(self, inputs):
        return self.gain * inputs @ self.basis


tf.train.Checkpoint(Sketch()).write("sketch")

inputs = keras.Input((4,))
shared, hidden = layers.Dense(4, "tanh"), inputs
for _ in range(120):
    hidden = layers.Add()([hidden, layers.Rescaling(0.01)(hidden) * 0.5])
frozen = around(layers.BatchNormalization())
frozen.layers[0].trainable = False
save(keras.Model(inputs, {"a": shared(hidden), "b": frozen(shared(inputs))}), "graph")


class Locked(keras.Model):
    """No new process can be given its argument."""

    def __init__(self, lock, offset):
        super().__init__()
        with lock:
            self.dense, self.offset = layers.Dense(2), offset

    def call(self, inputs):
        return self.dense(inputs) + self.offset


for name, offset in ("locked", 1.0), ("locked-array", np.ones(2, "float32")):
    locked = Locked(threading.Lock(), offset)
    locked(x)
    save(locked, name)


class Noisy(layers.Layer):  # blame: noisy-whole
    def __init__(self, drawn=False, **kwargs):
        super().__init__(**kwargs)
        self.drop = layers.Dropout(0.3)
        self.shift = np.random.rand(4).astype("float32") if drawn else 0.0  # blame: noisy-drawn

    def call(self, inputs):
        return self.drop(inputs, training=True) + tf.random.normal(tf.shape(inputs)) + self.shift


save(around(Noisy()), "noisy")
save(around(Noisy(drawn=True)), "noisy-drawn")
around(Noisy()).save("noisy.keras")
around(Noisy(drawn=True)).save("noisy-whole.keras")
around(Noisy()).export("noisy-export")


class Jitter(layers.Layer):
    """With `fresh`, no seed can reach its generator."""

    def __init__(self, fresh=False):
        super().__init__()
        self.generators = None if fresh else (np.random.default_rng(), np.random.RandomState())

    def call(self, inputs):
        return inputs + sum(each.normal() for each in self.generators or [np.random.default_rng()])


def two_heads(*second):
    inputs = keras.Input((4,))
    return keras.Model(inputs, [around()(inputs), around(*second)(inputs)])


save(around(Jitter()), "jitter")
save(two_heads(Jitter(fresh=True)), "noisy-head")
save(two_heads(Fourier(), Jitter(fresh=True)), "noisy-head-drawn")

with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
    mirrored = around(layers.BatchNormalization())
    mirrored.compile("adam", "mse")
mirrored.fit(x, x[:, :2], verbose=0)
save(mirrored, "mirrored")
tf.train.Checkpoint(model=mirrored, optimizer=mirrored.optimizer).write("mirrored-checkpoint")
mirrored.save("mirrored-whole.keras")


class Placed(layers.Layer):
    """Its result tells where it ran."""

    def call(self, inputs):
        if tf.executing_eagerly():
            assert (inputs * 2).backing_device.endswith("CPU:1")
            assert IS_PROGRAM[0] or not tf.config.experimental.tensor_float_32_execution_enabled()
        return inputs


IS_PROGRAM = [True]
with tf.device("CPU:1"):
    placed = around(Placed())
    placed(x)
IS_PROGRAM[0] = False
save(placed, "placed")
placed.save("placed-whole.keras")
assert tf.config.experimental.tensor_float_32_execution_enabled()
