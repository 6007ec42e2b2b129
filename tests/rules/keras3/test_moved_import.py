def test_a_star_import_of_a_module_that_was_split_stays(rule):
    rule.refuses("star-of-scattered-module", "from keras.engine import *", keras=3)


def test_a_star_import_is_not_widened_over_a_name_of_the_file(rule):
    rule.refuses(
        "star-would-hide-name",
        """
        from typing import Sequence
        from keras.utils.np_utils import *
        """,
        keras=3,
    )


def test_a_star_import_stays_if_the_file_uses_what_the_module_had_imported(rule):
    rule.refuses(
        "star-leaked-name",
        """
        from keras.layers.core import *

        layer = Lambda(lambda x: K.square(x))
        """,
        keras=3,
    )


def test_half_a_project_does_not_leave_the_private_copy(rule):
    rule.refuses(
        "project-cannot-leave-the-copy",
        {
            "model.py": """
            from tensorflow.python.keras.layers import Dense

            head = Dense(1)
            """,
            "train.py": """
            from tensorflow.python.keras.engine.data_adapter import DataHandler

            handler = DataHandler([1.0])
            """,
        },
        keras=3,
    )


def test_an_initializer_that_keras_lacks_stays(rule):
    rule.refuses(
        "initializer-has-no-counterpart",
        """
        from tensorflow.python.ops import init_ops

        keras.layers.Conv2D(4, 3, kernel_initializer=init_ops.ConvolutionDeltaOrthogonal())
        """,
        keras=3,
    )


def test_an_initializer_with_a_dtype_stays(rule):
    rule.refuses(
        "counterpart-takes-other-arguments",
        """
        from tensorflow.python.ops import init_ops

        keras.layers.Dense(4, kernel_initializer=init_ops.RandomNormal(dtype=tf.float64))
        """,
        keras=3,
    )


def test_a_constant_of_several_values_stays(rule):
    rule.refuses(
        "constant-is-reshaped",
        """
        from tensorflow.python.ops import init_ops

        keras.layers.Dense(2, kernel_initializer=init_ops.Constant([1.0, 2.0, 3.0, 4.0]))
        """,
        keras=3,
    )
