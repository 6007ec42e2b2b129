import pytest

LAYER = """
class Sketch(keras.layers.Layer):
    def build(self, shape):
        self.basis = {}

    def call(self, x):
        return tf.matmul(x, self.basis)
"""


@pytest.mark.parametrize(
    "value",
    [
        "np.random.default_rng().normal(size=(3, 3))",
        "tf.constant(np.random.rand(3, 3), tf.float32)",
        "keras.initializers.Orthogonal()((3, 3))",
        "tf.math.l2_normalize(tf.random.normal((3, 3))) / 2",
    ],
)
def test_each_way_to_draw(rule, value):
    assert rule.safety(LAYER.format(value)) == "unsafe"


@pytest.mark.parametrize(
    "value",
    [
        "np.random.RandomState(0).normal(size=(3, 3))",
        "tf.random.stateless_normal((3, 3), (1, 2))",
        "keras.initializers.Orthogonal(seed=1)((3, 3))",
        "keras.initializers.Orthogonal()",
        "tf.Variable(tf.random.normal((3, 3)))",
        "tf.zeros_like(tf.random.normal((3, 3)))",
    ],
)
def test_what_is_the_same_at_each_load_or_is_no_tensor(rule, value):
    assert rule.findings(LAYER.format(value)) == []


def test_an_array_of_unknown_dtype(rule):
    rule.refuses("array-has-unknown-dtype", LAYER.format("np.random.choice(shape, (3, 3))"))
