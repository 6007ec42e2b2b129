import pytest

from snippets import source

SAVE = 'keras.Sequential([keras.Input((3,)), layer]).save("model.keras")\n'


def test_a_layer_that_passes_its_mask_on_stays(rule):
    rule.refuses(
        "lambda-handles-a-mask",
        """
        layer = keras.layers.Lambda(lambda t: t * 2, mask=lambda t, mask: mask)
        """
        + SAVE,
    )


def test_arguments_that_are_merged_in_stay(rule):
    rule.refuses(
        "lambda-arguments-are-not-spelled-out",
        """
        extra = {"shift": 1}
        layer = keras.layers.Lambda(lambda t, gain, shift=0: t * gain + shift, arguments={"gain": 2, **extra})
        """
        + SAVE,
    )


def test_arguments_that_may_change_elsewhere_stay(rule):
    rule.refuses(
        "lambda-arguments-are-made-elsewhere",
        """
        given = {"gain": 2}
        layer = keras.layers.Lambda(lambda t, gain: t * gain, arguments=given)
        """
        + SAVE,
    )


def test_a_function_that_makes_weights_is_not_copied(rule):
    rule.refuses(
        "lambda-makes-weights",
        """
        layer = keras.layers.Lambda(lambda t: keras.layers.Dense(3)(t))
        """
        + SAVE,
    )


def test_a_wrapper_needs_an_output_shape(rule):
    rule.refuses(
        "lambda-is-in-a-wrapper",
        """
        layer = keras.layers.TimeDistributed(keras.layers.Lambda(lambda t: t[:, :1]))
        """
        + SAVE,
    )


def test_a_value_of_another_scope_cannot_be_passed(rule):
    rule.refuses(
        "setting-is-out-of-reach",
        """
        def scaler(gain):
            return lambda t: t * gain

        scale = scaler(2.0)
        layer = keras.layers.Lambda(scale)
        """
        + SAVE,
    )


def test_a_local_helper_is_out_of_a_class_s_reach(rule):
    rule.refuses(
        "lambda-calls-a-local-function",
        """
        def make():
            def double(t):
                return t * 2

            return keras.layers.Lambda(lambda t: double(t) + 1)

        layer = make()
        """
        + SAVE,
    )


def test_a_lambda_of_another_file_is_not_copied(rule):
    rule.refuses(
        "lambda-function-is-in-another-file",
        {
            "ops.py": source("""
                GAIN = 2
                double = lambda t: t * GAIN
            """),
            "main.py": source("""
                from ops import double

                keras.Sequential([keras.Input((3,)), keras.layers.Lambda(double)]).save("model.keras")
            """),
        },
    )


def test_star_parameters_do_not_go_into_call(rule):
    rule.refuses(
        "lambda-function-has-other-parameters",
        """
        layer = keras.layers.Lambda(lambda *parts: parts[0] * 2)
        """
        + SAVE,
    )


@pytest.mark.parametrize("change", ["nonlocal seen; seen = [1]", "seen.append(t.shape)", "seen[0] = t.shape"])
def test_a_function_that_changes_its_surroundings_stays(rule, change):
    code = f"""
        def make():
            seen = [None]

            def double(t):
                {change}
                return t * 2

            return keras.layers.Lambda(double), seen

        layer, shapes = make()
        """
    rule.refuses("lambda-function-assigns-outside", code + SAVE)


def test_a_local_import_is_out_of_a_class_s_reach(rule):
    rule.refuses(
        "lambda-function-uses-a-local-import",
        """
        def make():
            import math

            return keras.layers.Lambda(lambda t: t * math.pi)

        layer = make()
        """
        + SAVE,
    )


def test_hidden_keywords_of_a_partial_are_not_dropped(rule):
    rule.refuses(
        "partial-takes-a-splat",
        """
        from functools import partial

        options = {"axis": -1}
        layer = keras.layers.Lambda(partial(tf.reduce_sum, **options))
        """
        + SAVE,
    )


def test_a_function_that_is_passed_in_stays(rule):
    rule.refuses(
        "lambda-function-is-chosen-at-run-time",
        """
        def make(function):
            return keras.layers.Lambda(function)

        layer = make(tf.abs if input() else tf.square)
        """
        + SAVE,
    )


def test_shapes_of_several_outputs_stay(rule):
    rule.refuses(
        "lambda-has-several-output-shapes",
        """
        layer = keras.layers.Lambda(lambda t: [t, t * 2], output_shape=[(3,), (3,)])
        """
        + SAVE,
    )


def test_a_local_output_shape_function_is_out_of_reach(rule):
    rule.refuses(
        "output-shape-function-is-out-of-reach",
        """
        def make(width):
            return keras.layers.Lambda(lambda t: t[:, :width], output_shape=lambda shape: (shape[0], width))

        layer = make(2)
        """
        + SAVE,
    )


