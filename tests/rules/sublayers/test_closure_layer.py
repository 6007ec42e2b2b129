def test_a_factory_function_has_no_self(rule):
    rule.refuses(
        "closure-from-factory",
        """
        def make_gate():
            dense = keras.layers.Dense(2)
            return lambda x: dense(x)

        class Gated(keras.layers.Layer):
            def build(self, shape):
                self.gate = make_gate()

            def call(self, x):
                return self.gate(x)
        """,
    )


def test_a_static_method_has_no_self(rule):
    rule.refuses(
        "closure-in-static-method",
        """
        class Gated(keras.layers.Layer):
            def build(self, shape):
                self.gate = self.make_gate()

            def call(self, x):
                return self.gate(x)

            @staticmethod
            def make_gate():
                dense = keras.layers.Dense(2)
                return lambda x: dense(x)
        """,
    )


def test_a_parameter_that_is_replaced_is_not_stored(rule):
    rule.refuses(
        "closure-parameter-reassigned",
        """
        class Gated(keras.layers.Layer):
            def __init__(self, inner=None):
                super().__init__()
                if inner is None:
                    inner = tf.identity
                self.gate = lambda x: inner(x)

            def call(self, x):
                return self.gate(x)

        Gated(keras.layers.Dense(2))
        """,
    )


def test_a_layer_made_early_on_a_condition_cannot_be_stored(rule):
    rule.refuses(
        "closure-layer-before-super-init",
        """
        class Gated(keras.layers.Layer):
            def __init__(self, gated):
                if gated:
                    dense = keras.layers.Dense(2)
                    gate = lambda x: dense(x)
                else:
                    gate = tf.identity
                super().__init__()
                self.gate = gate

            def call(self, x):
                return self.gate(x)
        """,
    )


def test_a_layer_in_a_comprehension_has_no_name(rule):
    rule.refuses(
        "closure-layer-has-no-name",
        """
        class Gated(keras.layers.Layer):
            def build(self, shape):
                self.gates = [lambda x, dense=keras.layers.Dense(2): dense(x) for _ in range(2)]

            def call(self, x):
                return self.gates[0](x)
        """,
    )


def test_a_layer_in_the_head_of_a_loop_has_no_name(rule):
    rule.refuses(
        "closure-layer-in-block-head",
        """
        class Gated(keras.layers.Layer):
            def build(self, shape):
                self.gates = []
                for dense in (keras.layers.Dense(2), keras.layers.Dense(2)):
                    self.gates.append(lambda x, dense=dense: dense(x))

            def call(self, x):
                return self.gates[0](x)
        """,
    )


def test_a_list_begun_in_a_branch_is_never_known_complete(rule):
    rule.refuses(
        "closure-list-filled-elsewhere",
        """
        class Gated(keras.layers.Layer):
            def build(self, shape):
                if shape[-1] > 8:
                    steps = [keras.layers.Dense(2)]
                else:
                    steps = []
                steps.append(keras.layers.Dense(2))
                self.gate = lambda x: steps[0](x)

            def call(self, x):
                return self.gate(x)
        """,
    )


def test_a_list_filled_in_the_other_branch_is_never_known_complete(rule):
    rule.refuses(
        "closure-list-filled-in-other-branch",
        """
        class Gated(keras.layers.Layer):
            def build(self, shape):
                if shape[-1] > 8:
                    steps = [keras.layers.Dense(2)]
                else:
                    steps = [keras.layers.Dense(4)]
                self.gate = lambda x: steps[0](x)

            def call(self, x):
                return self.gate(x)
        """,
    )
