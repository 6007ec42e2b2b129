import tensorflow as tf
import tensorflow_recommenders as tfrs

ITEMS = tf.data.Dataset.range(8).batch(4)
PAIRS = ITEMS.map(lambda ids: {"user": ids, "item": ids})


class TwoTower(tfrs.Model):
    def __init__(self):
        super().__init__()
        self.users = tf.keras.Sequential([tf.keras.layers.Embedding(8, 2)])
        self.items = tf.keras.Sequential([tf.keras.layers.Embedding(8, 2)])
        self.task = tfrs.tasks.Retrieval(
            metrics=tfrs.metrics.FactorizedTopK(ITEMS.map(self.items), ks=(1,)), temperature=0.5
        )

    def call(self, batch):
        return self.users(batch["user"]), self.items(batch["item"])

    def compute_loss(self, batch, training=False):
        return self.task(*self(batch))


def trained():
    model = TwoTower()
    model.compile(optimizer=tf.keras.optimizers.Adagrad(0.1))
    model.fit(PAIRS, verbose=0)
    model(next(iter(PAIRS)))
    return model
