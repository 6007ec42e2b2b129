def test_a_saved_model_that_is_only_read_stays(rule):
    rule.refuses("saved-model-from-elsewhere", 'keras.models.load_model("released/net")', keras=3)


def test_a_model_whose_layers_are_read_is_not_exported(rule):
    rule.refuses(
        "export-lacks-member",
        """
        model = keras.Sequential()
        model.head = keras.layers.Dense(2)
        tf.saved_model.save(model, "served")
        loaded = tf.saved_model.load("served")
        print(loaded(np.ones((1, 3), "float32")), loaded.head.kernel)
        """,
        keras=3,
    )


def test_one_of_several_named_outputs_is_not_numbered_on_a_guess(rule):
    rule.refuses(
        "output-read-by-name",
        """
        inputs = keras.Input((3,))
        model = keras.Model(inputs, [keras.layers.Dense(1, name="age")(inputs), keras.layers.Dense(1)(inputs)])
        tf.saved_model.save(model, "served")
        loaded = tf.saved_model.load("served")
        loaded(tf.ones((1, 3)))
        print(loaded.signatures["serving_default"](tf.ones((1, 3)))["age"])
        """,
        keras=3,
    )


def test_several_inputs_with_automatic_names_stay(rule):
    rule.refuses(
        "inputs-given-by-made-up-names",
        """
        left, right = keras.Input((3,)), keras.Input((3,))
        model = keras.Model([left, right], left + right)
        tf.saved_model.save(model, "served")
        serve = tf.saved_model.load("served").signatures["serving_default"]
        serve(input_1=tf.ones((1, 3)), input_2=tf.ones((1, 3)))
        """,
        keras=3,
    )


def test_a_call_in_training_mode_is_not_served(rule):
    rule.refuses(
        "loaded-model-given-flags",
        """
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dropout(0.5)])
        tf.saved_model.save(model, "served")
        tf.saved_model.load("served")(tf.ones((1, 3)), training=True)
        """,
        keras=3,
    )
