import pytest

CODE = """
class Block(keras.layers.Layer):
    def __init__(self, setting, **kwargs):
        super().__init__(**kwargs)
        self.setting = {held}

    def get_config(self):
        return dict(super().get_config(), setting=self.setting)

inputs = keras.Input((4,))
keras.Model(inputs, Block({given})(inputs)).save("model.keras")
"""


@pytest.mark.parametrize(
    "held",
    [
        "keras.src.backend.standardize_data_format(setting)",
        "keras.backend.standardize_dtype(setting)",
        "tf.compat.as_str(setting)",
        "tf.nest.flatten(setting)",
    ],
)
def test_a_helper_that_returns_a_setting_makes_no_tensor(rule, held):
    assert rule.findings(CODE.format(held=held, given="'float32'")) == []


@pytest.mark.parametrize("held", ["tf.constant(setting)", "keras.backend.constant(setting)", "keras.ops.exp(setting)"])
def test_an_op_makes_one(rule, held):
    assert len(rule.findings(CODE.format(held=held, given="2.0"))) == 1


def test_a_tensor_that_is_kept_as_a_number_is_plain(rule):
    assert rule.findings(CODE.format(held="int(setting)", given="tf.size(inputs)")) == []
