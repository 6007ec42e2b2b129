MODEL = """
class Net(keras.Model):
    def build(self, input_shape):
        {first}
        self.head = keras.layers.Dense(1)

    def call(self, x):
        return self.head({given})

net = Net()
net.save("model.keras")
"""
LAYER = """
class Block(keras.layers.Layer):
    def build(self, input_shape):
        self.parts: list = [[keras.layers.Dense(4)] for _ in range(2)]

    def call(self, x):
        for [dense] in self.parts:
            x = dense({given})
        return x

    def compute_output_shape(self, input_shape):
        return input_shape

inputs = keras.Input({shape})
keras.Model(inputs, Block()(inputs)).save("model.keras")
"""


def test_several_inputs_cannot_be_made_up(rule):
    rule.refuses("input-is-not-one-float-tensor", MODEL.format(first="pass", given="x[0] + x[1]"))


def test_a_build_that_changes_its_shape_is_left(rule):
    rule.refuses("build-drops-input-shape", MODEL.format(first="input_shape = input_shape[1:]", given="x"))


def test_a_shape_with_an_open_size_cannot_be_filled_with_zeros(rule):
    rule.refuses(
        "shape-not-spelled-out",
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.head = keras.layers.Dense(1)

            def call(self, x):
                return self.head(x)

        net = Net()
        net.build((None, None, 4))
        net.load_weights("net.weights.h5")
        """,
    )


def test_indices_among_several_inputs_are_left(rule):
    rule.refuses(
        "integers-among-several-inputs",
        """
        class Net(keras.Model):
            def __init__(self, **kwargs):
                super().__init__(**kwargs)
                self.head = keras.layers.Dense(1)

            def call(self, inputs):
                ids, weights = inputs
                return self.head(tf.one_hot(ids, 5) * weights)

        Net().save("model.keras")
        """,
    )


def test_a_layer_whose_call_keras_3_skips_is_found_with_no_known_target(rule):
    assert rule.safety(LAYER.format(given="x", shape="(4,)"), asked=False) == "safe"
    assert rule.findings(LAYER.format(given="x", shape="(4,)"), keras=2) == []


def test_a_sublayer_that_is_built_by_hand_may_leave_its_own_unbuilt(rule):
    code = """
        class Inner(keras.layers.Layer):
            def build(self, shape):
                self.dense = keras.layers.Dense(4)
                {}

            def call(self, x):
                return self.dense(x)

        class Outer(keras.layers.Layer):
            def build(self, shape):
                self.inner = Inner()
                self.inner.build(shape)

            def call(self, x):
                return self.inner(x)

            def compute_output_shape(self, shape):
                return shape

        keras.Sequential([Outer()]).save("model.keras")
        """
    assert len(rule.findings(code.format("pass"))) == 1
    assert rule.findings(code.format("self.dense.build(shape)")) == []


def test_weights_keep_their_names_on_keras_2(rule):
    code = MODEL.format(first="pass", given="x")
    assert "with tf.name_scope(self.head.name):" in rule.fixed(code)["main.py"]
    assert "name_scope" not in rule.fixed(code, keras=3)["main.py"]


def test_a_call_that_runs_numpy_cannot_be_traced(rule):
    rule.refuses("call-runs-python-on-values", LAYER.format(given="x.numpy()", shape="(4,)"))


def test_nor_can_a_loop_over_an_open_axis(rule):
    rule.refuses("call-loops-over-open-axis", LAYER.format(given="sum(tf.unstack(x, axis=1))", shape="(None, 4)"))
