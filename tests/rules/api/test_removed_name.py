import pytest


def test_keys_that_are_made_of_weight_names_stay(rule):
    rule.refuses(
        "weight-names-are-keys",
        """
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), keras.layers.Dense(2)])
        np.savez("weights.npz", **{weight.name: weight.numpy() for weight in model.weights})
        """,
        keras=3,
    )


def test_starred_arguments_are_not_passed_to_a_method_with_another_order(rule):
    rule.refuses(
        "successor-given-starred-arguments",
        """
        def train(batches, *settings):
            keras.Sequential().fit_generator(batches, *settings)
        """,
        keras=3,
    )


def test_keywords_that_may_hold_workers_are_not_passed_on(rule):
    rule.refuses(
        "successor-given-hidden-keywords",
        """
        def train(batches, **settings):
            keras.Sequential().fit_generator(batches, **settings)
        """,
        keras=3,
    )


def test_the_learning_phase_is_not_replaced_where_it_is_handed_on(rule):
    rule.refuses("learning-phase-not-called", "is_training = keras.backend.learning_phase", keras=3)


def test_the_learning_phase_is_not_replaced_where_it_steers_the_code(rule):
    rule.refuses(
        "learning-phase-not-a-default",
        """
        class Noise(keras.layers.Layer):
            def call(self, x):
                return x + tf.random.normal(tf.shape(x)) if keras.backend.learning_phase() else x
        """,
        keras=3,
    )


def test_a_choice_by_phase_needs_a_training_parameter(rule):
    rule.refuses(
        "phase-without-training-parameter",
        """
        class Noise(keras.layers.Layer):
            def call(self, x):
                return keras.backend.in_train_phase(x + tf.random.normal(tf.shape(x)), x)
        """,
        keras=3,
    )


def test_a_branch_that_may_be_a_function_is_neither_called_nor_left(rule):
    rule.refuses(
        "phase-branch-may-be-function",
        """
        class Noise(keras.layers.Layer):
            def call(self, x, training=None):
                def noisy():
                    return x + tf.random.normal(tf.shape(x))

                changed = noisy if self.trainable else x
                return keras.backend.in_train_phase(changed, x, training=training)
        """,
        keras=3,
    )


def test_a_method_without_a_successor_stays(rule):
    rule.refuses("member-has-no-successor", "keras.Sequential().predict_classes(np.ones((1, 3)))", keras=3)


def test_a_generator_method_that_is_handed_on_stays(rule):
    rule.refuses("generator-method-not-called", "train = keras.Sequential().fit_generator", keras=3)


def test_a_reset_is_not_renamed_while_an_unknown_object_is_reset(rule):
    rule.refuses(
        "reset-of-unknown-object",
        """
        class Lowest(keras.metrics.Metric):
            def reset_states(self):
                self.lowest.assign(np.inf)

        def start_epoch(trackers):
            for each in trackers:
                each.reset_states()
        """,
        keras=3,
    )


def test_set_value_stays_where_its_result_is_returned(rule):
    rule.refuses(
        "set-value-result-used",
        """
        def slow_down():
            return keras.backend.set_value(keras.optimizers.SGD().learning_rate, 0.01)
        """,
        keras=3,
    )


def test_batch_set_value_in_a_lambda_becomes_no_loop(rule):
    rule.refuses(
        "batch-set-value-not-a-statement",
        """
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
        restore = lambda values: keras.backend.batch_set_value(zip(model.weights, values))
        """,
        keras=3,
    )


def test_a_reset_in_a_lambda_becomes_no_loop(rule):
    rule.refuses(
        "model-reset-not-a-statement",
        """
        model = keras.Sequential()
        resetting = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: model.reset_states())
        """,
        keras=3,
    )


def test_a_list_of_shapes_may_be_that_of_an_input_layer(rule):
    rule.refuses(
        "shapes-of-possible-input-layer",
        """
        def width(inputs, outputs):
            return keras.Model(inputs, outputs).get_layer("image").output_shape[0][1]
        """,
        keras=3,
    )


def test_the_first_layer_may_be_an_input_layer(rule):
    rule.refuses(
        "shape-of-first-layer",
        """
        def first_shape(inputs, outputs):
            return keras.Model(inputs, outputs).layers[0].output_shape
        """,
        keras=3,
    )


def test_a_merging_layer_has_no_one_input_shape(rule):
    rule.refuses(
        "shape-of-several-inputs",
        """
        merge = keras.layers.Add()
        merge([keras.Input((3,)), keras.Input((3,))])
        print(merge.input_shape)
        """,
        keras=3,
    )


