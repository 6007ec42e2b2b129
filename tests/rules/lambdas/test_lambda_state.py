import pytest


def test_two_configs_cannot_share_a_layer(rule):
    rule.refuses(
        "lambda-shares-weights",
        """
        x = keras.Input((3,))
        dense = keras.layers.Dense(3)
        y = keras.layers.Lambda(lambda t: t + dense(t))(x)
        z = keras.layers.Lambda(lambda t: t * dense(t))(y)
        """,
    )


def test_a_variable_in_a_list_is_not_moved(rule):
    rule.refuses(
        "variable-is-not-made-plainly",
        """
        x = keras.Input((3,))
        gains = [tf.Variable(1.0), tf.Variable(2.0)]
        y = keras.layers.Lambda(lambda t: t * gains[0])(x)
        """,
    )


def test_a_variable_of_local_values_is_not_moved(rule):
    rule.refuses(
        "variable-is-made-from-locals",
        """
        x = keras.Input((3,))
        def scaled(start):
            gain = tf.Variable(start)
            return keras.layers.Lambda(lambda t: t * gain)(x)
        """,
    )


def test_a_variable_of_several_layers_stays_one(rule):
    rule.refuses(
        "lambdas-may-share-the-variable",
        """
        x = keras.Input((3,))
        gain = tf.Variable(1.0)
        for _ in range(2):
            x = keras.layers.Lambda(lambda t: t * gain)(x)
        """,
    )


def test_a_variable_of_two_lambdas_stays(rule):
    rule.refuses(
        "variable-is-used-by-another-lambda",
        """
        x = keras.Input((3,))
        gain = tf.Variable(1.0)
        y = keras.layers.Lambda(lambda t: t * gain)(x)
        z = keras.layers.Lambda(lambda t: t / gain)(y)
        """,
    )


def test_a_layer_is_not_made_before_its_name_is_known(rule):
    rule.refuses(
        "variable-is-needed-before-the-layer",
        """
        x = keras.Input((3,))
        gain = tf.Variable(1.0)
        gain.assign(2.0)
        name = f"times_{gain.numpy()}"
        y = keras.layers.Lambda(lambda t: t * gain, name=name)(x)
        """,
    )


HIDDEN = """
x = keras.Input((3,))
dense = keras.layers.Dense(3)
model = keras.Model(x, keras.layers.Dense(3)(keras.layers.Lambda(lambda t: dense(t))(x)))
"""


@pytest.mark.parametrize(
    ("files", "safety"),
    [
        ('model.save_weights("w.weights.h5"); model.load_weights("w.weights.h5")', "safe"),
        ('model.load_weights("published.weights.h5")', "unsafe"),
        ('model.save_weights("run/ckpt")', "unsafe"),
        ('keras.callbacks.ModelCheckpoint("run/ckpt", save_weights_only=True)', "unsafe"),
        ('tf.train.Checkpoint(model=model).save("run/ckpt")', "unsafe"),
        ('model.save_weights("w.weights.h5"); model.load_weights("w.weights.h5", skip_mismatch=True)', "unsafe"),
    ],
)
def test_no_older_file_loads_into_other_layers(rule, files, safety):
    assert rule.safety(HIDDEN + files) == safety


@pytest.mark.parametrize("given", ["dense", 'lambda t, inner: t + inner(t), arguments={"inner": dense}'])
def test_keras_3_holds_a_layer_that_the_lambda_is_given(rule, given):
    code = HIDDEN.replace("lambda t: dense(t)", given)
    assert rule.findings(code, keras=3) == []
    assert rule.safety(code) == "unsafe"
    assert rule.safety(code, keras=2) == "safe"


def test_a_frozen_model_matters_only_where_models_are_saved_whole(rule):
    code = """
        x = keras.Input((3,))
        vgg = keras.applications.VGG16()
        vgg.trainable = False
        model = keras.Model(x, keras.layers.Lambda(lambda t: vgg(t))(x))
        """
    assert rule.findings(code, asked=False) == []
    assert len(rule.findings(code)) == 1
    assert len(rule.findings(code + 'model.save("model.keras")', asked=False)) == 1
