UNSORTED = """
class Affine(tf.Module):
    def __init__(self):
        super().__init__()
        self.w = tf.Variable(1.0)
        self.b = tf.Variable({bias})

class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.affine = Affine()

Net().save("net.keras")
"""


def test_variables_are_put_in_the_order_in_which_the_module_listed_them(rule):
    fixed = rule.fixed(UNSORTED.format(bias="0.0"), unsafe=True)["main.py"]

    assert fixed.index("self.b =") < fixed.index("self.w =")


def test_variables_that_cannot_be_sorted_are_said_to_move(rule):
    [finding] = rule.findings(UNSORTED.format(bias="-self.w"))

    assert "reorders the weights" in finding.help


def test_a_plain_object_is_not_made_a_layer(rule):
    rule.refuses(
        "holder-is-plain-object",
        """
        class Offset(object):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)

            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )


def test_a_module_with_a_subclass_stays(rule):
    rule.refuses(
        "module-has-relatives",
        """
        class Offset(tf.Module):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)

            def __call__(self, x):
                return x + self.delta

        class Other(Offset):
            pass

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )


def test_an_attribute_that_a_layer_has_too_would_clash(rule):
    rule.refuses(
        "module-uses-clashing-attribute",
        """
        class Offset(tf.Module):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)
                self.losses = []

            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )


def test_a_method_that_a_layer_has_too_would_clash(rule):
    rule.refuses(
        "module-defines-layer-member",
        """
        class Offset(tf.Module):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)

            def weights(self):
                return self.delta

            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )


def test_a_traced_signature_is_not_moved_to_call(rule):
    rule.refuses(
        "module-call-has-signature",
        """
        class Offset(tf.Module):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)

            @tf.function(input_signature=[tf.TensorSpec([None])])
            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )


def test_a_number_passed_by_position_would_be_refused(rule):
    rule.refuses(
        "module-given-number-by-position",
        """
        class Offset(tf.Module):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)

            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return x * self.offset(1.0)

        Net().save("net.keras")
        """,
    )


def test_a_base_called_by_name_would_be_the_wrong_one(rule):
    rule.refuses(
        "module-init-called-by-name",
        """
        class Offset(tf.Module):
            def __init__(self):
                tf.Module.__init__(self)
                self.delta = tf.Variable(0.0)

            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )


def test_a_variable_made_on_first_use_cannot_become_a_weight(rule):
    rule.refuses(
        "module-makes-variable-late",
        """
        class Offset(tf.Module):
            def __init__(self):
                super().__init__()
                self.delta = tf.Variable(0.0)

            def start(self):
                self.scale = tf.Variable(1.0)

            def __call__(self, x):
                return x + self.delta

        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.offset = Offset()

            def call(self, x):
                return self.offset(x)

        Net().save("net.keras")
        """,
    )
