STACK = """
class Stack(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.ups = [keras.layers.Dense(2)]
        self.other = {other}
        self.ups.insert(0, keras.layers.Dense(2))

tf.saved_model.save(Stack(), "served")
"""


def test_the_lists_after_a_copied_one_are_copied_too(rule):
    fixed = rule.fixed(STACK.format(other="[keras.layers.Dense(2)]"))["main.py"]

    assert fixed.index("self.ups = list(self.ups)") < fixed.index("self.other = list(self.other)")


def test_a_copy_that_falls_behind_a_layer_is_unsafe(rule):
    assert rule.safety(STACK.format(other="keras.layers.Dense(2)")) == "unsafe"
    assert rule.safety(STACK.format(other="2")) == "safe"


def test_a_set_that_is_used_as_one_stays(rule):
    rule.refuses(
        "set-is-needed",
        """
        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                self.steps = {keras.layers.Dense(2)}

            def call(self, x):
                return x

            def drop(self, step):
                self.steps.discard(step)

        tf.saved_model.save(Stack(), "served")
        """,
    )


def test_keys_that_are_walked_over_stay(rule):
    rule.refuses(
        "keys-are-used-as-they-are",
        """
        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                self.heads = {7: keras.layers.Dense(2)}

            def call(self, x):
                return [head(x) * days for days, head in self.heads.items()]

        tf.saved_model.save(Stack(), "served")
        """,
    )


def test_a_quotient_finds_a_number_but_not_its_text(rule):
    rule.refuses(
        "key-is-a-quotient",
        """
        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                self.heads = {7: keras.layers.Dense(2)}

            def call(self, x):
                return self.heads[14 / 2](x)

        tf.saved_model.save(Stack(), "served")
        """,
    )


def test_a_list_that_grows_later_is_never_complete(rule):
    rule.refuses(
        "container-filled-in-several-places",
        """
        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                self.steps = [keras.layers.Dense(2)]
                self.steps.insert(0, keras.layers.Dense(2))

            def call(self, x):
                return x

            def grow(self):
                self.steps.append(keras.layers.Dense(2))

        tf.saved_model.save(Stack(), "served")
        """,
    )


def test_a_list_made_on_a_condition_may_not_exist(rule):
    rule.refuses(
        "container-made-on-condition",
        """
        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                if tf.executing_eagerly():
                    self.steps = [keras.layers.Dense(2)]
                    self.steps.insert(0, keras.layers.Dense(2))

            def call(self, x):
                return x

        tf.saved_model.save(Stack(), "served")
        """,
    )


def test_a_set_made_in_a_local_stays(rule):
    rule.refuses(
        "set-made-elsewhere",
        """
        class Stack(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                steps = {keras.layers.Dense(2)}
                self.steps = steps

            def call(self, x):
                return x

        tf.saved_model.save(Stack(), "served")
        """,
    )
