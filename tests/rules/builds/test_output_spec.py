import pytest

TIED = """
import keras

class Tied(keras.layers.Embedding):
    def call(self, x, reverse=False):
        return x @ keras.ops.transpose(self.embeddings) if reverse else super().call(x)
"""
HALVES = """
import keras

class Halves(keras.layers.Flatten):
    def call(self, x):
        return keras.ops.split(super().call(x), 2, axis=-1)

    def compute_output_shape(self, shape):
        return [(None, 3), (None, 3)]
"""


@pytest.mark.parametrize(("use", "count"), [("", 0), ("Tied(5, 2)(keras.Input((2,)), reverse=True)", 1)])
def test_code_for_keras_3_has_a_finding_only_in_a_functional_model(rule, use, count):
    assert len(rule.findings({"main.py": TIED + use, "requirements.txt": "keras>=3"}, asked=False)) == count


@pytest.mark.parametrize(("pin", "safety"), [("keras>=3.8", "unsafe"), ("keras>=3.11", "safe")])
def test_an_old_flatten_believes_the_declared_shapes(rule, pin, safety):
    assert rule.safety({"main.py": HALVES, "requirements.txt": pin}) == safety
