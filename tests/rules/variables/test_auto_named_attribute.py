def test_a_layer_from_a_helper_function_cannot_be_named(rule):
    rule.refuses(
        "layer-cannot-be-named",
        """
        def make():
            return keras.layers.Dense(2)

        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                layer = make()
                setattr(self, layer.name, layer)
                self.key = layer.name

            def call(self, x):
                return getattr(self, self.key)(x)
        """,
    )
