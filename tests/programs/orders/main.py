"""Layers whose weights all have one shape, so that a fix which moves any of them goes unnoticed at load."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

SHAPE = (3, 3)


def chain(x, matrices):
    for matrix in matrices:
        x = tf.sin(3 * x @ matrix)
    return x


def stack(x, steps):
    for step in steps:
        x = tf.sin(3 * step(x))
    return x


class UnsortedDict(layers.Layer):
    def build(self, shape):
        self.w = {"query": tf.Variable(tf.random.normal(SHAPE)), "key": tf.Variable(tf.eye(3) * 2)}

    def call(self, x):
        return chain(x, [self.w["query"], self.w["key"]])


class WalkedDict(layers.Layer):
    def build(self, shape):
        self.w = {"b": tf.Variable(tf.ones(SHAPE)), "a": tf.Variable(tf.ones(SHAPE))}

    def call(self, x):
        return chain(x, [*self.w.values()])


class DictFilledByKey(layers.Layer):
    def build(self, shape):
        self.w = {}
        self.w["b"] = tf.Variable(tf.ones(SHAPE))
        self.w["a"] = tf.Variable(tf.ones(SHAPE))

    def call(self, x):
        return chain(x, [self.w["b"], self.w["a"]])


class DictComprehension(layers.Layer):
    def build(self, shape):
        self.w = {key: tf.Variable(tf.ones(SHAPE)) for key in "ba"}

    def call(self, x):
        return chain(x, [self.w["b"], self.w["a"]])


class ReorderedLocals(layers.Layer):
    def build(self, shape):
        first = tf.Variable(tf.ones(SHAPE))
        second = tf.Variable(tf.ones(SHAPE))
        self.second = second
        self.first = first

    def call(self, x):
        return chain(x, [self.first, self.second])


class LocalsInOrder(layers.Layer):
    def build(self, shape):
        first = tf.Variable(tf.ones(SHAPE))
        second = tf.Variable(tf.ones(SHAPE))
        self.z, self.a = first, second

    def call(self, x):
        return chain(x, [self.z, self.a])


class ListsInTurn(layers.Layer):
    def build(self, shape):
        self.ups, self.downs = [], []
        for _ in range(2):
            self.ups.append(tf.Variable(tf.ones(SHAPE)))
            self.downs.append(tf.Variable(tf.ones(SHAPE)))

    def call(self, x):
        return chain(x, [*self.ups, *self.downs])


class PairsInOneList(layers.Layer):
    def build(self, shape):
        pairs = []
        for _ in range(2):
            up = tf.Variable(tf.ones(SHAPE))
            down = tf.Variable(tf.ones(SHAPE))
            pairs.append((up, down))
        self.pairs = pairs

    def call(self, x):
        for up, down in self.pairs:
            x = chain(x, [up, down])
        return x


class ListThenAttribute(layers.Layer):
    def build(self, shape):
        self.steps = []
        self.steps.append(tf.Variable(tf.ones(SHAPE)))
        self.last = tf.Variable(tf.ones(SHAPE))

    def call(self, x):
        return chain(x, [self.steps[0], self.last])


class AttributeThenList(layers.Layer):
    def build(self, shape):
        self.first = self.add_weight(name="first", shape=SHAPE)
        self.dense = layers.Dense(3)
        self.steps = []
        for _ in range(2):
            self.steps.append(tf.Variable(tf.ones(SHAPE)))

    def call(self, x):
        return chain(self.dense(x), [self.first, self.steps[0], self.steps[1]])


class ListInInitBesideBuild(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.steps = []
        self.steps.append(tf.Variable(tf.ones(SHAPE)))

    def build(self, shape):
        self.last = self.add_weight(name="last", shape=SHAPE)

    def call(self, x):
        return chain(x, [self.steps[0], self.last])


class ListInStockLayer(layers.Dense):
    def __init__(self, units=3, **kwargs):
        super().__init__(units, **kwargs)
        self.steps = []
        self.steps.append(tf.Variable(tf.ones(SHAPE)))

    def call(self, x):
        return chain(super().call(x), [self.steps[0]])


class ListInBase(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.steps = []
        self.steps.append(tf.Variable(tf.ones(SHAPE)))

    def call(self, x):
        return chain(x, [self.steps[0]])


class WeightInHeir(ListInBase):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.last = tf.Variable(tf.ones(SHAPE))

    def call(self, x):
        return chain(super().call(x), [self.last])


class Prepended(layers.Layer):
    def build(self, shape):
        steps = []
        for _ in range(2):
            steps.insert(0, tf.Variable(tf.ones(SHAPE)))
        self.steps = steps

    def call(self, x):
        return chain(x, [self.steps[0], self.steps[1]])


class FirstOfListHasNoFix(layers.Layer):
    def build(self, shape):
        self.steps = [tf.Variable(tf.ones(SHAPE), caching_device=""), tf.Variable(tf.ones(SHAPE))]

    def call(self, x):
        return chain(x, [self.steps[0], self.steps[1]])


class FromHelper(layers.Layer):
    def matrix(self):
        return tf.Variable(tf.ones(SHAPE))

    def build(self, shape):
        self.w = {"b": self.matrix(), "a": self.matrix()}

    def call(self, x):
        return chain(x, [self.w["b"], self.w["a"]])


class HelperInOrder(layers.Layer):
    def matrix(self):
        return tf.Variable(tf.ones(SHAPE))

    def build(self, shape):
        self.b = self.matrix()
        self.a = self.matrix()

    def call(self, x):
        return chain(x, [self.b, self.a])


class FrozenBesideTrained(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.fixed = tf.Variable(tf.eye(3), trainable=False)
        self.drawn = tf.Variable(tf.random.normal(SHAPE), trainable=False)
        self.learnt = tf.Variable(tf.ones(SHAPE))

    def call(self, x):
        return chain(x, [self.fixed, self.drawn, self.learnt])


class Constant(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.dense = layers.Dense(3)
        self.fixed = tf.Variable(np.eye(3, dtype="float32"), trainable=False)

    def call(self, x):
        return chain(self.dense(x), [self.fixed])


class NamedLikeOthers(layers.Layer):
    def build(self, shape):
        self.first = self.add_weight(name="w", shape=SHAPE)
        self.second = tf.Variable(tf.ones(SHAPE), name="w")
        self.third = tf.Variable(tf.ones(SHAPE), name="first")
        self.steps = []
        self.steps.append(tf.Variable(tf.ones(SHAPE), name="steps"))

    def call(self, x):
        return chain(x, [self.first, self.second, self.third, self.steps[0]])


class TwinNames(layers.Layer):
    def build(self, shape):
        self.first = self.add_weight(name="w", shape=SHAPE)
        self.second = self.add_weight(name="w", shape=SHAPE)
        self.third = self.add_weight(name="w", shape=SHAPE)

    def call(self, x):
        return chain(x, [self.first, self.second, self.third])


class TwinsInInitAndBuild(layers.Layer):
    def build(self, shape):
        self.second = self.add_weight(name="w", shape=SHAPE)

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.first = self.add_weight(name="w", shape=SHAPE)

    def call(self, x):
        return chain(x, [self.first, self.second])


class TwinsInLoop(layers.Layer):
    def build(self, shape):
        self.first = self.add_weight(name="w", shape=SHAPE)
        self.steps = [self.add_weight(name="w", shape=SHAPE) for _ in range(2)]

    def call(self, x):
        return chain(x, [self.first, *self.steps])


class ChangedListFirst(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.ups = []
        self.downs = []
        for _ in range(2):
            self.downs.append(layers.Dense(3))
            self.ups.insert(0, layers.Dense(3))
        self.head = layers.Dense(3)

    def call(self, x):
        return stack(x, [*self.downs, *self.ups, self.head])


class TwoChangedLists(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.ups = []
        self.downs = []
        for _ in range(2):
            self.downs.insert(0, layers.Dense(3))
            self.ups.insert(0, layers.Dense(3))

    def call(self, x):
        return stack(x, [*self.downs, *self.ups])


class ChangedListAroundLayer(layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.steps = [layers.Dense(3), layers.Dense(3)]
        self.head = layers.Dense(3)
        self.steps.reverse()

    def call(self, x):
        return stack(x, [*self.steps, self.head])


class DefaultHidesLayer(layers.Layer):
    encoder = None

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.encoder = layers.Dense(3)
        self.head = layers.Dense(3)

    def call(self, x):
        return stack(x, [self.encoder, self.head])


for cls in [each for each in list(globals().values()) if isinstance(each, type)]:
    inputs = keras.Input((3,))
    model = keras.Model(inputs, cls()(inputs), name=cls.__name__)
    model(np.ones((2, 3), "float32"))
