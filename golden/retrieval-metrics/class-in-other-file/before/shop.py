import tensorflow as tf
from tensorflow_recommenders import Model, metrics, tasks


class Shop(Model):
    def __init__(self, items):
        super().__init__()
        self.users = tf.keras.layers.Embedding(8, 4)
        self.items = tf.keras.layers.Embedding(120, 4)
        candidates = items.batch(120).map(lambda ids: self.items(ids))
        self.retrieval = tasks.Retrieval(metrics=metrics.FactorizedTopK(candidates=candidates))

    def call(self, features):
        return self.users(features["user"]), self.items(features["item"])

    def compute_loss(self, features, training=False):
        return self.retrieval(*self(features))


def visits():
    return tf.data.Dataset.from_tensor_slices({"user": range(8), "item": range(8)}).batch(8)


def make_model():
    model = Shop(tf.data.Dataset.range(120))
    model.compile("adagrad")
    return model
