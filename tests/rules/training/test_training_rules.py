"""What the rules on training refuse to fix, and what they leave alone."""

import pytest

from snippets import Snippets

MODEL = """
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.drop = keras.layers.Dropout(0.5)

    def call(self, {parameters}):
        return self.drop(x)


Net().fit(rows)
"""
GAN = """
critic = keras.Sequential([keras.layers.Dense(1, trainable={trainable})])
critic.compile("adam", "mse")
critic.trainable = False
critic.train_on_batch(x, y)
"""
GRAPH = """
x = keras.Input((2,))
y = keras.layers.Dense(1)(x)
model = keras.Model(x, {outputs})
{between}
model.add_loss(y)
"""


@pytest.fixture
def rule_named(workspace):
    return lambda name: Snippets(name, workspace)


def test_a_call_with_star_arguments(rule_named):
    rule_named("training-flag").refuses("call-has-no-room-for-training", MODEL.format(parameters="x, *more"), keras=3)


def test_the_flag_goes_before_other_keywords(rule_named):
    fixed = rule_named("training-flag").fixed(MODEL.format(parameters="x, **kwargs"), keras=3, unsafe=True)
    assert "def call(self, x, training=None, **kwargs):" in fixed["main.py"]


def test_a_model_with_no_random_layer_needs_no_flag(rule_named):
    code = MODEL.format(parameters="x").replace("Dropout(0.5)", "Dense(1)")
    assert rule_named("training-flag").findings(code, keras=3) == []


def test_a_layer_that_was_made_frozen_is_not_thawed(rule_named):
    rule_named("frozen-after-compile").refuses("thaw-is-not-simple", GAN.format(trainable=False), keras=3)


def test_a_step_with_two_losses(rule_named):
    code = """
    class Net(keras.Model):
        def train_step(self, data):
            loss = self.compiled_loss(y, first) + self.compiled_loss(y, second)
            return {metric.name: metric.result() for metric in self.metrics}
    """
    rule_named("compiled-loss").refuses("step-is-not-plain", code, keras=3)


def test_a_recurrent_layer_that_is_looked_up(rule_named):
    code = """
    model = keras.Sequential([keras.layers.Masking(), keras.layers.GRU(2, return_sequences=True)])
    model.get_layer("gru")
    """
    rule_named("recurrent-mask").refuses("recurrent-layer-is-picked-by-name", code, keras=3)


def test_a_loss_that_is_added_after_the_model_was_used(rule_named):
    code = GRAPH.format(outputs="y", between="model.summary()")
    rule_named("removed-name").refuses("loss-is-added-later", code, keras=3)


def test_a_loss_among_several_outputs(rule_named):
    code = GRAPH.format(outputs="[y, x]", between="")
    rule_named("removed-name").refuses("loss-among-several-outputs", code, keras=3)


def test_a_twin_from_the_same_factory_is_another_model(rule_named):
    code = """
    def make():
        made = keras.Sequential([keras.layers.Dense(1)])
        made.compile("adam", "mse")
        return made

    online, target = make(), make()
    target.trainable = False
    online.train_on_batch(x, y)
    """
    assert rule_named("frozen-after-compile").findings(code, keras=3) == []


def test_a_compile_of_the_projects_passes_the_switch_to_its_base(rule_named):
    code = """
    class Net(keras.Model):
        def call(self, x):
            return tf.numpy_function(abs, [x], x.dtype)

        def compile(self, rate):
            super().compile(loss="mse")

    Net().compile(0.1)
    """
    fixed = rule_named("xla-op").fixed(code, keras=3, unsafe=True)["main.py"]
    assert 'compile(loss="mse", jit_compile=False)' in fixed and "compile(0.1)" in fixed


def test_a_mask_that_is_handed_on_needs_no_subclass(rule_named):
    code = """
    x = keras.layers.Embedding(9, 2, mask_zero=True)(ids)
    keras.layers.GRU(2)(keras.layers.GRU(2, return_sequences=True)(x, mask=mask), mask=mask)
    """
    assert rule_named("recurrent-mask").findings(code, keras=3) == []


def test_only_the_wrapper_of_a_bidirectional_layer_changes(rule_named):
    code = "[keras.layers.Masking(), keras.layers.Bidirectional(keras.layers.GRU(2, return_sequences=True))]"
    fixed = rule_named("recurrent-mask").fixed(code, keras=3, unsafe=True)["main.py"]
    assert "MaskedBidirectional(keras.layers.GRU(" in fixed


def test_a_divided_count_of_steps_needs_no_run(rule_named):
    code = "keras.Sequential([]).fit_generator(rows, steps_per_epoch=size / 16)"
    assert "math.ceil(size / 16)" in rule_named("fit-argument").fixed(code, keras=3)["main.py"]
