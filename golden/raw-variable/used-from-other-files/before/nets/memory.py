import tensorflow.compat.v2 as tf


class Memory(tf.keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.slots = tf.Variable(tf.eye(4))