def test_a_function_that_is_all_of_its_block_is_not_moved(rule):
    rule.refuses(
        "statement-is-its-whole-block",
        """
        def make(scaled):
            if scaled:
                def double(t):
                    return t * 2
            return keras.layers.Lambda(double)

        layer = make(True)
        """
        + SAVE,
    )


def test_a_layer_that_other_code_makes_stays(rule):
    rule.refuses(
        "lambda-is-made-elsewhere",
        """
        def apply(x, layer, **options):
            return layer(**options)(x)

        x = keras.Input((3,))
        keras.Model(x, apply(x, keras.layers.Lambda, function=lambda t: t * 2)).save("model.keras")
        """,
    )


DOUBLE = "layer = keras.layers.Lambda(lambda t: t * 2)\n"


@pytest.mark.parametrize(
    "use",
    [
        'model.get_layer("lambda_1")',
        'model.get_layer(f"lambda_{n}")',
        'logs["val_lambda_loss"]',
        'feed["lambda_input"]',
    ],
)
def test_an_automatic_name_that_is_in_use_stays(rule, use):
    rule.refuses("automatic-lambda-name-is-used", DOUBLE + SAVE + use)


def test_another_file_may_have_a_coefficient_called_lambda(rule):
    assert rule.safety({"main.py": source(DOUBLE + SAVE), "settings.py": 'WEIGHTS = {"lambda_1": 0.5}'}) == "safe"


@pytest.mark.parametrize("use", ["layer.function(1.0)", "isinstance(layer, (keras.layers.Dense, keras.layers.Lambda))"])
def test_a_layer_that_is_treated_as_a_lambda_stays(rule, use):
    rule.refuses("layer-must-stay-a-lambda", DOUBLE + SAVE + use)


def test_the_new_class_does_not_take_the_file_key_of_another(rule):
    blocks = source("class Scale(keras.layers.Dense):\n    pass")
    main = source('layer = keras.layers.Lambda(lambda t: t * 2, name="scale")\n' + SAVE)
    assert "class ScaleLayer(" in rule.fixed({"main.py": main, "blocks.py": blocks})["main.py"]


@pytest.mark.parametrize(
    ("loader", "safety"),
    [
        ("", "unsafe"),
        ('keras.models.load_model("model.h5")', "unsafe"),
        ('import train\nkeras.models.load_model("model.h5")', "safe"),
        ('import tools\nkeras.models.load_model("model.h5")', "safe"),
    ],
)
def test_a_program_that_loads_the_bytecode_must_know_the_new_class(rule, loader, safety):
    train = source(DOUBLE + SAVE.replace(".keras", ".h5"))
    assert rule.safety({"train.py": train, "tools.py": "from train import layer", "drive.py": source(loader)}) == safety


@pytest.mark.parametrize(
    ("last", "keras", "safety"),
    [("x", 2, "unsafe"), ("x", 3, "safe"), ("keras.layers.Dense(1)(x)", 2, "safe")],
)
def test_a_served_output_keeps_its_name(rule, last, keras, safety):
    code = f"""
        inputs = keras.Input((3,))
        x = keras.layers.Lambda(lambda t: t * 2)(inputs)
        model = keras.Model(inputs, {last})
        model.save("model.keras")
        tf.saved_model.save(model, "served")
        """
    assert rule.safety(code, keras=keras) == safety


@pytest.mark.parametrize(
    ("body", "made"),
    [
        ("t * gains[order[0]]", "(gain=gains[order[0]])"),
        ("t * gains[order[0]] + order[0]", "(gain=gains[order[0]], order=order[0])"),
        ("t * gains[order[0]] if gains else t", "(gains, order=order[0])"),
    ],
)
def test_one_captured_value_may_index_another(rule, body, made):
    code = f"""
        def make(gains, order):
            return keras.layers.Lambda(lambda t: {body})

        layer = make([2.0, 3.0], [1, 0])
        """
    assert made in rule.fixed(code + SAVE)["main.py"]


def captured(value, body):
    return (
        f"def make():\n    given = {value}\n    return keras.layers.Lambda(lambda t: {body})\n\nlayer = make()\n{SAVE}"
    )


@pytest.mark.parametrize("value", ["{1: 2.0}", "{n: 2.0 for n in range(3)}", "[{1: 2.0}]", "{1, 2}"])
def test_a_value_that_json_would_change_stays_out_of_a_config(rule, value):
    rule.refuses("setting-is-changed-by-json", captured(value, "t * (1 in given)"))


def test_tuples_in_a_tuple_are_written_as_lists(rule):
    fixed = rule.fixed(captured("((0, 0), (1, 1))", "tf.pad(t, given)"))["main.py"]
    assert "self.given = tuple(map(tuple, given))" in fixed
    assert '"given": [list(part) for part in self.given]' in fixed


def test_a_parameter_called_self_does_not_go_into_call(rule):
    rule.refuses("lambda-function-has-other-parameters", "layer = keras.layers.Lambda(lambda self: self * 2)\n" + SAVE)
