import tensorflow as tf


class Positions(tf.keras.layers.Layer):
    def build(self, input_shape):
        with tf.init_scope():
            steps = tf.range(input_shape[-1], dtype=tf.float32)
            self.table = tf.Variable(tf.sin(steps), trainable=False)

    def call(self, x):
        return x + self.table


class Block(tf.keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.positions = Positions()
        self.dense = tf.keras.layers.Dense(2)

    def call(self, x):
        return self.dense(self.positions(x))


inputs = tf.keras.Input((4,))
tf.keras.Model(inputs, Block()(inputs))(tf.ones((2, 4)))
