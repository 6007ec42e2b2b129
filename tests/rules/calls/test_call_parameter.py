import pytest

FROZEN = """
class Frozen(keras.layers.BatchNormalization):
    def call(self, *args, **kwargs):
        return super().call(*args, **kwargs)
"""
NO_DEFAULT = """
class Noise(keras.layers.Layer):
    def call(self, x, training):
        return x + 1 if training else x
"""
POOL = """
class Pool(keras.layers.Layer):
    def call(self, inputs, mask=None):
        query, keys = inputs
        if mask is not None:
            keys = {}
        return query + keys
"""


def for_keras_3(code):
    return {"main.py": f"import keras\n{code}", "requirements.txt": "keras>=3"}


def test_arguments_that_are_indexed_would_shift(rule):
    rule.refuses("star-arguments-are-inspected", FROZEN.replace("call(*args,", "call(args[0],"))


def test_training_that_is_also_stored_in_kwargs_stays_there(rule):
    rule.refuses(
        "training-has-other-uses",
        """
        class Noise(keras.layers.Layer):
            def call(self, x, **kwargs):
                kwargs["training"] = kwargs.get("training") and self.trainable
                return self.add_noise(x, **kwargs)
        """,
    )


def test_naming_the_input_changes_a_signature(rule):
    assert rule.safety(FROZEN) == "unsafe"


@pytest.mark.parametrize(
    ("code", "count"),
    [
        (FROZEN + "Frozen().call(inputs=keras.ops.ones(3))", 0),
        (FROZEN + "Frozen()(keras.Input((3,)))", 1),
        (NO_DEFAULT, 0),
        (NO_DEFAULT + "Noise()(keras.Input((3,)), training=True)", 0),
        (NO_DEFAULT + "Noise()(keras.Input((3,)))", 1),
        (NO_DEFAULT + "keras.Sequential([Noise()])", 1),
        (POOL.format("keras.layers.Softmax()(keys, mask=mask[1])"), 0),
        (POOL.format("keys * mask[1]"), 1),
    ],
)
def test_code_for_keras_3_has_only_the_faults_that_it_shows(rule, code, count):
    assert len(rule.findings(for_keras_3(code), asked=False)) == count


def test_a_mask_that_keras_3_runs_with_is_dropped_only_unsafely(rule):
    assert rule.safety(POOL.format("keras.layers.Softmax()(keys, mask=mask[1])")) == "unsafe"


def test_a_library_for_any_backend_gets_no_tensorflow(rule):
    fixed = rule.fixed(for_keras_3(POOL.format("keys * mask[1]")))["main.py"]
    assert "keras.tree.flatten(mask)" in fixed and "tensorflow" not in fixed


def test_a_base_class_still_learns_of_training(rule):
    code = """
        class Scaled(keras.layers.Dropout):
            def call(self, x, **kwargs):
                return super().call(x * 2 if kwargs.get("training") else x, **kwargs)
        """
    assert "x * 2 if training else x, training=training, **kwargs)" in rule.fixed(code, unsafe=True)["main.py"]
