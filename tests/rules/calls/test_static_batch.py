import pytest

LAYER = """
class Noise(keras.layers.Layer):
    def call(self, x):
        return {}
"""


@pytest.mark.parametrize(
    "result",
    [
        "x + tf.fill([3], 1 / x.shape[0])",
        "x + tf.zeros((x.shape[0],) + x.shape[1:])",
        "tf.random.uniform([3], maxval=x.shape[0], dtype=tf.int64)",
    ],
)
def test_a_use_that_takes_no_32_bit_tensor_keeps_its_number(rule, result):
    rule.refuses("batch-size-is-no-plain-size", LAYER.format(result))


@pytest.mark.parametrize(
    "result", ["tf.reshape(x, [x.shape[0] * x.shape[1], -1])", "tf.random.uniform([3], 0, x.shape[0], tf.int32)"]
)
def test_a_size_is_read_when_the_layer_runs(rule, result):
    assert "tf.shape(x)[0]" in rule.fixed(LAYER.format(result))["main.py"]
