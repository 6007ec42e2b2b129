import pytest

from savemend.evidence.values import EarlyUse, Evidence, Seen, SeenClass

NET = """
class Net(keras.Model):
    def call(self, rows):
        return rows

model = Net()
"""
LOAD = "model.load_weights('w.weights.h5')"
ROWS = Seen("tensor", shape=(32, 4), dtype="float32")


def early(code, use, *inputs, keys=()):
    def seen(site):
        model = SeenClass("Net", site(code).path, "keras.Model")
        given = Seen("tuple", items=inputs, keys=keys) if inputs else None
        return Evidence(early_uses=(EarlyUse(site(code), use, ("model",), model, given, True),))

    return seen


def test_the_first_call_has_the_structure_of_the_inputs(rule):
    features = Seen("dict", items=(Seen("array", shape=(8,), dtype="str32"), ROWS), keys=("title", "rows"))
    seen = early(LOAD, "load", features, Seen("tensor", shape=(8, 2), dtype="int32"), keys=("ids",))
    fixed = rule.fixed(NET + LOAD, keras=3, unsafe=True, seen=seen)["main.py"]

    assert "{'title': tf.zeros((1,), dtype='string'), 'rows': tf.zeros((1, 4))}" in fixed
    assert "ids=tf.zeros((1, 2), dtype='int32')" in fixed


@pytest.mark.parametrize(
    ("shape", "inputs"),
    [
        ("[(None, 4), (None, 2)]", "[keras.Input((4,)), keras.Input((2,))]"),
        ("shape", "keras.Input(batch_shape=shape)"),
    ],
)
def test_a_build_becomes_a_trace(rule, shape, inputs):
    build = f"model.build({shape})"
    assert f"model({inputs})" in rule.fixed(NET + build, keras=3, unsafe=True, seen=early(build, "build"))["main.py"]


def test_keras_2_waits_for_the_weights(rule):
    assert rule.findings(NET + LOAD, keras=2, seen=early(LOAD, "load", ROWS)) == []


def test_refusals(rule):
    rule.refuses("first-call-not-seen", NET + LOAD, keras=3, seen=early(LOAD, "load"))
    rule.refuses("first-call-has-no-shape", NET + LOAD, keras=3, seen=early(LOAD, "load", Seen("float")))
    build = "model.build(*shapes)"
    rule.refuses("build-is-indirect", NET + build, keras=3, seen=early(build, "build"))
