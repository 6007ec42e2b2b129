import tensorflow as tf

from . import logs


class Doubler(tf.Module):
    @tf.function(input_signature=[tf.TensorSpec([])])
    def run(self, x):
        logs.record("x", x)
        return x * 2
