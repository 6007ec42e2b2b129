import pytest

READER = """
class Reader(keras.layers.Layer):
    def __init__(self, path):
        super().__init__()
        self.path = path
"""
STACK = """
import keras

class Stack(keras.{base}):
    def __init__(self, layers):
        super().__init__()
        self._layers = layers
{more}
"""
EXPOSED = "    @property\n    def parts(self):\n        return self._layers"


def test_a_kernel_that_is_swapped_later_stays(rule):
    rule.refuses(
        "weight-replaced-outside-build",
        """
        class Tied(keras.layers.Dense):
            def tie(self, other):
                self.kernel = other.kernel
        """,
    )


def test_a_model_that_is_unpacked_cannot_go_through_the_setter(rule):
    rule.refuses(
        "callback-model-not-assigned-alone",
        """
        class Sampler(keras.callbacks.Callback):
            def __init__(self, model, seed):
                self.model, self.seed = model, seed
        """,
    )


def test_a_setter_that_opens_log_files_is_not_called(rule):
    rule.refuses(
        "set-model-does-more",
        """
        class Board(keras.callbacks.TensorBoard):
            def watch(self, model):
                self.model = model
        """,
    )


def test_a_sequential_may_mean_its_own_list(rule):
    rule.refuses("sequential-own-list", STACK.format(base="Sequential", more=""))


def test_a_name_in_a_string_would_not_follow(rule):
    rule.refuses("attribute-looked-up-by-string", READER + "reader = Reader('a')\ngetattr(reader, 'path')")


def test_a_use_on_an_unknown_object_would_not_follow(rule):
    rule.refuses("attribute-on-unknown-object", READER + "def describe(layer):\n    return layer.path")


@pytest.mark.parametrize(
    ("base", "more", "count"),
    [
        ("Layer", "", 1),
        ("Layer", EXPOSED, 0),
        ("Model", "", 0),
        ("Model", "        self.head = keras.layers.Dense(1)", 1),
    ],
)
def test_a_list_of_all_sublayers_that_keras_saves_is_no_finding(rule, base, more, count):
    files = {"main.py": STACK.format(base=base, more=more), "requirements.txt": "keras>=3"}
    assert len(rule.findings(files, asked=False)) == count
