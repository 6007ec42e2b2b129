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