def test_a_layer_cannot_ask_for_its_own_input(rule):
    rule.refuses(
        "shape-of-uncalled-layer",
        """
        class Flat(keras.layers.Layer):
            def call(self, x):
                return tf.reshape(x, (-1, np.prod(self.input_shape[1:])))
        """,
        keras=3,
    )


def test_an_import_without_a_successor_stays(rule):
    rule.refuses(
        "import-has-no-successor",
        """
        from tensorflow.keras.layers import LocallyConnected1D

        LocallyConnected1D(4, 3)
        """,
        keras=3,
    )


def test_an_exported_name_is_not_bound_to_a_class_with_other_defaults(rule):
    rule.refuses(
        "exported-name-needs-other-calls",
        {
            "blocks/__init__.py": "from keras.layers import CuDNNLSTM",
        },
        keras=3,
    )


def test_a_function_without_a_successor_stays(rule):
    rule.refuses("name-has-no-successor", "session = keras.backend.get_session()", keras=3)


def test_a_subclass_of_a_legacy_optimizer_keeps_its_base(rule):
    rule.refuses(
        "subclass-of-legacy-optimizer",
        """
        class Clipped(keras.optimizers.legacy.Adam):
            def _resource_apply_dense(self, grad, var, apply_state=None):
                return super()._resource_apply_dense(tf.sign(grad), var, apply_state)
        """,
        keras=3,
    )


def test_a_name_does_not_make_an_object_a_model(rule):
    assert rule.findings("def rate(model):\n    return model.optimizer.lr", keras=3) == []


@pytest.mark.parametrize(
    "use", ["model.fit_generator(batches)", "model.summary(); model.optimizer.lr", "model.optimizer.lr.numpy()"]
)
def test_a_fix_on_an_object_that_is_only_used_like_a_model_is_unsafe(rule, use):
    function = f"def train(model, batches):\n    {use}\n"
    assert rule.safety(function, keras=3) == "unsafe"
    assert rule.safety(function + "train(keras.Sequential(), [])", keras=3) == "safe"


def test_a_generator_method_in_a_file_for_pytorch_is_no_fault(rule):
    files = {"main.py": "import torch\n\ndef train(model, loader):\n    model.fit_generator(loader, loader, epochs=2)"}
    assert rule.findings(files, keras=3) == []


def test_an_assignment_that_keras_3_ignores_is_unsafe_to_heed(rule):
    assert rule.safety("optimizer = keras.optimizers.SGD()\noptimizer.lr = 0.5", keras=3) == "unsafe"


@pytest.mark.parametrize(
    "patch",
    [
        "optimizer.lr = optimizer.learning_rate",
        "keras.optimizers.Optimizer.lr = property(lambda self: self.learning_rate)",
        "setattr(keras.optimizers.SGD, 'lr', property(lambda self: self.learning_rate))",
    ],
)
def test_a_member_that_the_project_puts_back_is_no_fault(rule, patch):
    assert rule.findings(f"optimizer = keras.optimizers.SGD()\n{patch}\nprint(optimizer.lr)", keras=3) == []


TOTAL = """
    class Total(keras.metrics.Metric):
        def __init__(self):
            super().__init__()
            self.total = self.add_weight(shape=(), initializer="zeros")
            self.limit = self.add_weight(shape=(), initializer="ones")

        def reset_states(self):
            self.total.assign(0.0)
            {}
    """


def test_a_reset_that_does_what_keras_3_does_is_no_fault(rule):
    assert rule.findings(TOTAL.format("self.limit.assign(tf.zeros(()))"), keras=3) == []


@pytest.mark.parametrize("rest", ["", "self.limit.assign(1.0)"])
def test_renaming_a_public_reset_is_unsafe(rule, rest):
    assert rule.safety(TOTAL.format(rest), keras=3) == "unsafe"


def test_a_reset_is_not_renamed_while_a_layer_shares_its_call(rule):
    loop = "\n    for each in (Total(), keras.layers.LSTM(2, stateful=True)):\n        each.reset_states()"
    rule.refuses("reset-of-unknown-object", TOTAL.format("") + loop, keras=3)


def test_batch_set_value_works_on_the_variables_of_tensorflow(rule):
    assert rule.findings("step = tf.Variable(0)\nkeras.backend.batch_set_value([(step, 1.0)])", keras=3) == []


def test_a_member_that_one_class_has_lost(rule):
    fixed = rule.fixed("keras.layers.StringLookup().vocab_size()", keras=3, unsafe=True)
    assert "StringLookup().vocabulary_size()" in fixed["main.py"]
    rule.refuses("attribute-has-no-successor", "print(keras.layers.Embedding(1, 1).input_length)", keras=3)
    assert rule.findings("print(keras.layers.ELU().alpha)", keras=3) == []
