import pytest

DENSE = "model = keras.Sequential([keras.layers.Dense(3, {})])\n"
BLOCK = """
def block(x, activation=tf.nn.leaky_relu):
    x = keras.layers.Dense(3, activation=activation)(x)
    return {}
"""
TWO_LAYERS = """
start = {}
layers = [keras.layers.Dense(3, kernel_initializer=start) for _ in range(2)]
"""


def test_keras_s_function_has_other_keywords(rule):
    rule.refuses("activation-called-with-options", BLOCK.format("activation(x, alpha=0.1)"))


@pytest.mark.parametrize("result", ["x * 2 if activation is tf.nn.leaky_relu else x", "x, activation.__name__"])
def test_a_function_that_is_told_from_others_stays(rule, result):
    rule.refuses("activation-is-compared", BLOCK.format(result))


def test_a_list_of_constants_would_not_be_reshaped(rule):
    rule.refuses("initializer-arguments-differ", DENSE.format("kernel_initializer=tf.constant_initializer([1, 2, 3])"))


def test_a_shared_initializer_would_repeat_its_values(rule):
    rule.refuses("initializer-is-shared", TWO_LAYERS.format("tf.random_normal_initializer(stddev=scale())"))


def test_a_shared_class_would_lose_its_old_defaults(rule):
    rule.refuses("initializer-class-is-handed-on", TWO_LAYERS.format("tf.compat.v1.random_normal_initializer"))


def test_a_shared_class_stays_a_class(rule):
    fixed = rule.fixed(TWO_LAYERS.format("tf.random_normal_initializer"))["main.py"]
    assert "start = keras.initializers.RandomNormal\n" in fixed


def test_a_class_keeps_its_old_distribution(rule):
    fixed = rule.fixed(DENSE.format("kernel_initializer=tf.compat.v1.random_normal_initializer"))["main.py"]
    assert "RandomNormal(stddev=1.0)" in fixed


def test_an_activation_with_weights_must_be_a_layer(rule):
    rule.refuses("activation-has-weights", DENSE.format("activation='PReLU'"))


@pytest.mark.parametrize(("pin", "new"), [("keras>=3", "=leaky_relu_activation"), ("keras>=3.10", ".LeakyReLU()")])
def test_a_layer_is_an_activation_only_where_it_loads(rule, pin, new):
    files = {"main.py": "import keras\n" + DENSE.format("activation='LeakyReLU'"), "requirements.txt": pin}
    assert new in rule.fixed(files)["main.py"]


@pytest.mark.parametrize(("save", "count"), [("", 0), ("model.save('model.keras')", 1)])
def test_a_config_matters_only_in_a_project_that_saves_one(rule, save, count):
    code = "import keras\nimport tensorflow as tf\n" + DENSE.format("activation=tf.nn.relu") + save
    assert len(rule.findings({"main.py": code, "requirements.txt": "keras>=3"}, asked=False)) == count
