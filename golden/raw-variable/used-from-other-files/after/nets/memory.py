import tensorflow.compat.v2 as tf


class Memory(tf.keras.layers.Layer):
    def __init__(self):
        super().__init__()
        with tf.init_scope():
            initial_slots = tf.eye(4)
        self.slots = self.add_weight(
            name="slots",
            shape=initial_slots.shape,
            dtype=initial_slots.dtype.name,
            initializer=tf.keras.initializers.Constant(initial_slots),
        )
