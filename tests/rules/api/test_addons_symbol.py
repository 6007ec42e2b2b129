import pytest


def test_an_import_that_binds_the_whole_package_stays(rule):
    rule.refuses(
        "import-binds-addons",
        """
        import tensorflow_addons.layers

        tensorflow_addons.layers.Maxout(2)
        """,
        keras=3,
    )


def test_an_argument_that_keras_lacks_keeps_the_addon(rule):
    rule.refuses(
        "successor-lacks-argument",
        """
        import tensorflow_addons as tfa

        tfa.metrics.RSquare(multioutput="raw_values")
        """,
        keras=3,
    )


def test_a_class_that_needs_other_arguments_is_not_handed_on(rule):
    rule.refuses(
        "successor-needs-a-call",
        """
        import tensorflow_addons as tfa

        NORMS = {"instance": tfa.layers.InstanceNormalization}
        """,
        keras=3,
    )


def test_a_gelu_that_may_be_exact_stays(rule):
    rule.refuses(
        "gelu-approximation-unknown",
        """
        import tensorflow_addons as tfa

        def activation(is_fast):
            return tfa.layers.GELU(approximate=is_fast)
        """,
        keras=3,
    )


def test_a_decay_is_not_divided_by_a_schedule(rule):
    rule.refuses(
        "weight-decay-may-be-schedule",
        """
        import tensorflow_addons as tfa

        tfa.optimizers.AdamW(1e-4, keras.optimizers.schedules.CosineDecay(0.1, 100))
        """,
        keras=3,
    )


@pytest.mark.parametrize(
    ("code", "safety"),
    [
        ("tfa.activations.mish(tf.ones(1))", "safe"),
        ("keras.layers.Dense(1, activation=tfa.activations.mish)", "unsafe"),
        ("tfa.layers.GroupNormalization(2)", "unsafe"),
        ("", "safe"),
        ("keras.models.load_model('trained.h5')", "unsafe"),
    ],
)
def test_a_fix_is_unsafe_where_a_file_may_hold_an_addons_name(rule, code, safety):
    assert rule.safety(f"import tensorflow_addons as tfa\n{code}", keras=3) == safety
