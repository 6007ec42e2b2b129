import pytest


def test_a_normalization_over_two_axes_stays(rule):
    rule.refuses("argument-has-no-equal", "keras.layers.BatchNormalization(axis=[1, 2])", keras=3)


def test_a_rate_that_is_given_twice_stays(rule):
    rule.refuses("both-old-and-new-keyword", "keras.optimizers.Adam(learning_rate=0.1, lr=0.01)", keras=3)


def test_an_argument_with_an_effect_is_not_dropped(rule):
    rule.refuses("argument-may-have-effect", "keras.layers.LSTM(4, time_major=True)", keras=3)


def test_a_layer_that_may_not_be_the_first_gets_no_input(rule):
    rule.refuses(
        "input-of-unplaced-layer",
        """
        def add_memory(model):
            model.add(keras.layers.LSTM(4, stateful=True, batch_input_shape=(2, 5, 3)))
        """,
        keras=3,
    )


def test_two_batch_sizes_make_no_input(rule):
    rule.refuses(
        "batch-size-given-twice",
        """
        memory = keras.Sequential([keras.layers.LSTM(4, input_shape=(5, 3), batch_size=4, batch_input_shape=(2, 5, 3))])
        """,
        keras=3,
    )


def test_decay_is_no_schedule_where_a_callback_sets_the_rate(rule):
    rule.refuses(
        "decay-beside-rate-callback",
        """
        optimizer = keras.optimizers.SGD(0.1, decay=1e-4)
        callbacks = [keras.callbacks.ReduceLROnPlateau()]
        """,
        keras=3,
    )


def test_decay_is_no_schedule_where_the_rate_is_assigned(rule):
    rule.refuses(
        "decay-beside-assigned-rate",
        """
        optimizer = keras.optimizers.SGD(0.1, decay=1e-4)
        optimizer.learning_rate.assign(0.01)
        """,
        keras=3,
    )


def test_a_schedule_is_not_wrapped_in_another(rule):
    rule.refuses(
        "decay-of-a-schedule",
        "keras.optimizers.SGD(keras.optimizers.schedules.CosineDecay(0.1, 100), decay=1e-4)",
        keras=3,
    )


def test_a_partial_is_not_cast(rule):
    rule.refuses(
        "dtype-in-a-partial",
        """
        from functools import partial

        encode = partial(keras.utils.to_categorical, num_classes=3, dtype="int32")
        """,
        keras=3,
    )


def test_alternatives_in_a_list_keep_their_input_shape(rule):
    rule.refuses(
        "input-of-unplaced-layer",
        """
        for first in [keras.layers.Dense(4), keras.layers.GRU(4, stateful=True, batch_input_shape=(2, 5, 3))]:
            keras.Sequential([first])
        """,
        keras=3,
    )


@pytest.mark.parametrize(
    ("code", "safety"),
    [
        ("keras.Sequential([keras.layers.Embedding(9, 2, input_length=5)])", "unsafe"),
        ("keras.callbacks.ReduceLROnPlateau(epsilon=0.1)", "unsafe"),
        ("keras.Sequential().compile('sgd', 'mse', metrics=['logcosh'])", "unsafe"),
        ("keras.Sequential().compile('sgd', 'logcosh')", "safe"),
        ("def memory(time_major=False):\n    return keras.layers.GRU(4, time_major=time_major)\nmemory()", "unsafe"),
        ("keras.layers.GRU(4, time_major=False)", "safe"),
    ],
)
def test_a_fix_is_unsafe_if_inputs_training_logs_or_settings_change(rule, code, safety):
    assert rule.safety(code, keras=3) == safety


def test_a_default_that_the_function_sorts_out_is_no_fault(rule):
    code = """
        def loss(reduction="auto"):
            if reduction == "auto":
                return keras.losses.Huber()
            return keras.losses.Huber(reduction=reduction)
        """
    assert rule.findings(code, keras=3) == []


def test_other_gates_count_as_a_wrong_load(rule):
    [finding] = rule.findings("keras.layers.ConvLSTM2D(4, 3)", keras=3)
    assert finding.at_load.is_silent
