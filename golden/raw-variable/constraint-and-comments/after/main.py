import numpy as np
import tensorflow as tf


class FunctionConstraint(tf.keras.constraints.Constraint):
    def __init__(self, function):
        self.function = function

    def __call__(self, w):
        return self.function(tf.convert_to_tensor(w))


class Gate(tf.keras.Model):
    def __init__(self):
        super().__init__()
        # Start half open.
        # one per feature
        # learned
        # keep it a fraction
        self.alpha: tf.Variable = self.add_weight(
            name="alpha",
            shape=(3,),
            dtype="float32",
            initializer=tf.keras.initializers.Constant(0.5),
            trainable=True,
            constraint=FunctionConstraint(lambda t: tf.clip_by_value(t, 0.0, 1.0)),
        )

    def call(self, x):
        return x * self.alpha


gate = Gate()
gate.compile(tf.keras.optimizers.SGD(5.0), "mse")
gate.train_on_batch(np.ones((2, 3), "float32"), np.full((2, 3), 9.0))
np.testing.assert_allclose(gate.alpha.numpy(), 1.0)
