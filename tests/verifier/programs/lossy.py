"""Saves that lose something, in a script that exits 0. A `blame` comment marks the line at fault for a target."""

import contextlib

import numpy as np
import tensorflow as tf
from tensorflow import keras

layers = keras.layers
KERAS_3 = hasattr(keras, "ops")
WHOLE = ".keras" if tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 13) else ".h5"
x = np.ones((2, 4), "float32")
offset = tf.Variable(0.0)  # blame: global


def around(layer):
    return keras.Sequential([keras.Input((4,)), layers.Dense(4), layer])


class Gated(layers.Layer):
    def build(self, input_shape):
        gate = layers.Dense(4, kernel_initializer="zeros")  # blame: closure
        self.apply_gate = lambda h: h * gate(h)

    def call(self, inputs):
        return self.apply_gate(inputs)


around(Gated()).save_weights("closure.weights.h5")


class Shared(keras.Model):
    hidden = layers.Dense(4)  # blame: class-body

    def call(self, inputs):
        return self.hidden(inputs)


shared = Shared()
shared(x)
with contextlib.suppress(Exception):
    tf.saved_model.save(shared, "class-body")


class Shifted(tf.Module):
    def __call__(self, inputs):
        return inputs + offset


shifted = Shifted()
shifted(x)
tf.train.Checkpoint(model=shifted).save("global")


class Logging(tf.Module):
    def __init__(self):
        super().__init__()
        self.writer = tf.summary.create_file_writer("logs")  # blame: writer

    @tf.function(input_signature=[tf.TensorSpec(())])
    def log(self, value):
        with self.writer.as_default():
            tf.summary.write("value", value, step=0)
        return value


with contextlib.suppress(Exception):
    tf.saved_model.save(Logging(), "writer")


class Soften(layers.Layer):
    def __init__(self, temperature=1.0, **kwargs):
        super().__init__(**kwargs)
        self.temperature = temperature

    def call(self, inputs):
        return inputs / self.temperature

    def get_config(self):  # blame: config
        return {"name": self.name}


around(Soften(4.0)).save("config" + WHOLE)


class Needy(layers.Layer):
    def __init__(self, factor, **kwargs):
        super().__init__(**kwargs)
        self.factor = factor

    def call(self, inputs):
        return inputs * self.factor

    def get_config(self):  # blame: argument
        return {"name": self.name}


around(Needy(2.0)).save("argument" + WHOLE)


class Rigid(tf.Module):
    @tf.function(input_signature=[tf.TensorSpec((None, 4))])
    def __call__(self, inputs):
        return tf.reshape(inputs, (2, 2, 2))


rigid = Rigid()
rigid(x)
tf.saved_model.save(rigid, "batch")  # blame: batch


class Once(layers.Layer):
    """Like a layer that depends on Keras's counter of names: only the first one in a process works."""

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        Once.count = getattr(Once, "count", 0) + 1
        self._sign = 1.0 if Once.count % 3 else -1.0

    def call(self, inputs):
        return inputs * self._sign


around(Once()).save("second" + WHOLE)  # blame: second


class Routed(keras.Model):
    """The latest call reads neither hidden layer."""

    def __init__(self):
        super().__init__()
        large = layers.Dense(4)  # blame: branch
        export = layers.Dense(4)  # blame: mode
        large(x), export(x)
        self.for_large = lambda h: large(h)
        self.for_export = lambda h: export(h)
        self.dense = layers.Dense(4)

    def call(self, inputs, head="plain"):
        hidden = self.dense(inputs)
        if head == "export":
            return self.for_export(hidden)
        return tf.cond(tf.reduce_max(inputs) > 100, lambda: self.for_large(hidden), lambda: hidden)


routed = Routed()
routed(x, head="export"), routed(x)
routed.save_weights("routed.weights.h5")


class Clip(layers.Layer):
    def __init__(self, limit=1000.0, **kwargs):
        super().__init__(**kwargs)
        self.limit = limit

    def call(self, inputs):
        return tf.clip_by_value(inputs, -self.limit, self.limit)

    def get_config(self):  # blame: limit
        return {"name": self.name}


around(Clip(50.0)).save("limit" + WHOLE)


class Center(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.mean = np.zeros(4, "float32")

    def call(self, inputs):
        return inputs - self.mean

    def get_config(self):  # blame: array
        return {"name": self.name}


center = Center()
center.mean = x.mean(axis=0)
around(center).save("array" + WHOLE)


class Late(keras.Model):
    """Its optimizer is a shorter way to the kernel than its own attributes are."""

    def build(self, input_shape):
        self.blocks = [[layers.Dense(1, kernel_initializer="zeros")]]  # blame: late

    def call(self, inputs):
        return self.blocks[0][0](inputs)


class Gain(layers.Layer):
    def build(self, input_shape):
        self.order = tf.Variable([3, 2, 1, 0], trainable=False)  # blame: raw

    def call(self, inputs):
        return tf.gather(inputs, self.order, axis=1)


class Hidden(keras.Model):
    dense = None

    def __init__(self):
        super().__init__()
        self.dense = layers.Dense(2)  # blame: default

    def call(self, inputs):
        return self.dense(inputs)


class Terms(layers.Layer):
    def build(self, input_shape):
        self.terms = []
        self.terms.append(tf.Variable(1.0))
        super().build(input_shape)

    def call(self, inputs):
        return inputs * self.terms[0]


class Fresh(layers.Layer):
    def call(self, inputs):
        return layers.Dense(2)(inputs)  # blame: fresh


if KERAS_3:
    around(Gain()).save("raw.keras")
    late = Late()
    late(x)
    late.compile(keras.optimizers.SGD(0.0), "mse")
    late.optimizer.build(late.trainable_weights)
    late.save("late.keras")
else:
    hidden = Hidden()
    hidden(x)
    hidden.save_weights("default")
    if WHOLE == ".keras":
        around(Terms()).save("first.keras")  # blame: first
around(Fresh()).save_weights("fresh.weights.h5")
