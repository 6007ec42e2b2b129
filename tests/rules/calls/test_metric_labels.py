import pytest

PROGRAM = """
def hits(y_true, y_pred):
    return {}

model = keras.Sequential([keras.layers.Dense(3)])
model.compile("sgd", "sparse_categorical_crossentropy", metrics=[hits])
"""
PRODUCT = PROGRAM.format("y_true * y_pred")


@pytest.mark.parametrize(
    "result",
    [
        "tf.equal(y_true, tf.argmax(y_pred, -1))",
        "tf.squeeze(y_true) == tf.cast(y_pred > 0, tf.int64)",
    ],
)
def test_labels_that_are_compared_with_integers_stay_integers(rule, result):
    assert rule.findings(PROGRAM.format(result)) == []


def test_a_project_that_is_pinned_to_keras_3_does_not_count_on_the_cast(rule):
    assert rule.findings({"main.py": "import keras\n" + PRODUCT, "requirements.txt": "keras>=3"}, asked=False) == []


def test_the_cast_is_unsafe_for_other_callers(rule):
    assert rule.safety(PRODUCT) == "safe"
    assert rule.safety(PRODUCT + "print(hits(np.ones(3), np.ones(3)))") == "unsafe"
