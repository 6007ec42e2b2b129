def test_a_use_that_opts_out_is_not_rewritten(rule):
    rule.refuses(
        "line-opts-out",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain.read_value()  # savemend: ignore
        """,
    )
