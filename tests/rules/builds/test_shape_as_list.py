def test_a_shape_that_must_stay_a_tensor_shape_is_left(rule):
    rule.refuses(
        "needs-real-tensor-shape",
        """
        class Block(keras.layers.Layer):
            def build(self, input_shape):
                wide = input_shape[:-1] + (8,)
                self.size = wide[1:].num_elements()

        keras.Sequential([Block()]).save("model.keras")
        """,
    )
