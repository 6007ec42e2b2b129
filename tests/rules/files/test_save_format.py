def test_a_model_file_that_is_only_read_keeps_its_name(rule):
    rule.refuses(
        "h5-model-from-elsewhere",
        """
        model = keras.models.load_model("released.h5")
        model.fit(np.ones((2, 3)), np.ones(2))
        """,
        keras=3,
    )


def test_options_stay_where_the_path_may_be_a_saved_model(rule):
    rule.refuses(
        "model-path-untraced",
        """
        def load(path):
            return keras.models.load_model(path, options=tf.saved_model.LoadOptions())
        """,
        keras=3,
    )


def test_a_model_that_shares_a_path_with_weights_stays(rule):
    rule.refuses(
        "model-path-also-weights",
        """
        model = keras.Sequential()
        model.save("out/net")
        model.save_weights("out/net")
        """,
        keras=3,
    )


def test_a_save_stays_while_an_unknown_path_may_load_it(rule):
    rule.refuses(
        "loader-with-unknown-path",
        """
        def save(path):
            keras.Sequential().save(path, save_format="tf")

        def load(folder):
            return keras.models.load_model(folder)
        """,
        keras=3,
    )


def test_a_callback_does_not_write_for_serving(rule):
    rule.refuses(
        "callback-cannot-export",
        """
        keras.callbacks.ModelCheckpoint("out/best")
        tf.saved_model.load("out/best")
        """,
        keras=3,
    )


def test_a_model_without_a_name_is_not_made_twice(rule):
    rule.refuses(
        "save-cannot-be-repeated",
        """
        keras.Sequential().save("out/net")
        keras.models.load_model("out/net")
        tf.saved_model.load("out/net")
        """,
        keras=3,
    )


def test_what_may_be_no_model_is_not_exported(rule):
    rule.refuses(
        "exported-object-not-keras",
        """
        def publish(model):
            model.save("out/net")
            keras.models.load_model("out/net")
            return tf.saved_model.load("out/net")
        """,
        keras=3,
    )


def test_a_model_that_is_made_in_the_save_is_not_exported(rule):
    rule.refuses(
        "exported-model-has-no-name",
        """
        keras.Sequential().save("out/net")
        tf.saved_model.load("out/net")
        """,
        keras=3,
    )


def test_a_save_that_must_not_overwrite_is_not_exported(rule):
    rule.refuses(
        "export-must-not-overwrite",
        """
        model = keras.Sequential()
        model.save("out/net", overwrite=False)
        tf.saved_model.load("out/net")
        """,
        keras=3,
    )


def test_a_save_of_two_formats_is_not_exported(rule):
    rule.refuses(
        "exporter-writes-other-files",
        """
        model = keras.Sequential()
        for path in ("out/net", "out/net.h5"):
            model.save(path)
        tf.saved_model.load("out/net")
        """,
        keras=3,
    )


def test_an_export_method_of_the_model_is_not_called(rule):
    rule.refuses(
        "model-has-own-export",
        """
        class Net(keras.Model):
            def export(self, table):
                table.write(self.get_weights())

        net = Net()
        net.save("out/net")
        tf.saved_model.load("out/net")
        """,
        keras=3,
    )


def test_signatures_are_not_saved_in_a_form_that_converts_wrongly(rule):
    rule.refuses(
        "converter-needs-signatures",
        """
        model = keras.Sequential()
        model.save("out/net", signatures=tf.function(model).get_concrete_function(tf.TensorSpec((1, 3))))
        tf.lite.TFLiteConverter.from_saved_model("out/net").convert()
        """,
        keras=3,
    )


def test_signatures_are_not_saved_alone_if_the_model_is_called(rule):
    rule.refuses(
        "signatures-and-direct-call",
        """
        model = keras.Sequential()
        model.save("out/net", signatures=tf.function(model).get_concrete_function(tf.TensorSpec((1, 3))))
        tf.saved_model.load("out/net")(np.ones((1, 3), "float32"))
        """,
        keras=3,
    )
