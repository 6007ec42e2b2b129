def test_a_callback_s_save_cannot_be_wrapped(rule):
    rule.refuses(
        "callback-saves-a-logging-model",
        """
        writer = tf.summary.create_file_writer("logs")

        class Net(keras.Model):
            def call(self, x):
                with writer.as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        model = Net()
        model.fit(data, callbacks=[keras.callbacks.ModelCheckpoint("exported")])
        """,
    )


def test_a_function_that_turns_recording_on_cannot_be_silenced(rule):
    rule.refuses(
        "recording-cannot-be-turned-off",
        """
        writer = tf.summary.create_file_writer("logs")

        class Net(keras.Model):
            def call(self, x):
                with writer.as_default(), tf.summary.record_if(True):
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        model = Net()
        model.export("exported")
        """,
    )


def test_a_default_writer_from_elsewhere_cannot_be_made_trackable(rule):
    rule.refuses(
        "default-writer-is-not-found",
        """
        class Net(keras.Model):
            def call(self, x):
                with tf.summary.record_if(True):
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        def default_writer():
            return tf.summary.create_file_writer("logs")

        def export(writer):
            model = Net()
            with writer.as_default():
                tf.saved_model.save(model, "exported")
        """,
    )


def test_a_writer_of_each_call_cannot_be_tracked(rule):
    rule.refuses(
        "exported-function-makes-the-writer",
        """
        class Net(keras.Model):
            def call(self, x):
                with tf.summary.create_file_writer("logs").as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        model = Net()
        tf.saved_model.save(model, "exported")
        """,
    )


def test_hidden_options_may_already_have_the_flag(rule):
    rule.refuses(
        "writer-takes-a-splat",
        """
        options = {"experimental_trackable": False}
        writer = tf.summary.create_file_writer("logs", **options)

        class Net(keras.Model):
            def call(self, x):
                with writer.as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        model = Net()
        tf.saved_model.save(model, "exported")
        """,
    )


def test_a_model_without_a_name_gets_no_writer(rule):
    rule.refuses(
        "writer-has-no-object-to-join",
        """
        writer = tf.summary.create_file_writer("logs")

        class Net(keras.Model):
            def call(self, x):
                with writer.as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        tf.saved_model.save(Net(), "exported")
        """,
    )


def test_the_writer_of_a_model_without_a_name_cannot_be_swapped(rule):
    rule.refuses(
        "writer-has-no-name",
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.writer = tf.summary.create_file_writer("logs")

            def call(self, x):
                with self.writer.as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        Net().export("exported")
        """,
    )


def test_a_save_of_other_models_too_stays(rule):
    rule.refuses(
        "save-may-lack-the-writer",
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.writer = tf.summary.create_file_writer("logs")

            def call(self, x):
                with self.writer.as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        class Quiet(keras.Model):
            pass

        model = Net() if input() else Quiet()
        model.export("exported")
        """,
    )


def test_a_writer_that_a_call_returns_cannot_be_attached(rule):
    rule.refuses(
        "resource-has-no-name",
        """
        writer = tf.summary.create_file_writer("logs")

        def get_writer():
            return writer

        class Net(keras.Model):
            def call(self, x):
                with get_writer().as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        model = Net()
        tf.saved_model.save(model, "exported")
        """,
    )


def test_an_attribute_that_the_program_sets_is_not_replaced(rule):
    code = """
        writer = tf.summary.create_file_writer("logs")

        class Net(keras.Model):
            def call(self, x):
                with writer.as_default():
                    tf.summary.scalar("mean", tf.reduce_mean(x), step=0)
                return x

        model = Net()
        model.summary_writer = "train"
        tf.saved_model.save(model, "exported")
        """
    assert "model.writer_summaries = writer" in rule.fixed(code)["main.py"]
