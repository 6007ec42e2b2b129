import pytest

LAYER = """
import keras

class Scale(keras.layers.Layer):
    def build(self, input_shape):
        self.gain = self.add_weight({})
"""


def for_keras_3(arguments):
    return {"main.py": LAYER.format(arguments), "requirements.txt": "keras>=3"}


def test_starred_arguments_cannot_be_named(rule):
    rule.refuses("add-weight-has-starred-arguments", LAYER.format("'gain', *self.settings"))


def test_a_partitioner_has_no_counterpart(rule):
    rule.refuses("add-weight-setting-is-gone", LAYER.format("name='gain', partitioner=self.partitioner"))


@pytest.mark.parametrize("arguments", ["self.dims, initializer='ones'", "shape=(), aggregation=self.aggregation"])
def test_a_call_for_keras_3_is_no_finding(rule, arguments):
    assert rule.findings(for_keras_3(arguments)) == []


@pytest.mark.parametrize("arguments", ["'gain'", "self.label, (3,)", "self.shape_name, shape=(3,)"])
def test_a_name_in_first_place_gets_its_keyword(rule, arguments):
    assert "add_weight(name=" in rule.fixed(for_keras_3(arguments))["main.py"]


def test_thawing_a_weight_is_unsafe(rule):
    assert rule.safety(for_keras_3("shape=(), trainable=None")) == "unsafe"
