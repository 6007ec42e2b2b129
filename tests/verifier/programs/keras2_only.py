"""Keras 2's SavedModel and checkpoint formats, and TensorFlow Recommenders."""

import contextlib

import numpy as np
import tensorflow as tf
import tensorflow_recommenders as tfrs

layers = tf.keras.layers
TITLES = [f"book {number}" for number in range(20)]


class Ranker(tf.keras.Model):
    """It has no config, and needs none for a SavedModel."""

    def __init__(self, width):
        super().__init__()
        self.dense = layers.Dense(width)
        self.drop = layers.Dropout(0.5)

    def call(self, inputs, training=False):
        self.add_metric(tf.reduce_mean(inputs), name="level")
        return self.drop(self.dense(inputs), training=training)


def halved_error(y_true, y_pred):
    return tf.abs(y_true - y_pred) / 2


def batches():
    while True:
        yield np.random.rand(3, 4), np.random.rand(3, 2)


ranker = Ranker(2)
ranker.compile("adam", halved_error)
ranker.fit(batches(), steps_per_epoch=10**6, verbose=0)
ranker.save("ranker")
ranker.save_weights("weights/ranker")


def tower():
    return tf.keras.Sequential([layers.StringLookup(vocabulary=TITLES), layers.Embedding(len(TITLES) + 1, 4)])


class Towers(tfrs.Model):
    def __init__(self, books):
        super().__init__()
        self.query, self.candidate = tower(), tower()
        self.task = tfrs.tasks.Retrieval(metrics=tfrs.metrics.FactorizedTopK(books.map(self.candidate), ks=[1]))

    def call(self, features):
        return self.query(features["read"]), self.candidate(features["next"])

    def compute_loss(self, features, training=False):
        return self.task(*self(features))


books = tf.data.Dataset.from_tensor_slices(TITLES).batch(20)
towers = Towers(books)
towers.compile(optimizer=tf.keras.optimizers.Adagrad(0.1))
towers.fit(tf.data.Dataset.from_tensor_slices({"read": TITLES, "next": TITLES[::-1]}).batch(4), verbose=0)
towers.save_weights("weights/towers")

index = tfrs.layers.factorized_top_k.BruteForce(towers.query, k=3)
index.index_from_dataset(books.map(lambda titles: (titles, towers.candidate(titles))))
index(tf.constant(TITLES[:1]))
tf.saved_model.save(index, "index")

with contextlib.suppress(Exception):
    towers.save("with-metrics")  # blame
towers.task = tfrs.tasks.Retrieval()
towers.save("without-metrics")
