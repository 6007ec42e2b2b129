import pytest

GRAPH = """
inputs = keras.Input((3,))
x = keras.layers.Dense(3)(inputs)
"""


def test_an_op_with_other_arguments_is_no_activation(rule):
    block = "def block(x, reduce=tf.math.reduce_sum):\n    return reduce(x, axis=1)\nblock(x)"
    rule.refuses("passed-function-is-not-plain", GRAPH + block)


def test_an_op_whose_result_is_dropped_gets_no_layer(rule):
    rule.refuses("op-result-is-unused", GRAPH + "tf.ensure_shape(x, [None, 3])")


def test_the_automatic_name_of_an_op_would_be_lost(rule):
    model = "keras.Model(inputs, tf.square(x)).compile(loss={'tf.math.square': 'mse'})"
    rule.refuses("op-layer-is-named", GRAPH + model)


def test_starred_arguments_cannot_be_sorted_into_tensors_and_settings(rule):
    rule.refuses("op-has-starred-arguments", GRAPH + "y = tf.reduce_sum(x, **settings)")


def test_a_local_import_is_out_of_the_new_class_s_reach(rule):
    block = "def block(x):\n    from tensorflow import square\n    return square(x)\nblock(x)"
    rule.refuses("op-imported-locally", GRAPH + block)


def test_a_variable_would_have_no_owner(rule):
    rule.refuses("op-takes-weights", GRAPH + "gain = tf.Variable(1.0)\ny = tf.multiply(x, gain)")


def test_a_function_cannot_go_into_a_config(rule):
    rule.refuses("op-takes-an-object", GRAPH + "y = tf.map_fn(lambda row: row * 2, x)")


def test_a_generator_cannot_go_into_a_config(rule):
    rule.refuses("op-takes-a-generator", GRAPH + "y = tf.transpose(x, (1 - axis for axis in range(2)))")


def test_a_tensor_among_the_op_s_names_only_is_not_found(rule):
    rule.refuses("op-tensors-unknown", GRAPH + "y = tf.zeros([3], name=x)")


@pytest.mark.parametrize(
    ("op", "safety"),
    [
        ("tf.square(x)", "safe"),
        ("tf.square(x * 2)", "safe"),
        ("tf.sqrt(tf.abs(inputs))", "safe"),
        ("tf.sqrt(tf.abs(x))", "unsafe"),
        ("tf.reshape(x, [tf.shape(x)[0], -1])", "unsafe"),
        ("keras.backend.sqrt(x)", "unsafe"),
    ],
)
def test_one_layer_for_several_may_reorder_the_weighted_layers_before_it(rule, op, safety):
    assert rule.safety(f"{GRAPH}y = {op}") == safety


def test_an_op_that_is_tensorflows_only_on_keras_2_is_no_fault(rule):
    main = "import keras\nimport ops\n\nops.concatenate([keras.Input((2,)), keras.Input((2,))], -1)"
    files = {"main.py": main, "old_ops.py": "from tensorflow import concat as concatenate"}
    switch = """
        import keras

        def is_new():
            return keras.__version__.startswith("3")

        if is_new():
            from keras.ops import *
        else:
            from old_ops import *
        """
    assert rule.findings({**files, "ops.py": switch}, keras=3) == []
    assert len(rule.findings({**files, "ops.py": "from old_ops import *"}, keras=3)) == 1
