CROP = """
class Crop(keras.layers.Layer):
    def call(self, x, count):
        return x[:, :count]
"""


def test_a_number_in_the_list_of_inputs_stays(rule):
    rule.refuses("number-among-inputs", CROP + "Crop()([tf.ones(3), 2])")


def test_layers_that_name_the_parameter_differently_get_no_keyword(rule):
    other = CROP.replace("Crop", "Skip").replace("count", "start")
    rule.refuses("parameter-names-uncertain", CROP + other + "for layer in Crop(), Skip():\n    layer(tf.ones(3), 2)")


def test_a_name_in_the_place_of_trainable_is_not_given_that_keyword(rule):
    rule.refuses(
        "base-settings-may-be-misplaced",
        """
        class Head(keras.layers.Layer):
            def __init__(self, name):
                super().__init__(name)
        """,
    )


def test_an_argument_in_parentheses_gets_no_keyword_inside_them(rule):
    rule.refuses("argument-cannot-take-keyword", CROP + "Crop()(tf.ones(3), (2))")


def test_a_layer_that_allows_plain_arguments_is_no_finding(rule):
    allowing = """
    def __init__(self):
        super().__init__()
        self._allow_non_tensor_positional_args = True
"""
    assert rule.findings(CROP + allowing + "Crop()(tf.ones(3), 2)") == []


def test_a_tensor_that_is_named_after_training_is_no_flag(rule):
    assert rule.findings(CROP.replace("count", "training_mean") + "Crop()(tf.ones(3), tf.ones(3))") == []
