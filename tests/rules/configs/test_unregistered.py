import pytest

from snippets import IMPORTS, failure

LAYER = """
{above}
class Gain({bases}):
    def call(self, x):
        return 2 * x

{below}
keras.Sequential([Gain()]).save("model.keras")
"""
COMPILES = """
model = keras.Sequential([keras.layers.Dense(1)])
model.compile(loss={})
model.save("model.keras")
"""
REGISTER = "keras.utils.register_keras_serializable('studio')"


def layer(above="", bases="keras.layers.Layer", below=""):
    return LAYER.format(above=above, bases=bases, below=below)


@pytest.mark.parametrize(
    "code",
    [
        layer(
            f"class Enrol(type):\n    def __init__(cls, *args):\n        {REGISTER}(cls)",
            "keras.layers.Layer, metaclass=Enrol",
        ),
        layer(
            f"def enrol(cls):\n    {REGISTER}(cls)\n"
            "class Part(keras.layers.Layer):\n    def __init_subclass__(cls):\n        enrol(cls)",
            "Part",
        ),
        layer(f"def enrol(cls):\n    return {REGISTER}(cls)\ndef public(cls):\n    return enrol(cls)\n@public"),
        layer(below=f"for cls in [Gain]:\n    {REGISTER}(cls)"),
    ],
    ids=["metaclass", "subclass hook", "decorator", "loop"],
)
def test_what_is_registered_in_another_way_keeps_its_name(rule, code):
    assert rule.findings(code) == []


@pytest.mark.parametrize(
    "code",
    [
        layer("import studio\n@studio.plugin"),
        layer("import studio", "keras.layers.Layer, metaclass=studio.Meta"),
        layer(below=f"for name in NAMES:\n    {REGISTER}(globals()[name])"),
        layer(below="kinds = [entry['class_name'] for entry in model.get_config()['layers']]"),
    ],
    ids=["unseen decorator", "unseen metaclass", "search", "reader of class names"],
)
def test_a_name_that_may_matter_changes_only_when_asked(rule, code):
    assert rule.safety(code) == "unsafe"


def test_a_plain_class_is_safe_to_register(rule):
    assert rule.safety(layer(below="label = row['class_name']")) == "safe"


def test_a_name_that_a_load_gives_to_another_class_is_left(rule):
    loads = "class Fast(Gain):\n    pass\nkeras.models.load_model('a.keras', custom_objects={'Gain': Fast})\n"
    rule.refuses("loaded-as-another-object", layer() + loads + "keras.models.load_model('model.keras')")


def test_a_closure_cannot_move(rule):
    code = "def scaled(factor):\n    def loss(true, found):\n        return factor * found\n    return loss\n"
    rule.refuses("function-uses-outer-local", code + COMPILES.format("scaled(2)"))


def test_nor_can_a_function_whose_name_is_taken(rule):
    code = "loss = 0\ndef make():\n    def loss(true, found):\n        return found\n    return loss\n"
    rule.refuses("function-name-is-taken", code + COMPILES.format("make()"))


def test_a_method_cannot_be_registered(rule):
    code = "class Trainer:\n    def loss(self, true, found):\n        return found\n"
    rule.refuses("function-is-method", code + COMPILES.format("Trainer().loss"))


def test_nor_can_a_traced_function(rule):
    code = "@tf.function\ndef loss(true, found):\n    return found\n"
    rule.refuses("function-is-tf-function", code + COMPILES.format("loss"))


def test_nor_can_a_plain_callable(rule):
    code = "class Error:\n    def __call__(self, true, found):\n        return found\n"
    rule.refuses("callable-is-plain-class", code + COMPILES.format("Error()"))


def test_a_class_of_another_script_cannot_be_imported(rule):
    files = {
        "train.py": IMPORTS + layer(f"@{REGISTER}"),
        "predict.py": IMPORTS + "keras.models.load_model('model.keras')\n",
    }
    rule.refuses("class-only-in-script", files)


def test_an_activation_with_the_name_of_a_built_in(rule):
    rule.refuses(
        "activation-has-built-in-name",
        """
        @keras.utils.register_keras_serializable("mine")
        def gelu(x):
            return x * tf.sigmoid(1.702 * x)

        keras.Sequential([keras.layers.Dense(2, activation=gelu)]).save("model.keras")
        """,
    )


PARTS = "import keras\n\n@keras.saving.register_keras_serializable()\nclass Tilt(keras.layers.Layer):\n    pass\n"


def loading(arguments=""):
    load = f"keras.models.load_model('m.keras'{arguments})"
    files = {"parts.py": PARTS, "train.py": "import parts\n", "main.py": f"import keras\n\n{load}\n"}
    return files, failure(load, "TypeError: Could not locate class 'Tilt'.")


def test_a_load_is_given_the_class_that_a_run_missed(rule):
    files, seen = loading(", custom_objects={'other': abs}")
    assert "{'other': abs, 'Tilt': parts.Tilt}" in rule.fixed(files, seen=seen)["main.py"]


def test_a_missed_class_that_can_not_be_passed(rule):
    files, seen = loading(", custom_objects=OBJECTS")
    rule.refuses("custom-objects-made-elsewhere", files, seen=seen)
    files, seen = loading()
    rule.refuses("class-in-unimported-file", files | {"train.py": ""}, seen=seen)
