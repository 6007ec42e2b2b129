LAYER = """
import keras

class Gate(keras.layers.Layer):
    def call(self, x):
        self.add_loss({})
        return x
"""


def test_a_function_cannot_be_made_a_tensor(rule):
    rule.refuses("loss-is-a-function", LAYER.format("lambda: self.gain**2"))


def test_a_library_for_any_backend_gets_no_tensorflow(rule):
    fixed = rule.fixed({"main.py": LAYER.format("keras.ops.sum(x) if self.sparse else 0")})["main.py"]
    assert "keras.ops.convert_to_tensor(keras.ops.sum(x)" in fixed and "tensorflow" not in fixed
