def test_a_call_that_builds_graphs_may_want_new_layers(rule):
    rule.refuses(
        "call-is-run-directly",
        """
        class Net(keras.Model):
            def call(self, x):
                return keras.layers.Dense(2)(x)

            def graph(self, inputs):
                return keras.Model(inputs, self.call(inputs))
        """,
    )


def test_an_attribute_with_another_value_is_not_taken_over(rule):
    rule.refuses(
        "layer-attribute-also-assigned",
        """
        class Net(keras.Model):
            def __init__(self, units=2):
                super().__init__()
                self.head = keras.layers.Dense(8)

            def call(self, x):
                self.head = keras.layers.Dense(2)
                return self.head(x)
        """,
    )


def test_an_instance_by_another_name_is_left(rule):
    rule.refuses(
        "instance-is-not-self",
        """
        class Net(keras.Model):
            def call(this, x):
                return keras.layers.Dense(2)(x)
        """,
    )


def test_a_loop_makes_several_layers(rule):
    rule.refuses(
        "layer-made-in-loop",
        """
        class Net(keras.Model):
            def call(self, x):
                for _ in range(2):
                    x = keras.layers.Dense(2)(x)
                return x
        """,
    )


def test_a_helper_called_twice_makes_two_layers(rule):
    rule.refuses(
        "layer-helper-is-shared",
        """
        class Net(keras.Model):
            def call(self, x):
                return self.step(self.step(x))

            def step(self, x):
                return keras.layers.Dense(2)(x)
        """,
    )


def test_an_argument_of_call_is_not_known_before(rule):
    rule.refuses(
        "layer-needs-call-time-value",
        """
        class Net(keras.Model):
            def call(self, x, units):
                return keras.layers.Dense(units)(x)
        """,
    )


def test_a_setting_that_a_method_changes_is_not_fixed(rule):
    rule.refuses(
        "layer-arguments-change",
        """
        class Net(keras.Model):
            def __init__(self, units=2):
                super().__init__()
                self.units = units

            def call(self, x):
                return keras.layers.Dense(self.units)(x)

            def grow(self):
                self.units = 8
        """,
    )


def test_a_setting_that_outside_code_changes_is_not_fixed(rule):
    rule.refuses(
        "layer-arguments-changed-outside",
        """
        class Net(keras.Model):
            def __init__(self, units=2):
                super().__init__()
                self.units = units

            def call(self, x):
                return keras.layers.Dense(self.units)(x)

        net = Net()
        net.units = 8
        """,
    )


def test_an_optional_layer_may_have_no_arguments(rule):
    rule.refuses(
        "layer-made-on-condition",
        """
        class Net(keras.Model):
            def __init__(self, units=2):
                super().__init__()
                self.units = units or None

            def call(self, x):
                if self.units:
                    return keras.layers.Dense(self.units)(x)
                return x
        """,
    )


def test_a_hook_in_a_subclass_has_no_call_to_put_build_before(rule):
    rule.refuses(
        "build-needs-own-call",
        """
        class Base(keras.Model):
            def build(self, shape):
                self.units = shape[-1]

            def call(self, x):
                return self.step(x)

        class Net(Base):
            def step(self, x):
                return keras.layers.Dense(self.units)(x)
        """,
    )


def test_a_setting_from_a_subclass_comes_too_late(rule):
    rule.refuses(
        "layer-argument-set-by-subclass",
        """
        class Net(keras.Model):
            def call(self, x):
                return keras.layers.Dense(self.units)(x)

        class Wide(Net):
            def __init__(self):
                super().__init__()
                self.units = 8
        """,
    )


def test_a_wrapper_has_only_the_weights_of_its_cell(rule):
    code = """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.cell = keras.layers.GRUCell(2)

            def call(self, x):
                return keras.layers.RNN({})(x)
        """
    assert rule.findings(code.format("self.cell")) == []
    assert len(rule.findings(code.format("keras.layers.GRUCell(2)"))) == 1
