import pytest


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


@pytest.mark.parametrize("package", ["tensorflow.python.keras", "tensorflow.compat.v1.keras"])
@pytest.mark.parametrize(
    "code",
    [
        "from {}.applications.imagenet_utils import preprocess_input\n\npreprocess_input(1)\n",
        "from {}.applications.resnet50 import ResNet50, preprocess_input as prepare\n\nResNet50()(prepare(1))\n",
        "from {}.applications import imagenet_utils\n\nimagenet_utils.preprocess_input(1)\n",
        "from {}.applications.vgg16 import *\n\nVGG16()\n",
        "from {}.datasets.mnist import load_data\n\nload_data()\n",
        "import {}.datasets.mnist as mnist\n\nmnist.load_data()\n",
    ],
)
def test_a_name_from_a_submodule_stays_that_name(rule, package, code):
    fixed = rule.fixed({"main.py": code.format(package)}, keras=3, unsafe=True)
    assert fixed == {"main.py": code.format("tensorflow.keras")}


@pytest.mark.parametrize(
    "code",
    [
        "from tensorflow.python.keras.applications.imagenet_utils import obtain_input_shape\n\nobtain_input_shape()",
        "from keras.layers.merging.dot import backend\n\nbackend.floatx()",
        "from keras.layers.merging.add import *\n\nAdd()",
        "from keras.engine.compile_utils import Container\n\nContainer()",
        "from tensorflow.python.keras.applications import resnet\n\nresnet.stack1()",
    ],
)
def test_a_private_name_is_not_bound_to_something_else(rule, code):
    [finding] = rule.findings({"main.py": code}, keras=3)
    assert finding.fix is None


@pytest.mark.parametrize(
    "code",
    [
        "from tensorflow.compat.v1.keras.layers import LSTM\n\nLSTM(4)",
        "from tensorflow.compat.v1.keras import layers\n\nlayers.GRU(4)",
        "from keras.layers.convolutional_recurrent import ConvLSTM2D\n\nConvLSTM2D(4, 3)",
        "from keras.layers.rnn.lstm_v1 import LSTM\n\nLSTM(4)",
        "from tensorflow.compat.v1.keras.optimizers import Adam\n\nAdam()",
        "from keras.optimizers import adam_v2\n\nadam_v2.Adam()",
        "from keras.utils.generic_utils import serialize_keras_object\n\nserialize_keras_object(1)",
    ],
)
def test_a_namesake_that_differs_is_unsafe(rule, code):
    assert rule.safety({"main.py": code}, keras=3) == "unsafe"


def test_the_same_class_under_compat_v1_is_safe(rule):
    assert (
        rule.safety({"main.py": "from tensorflow.compat.v1.keras.layers import Dense\n\nDense(4)"}, keras=3) == "safe"
    )


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "from sklearn.pipeline import Pipeline\nfrom keras.layers.core import *\n\nPipeline([])"},
        {"main.py": "from numpy import *\nfrom keras.layers.core import *\n\ndot([1], [2])"},
        {"main.py": "from tensorflow.keras.backend import maximum\nfrom keras.layers.core import *\n\nmaximum(1, 2)"},
        {"main.py": "from tensorflow.keras.backend import *\nfrom keras.layers.core import *\n\nmaximum(1, 2)"},
        {
            "own.py": "class Attention: ...",
            "main.py": "from own import *\nfrom keras.layers.core import *\nAttention()",
        },
        {"common.py": "from keras.layers.core import *", "main.py": "class Attention: ...\nfrom common import *"},
    ],
)
def test_a_wider_star_import_hides_nothing(rule, files):
    rule.refuses("star-would-hide-name", files, keras=3)


def test_star_imports_of_the_same_layers_do_not_hide_each_other(rule):
    code = """
        from numpy import *
        from keras.layers.convolutional import Conv2D
        from keras.layers.pooling import *
        from keras.layers.core import *

        layers = [Conv2D(1, 1), MaxPooling2D(), Dense(1)]
        """
    assert [finding.fix.safety for finding in rule.findings({"main.py": code}, keras=3)] == ["safe"] * 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from keras.layers.core import Dense as Dense\nSIZE = 1\n", "from keras.layers import Dense as Dense\n"),
        ("from keras.utils import np_utils  # noqa: F401\nSIZE = 1\n", "from keras import utils as np_utils"),
        ('"""Old names."""\nfrom keras.utils import np_utils\n', "from keras import utils as np_utils\n"),
    ],
)
def test_a_re_exported_name_stays(rule, old, new):
    assert new in rule.fixed({"lib/__init__.py": "", "lib/compat.py": old}, keras=3)["lib/compat.py"]


ANY_BACKEND = """
    import keras
    from keras import backend

    def score(x, y):
        return keras.ops.sum(backend.dot(x, y))
    """


def test_a_project_for_any_backend_does_not_come_to_need_tensorflow(rule):
    rule.refuses("successor-needs-tensorflow", {"score.py": ANY_BACKEND}, keras=3)


def test_a_file_that_comes_to_need_tensorflow_is_unsafe(rule):
    assert rule.safety({"score.py": ANY_BACKEND, "data.py": "import tensorflow as tf"}, keras=3) == "unsafe"


@pytest.mark.parametrize(
    "code",
    [
        "with contextlib.suppress(ImportError):\n    from keras.engine import Layer",
        "if typing.TYPE_CHECKING:\n    from keras.engine import Layer",
        "OLD = keras.__version__ < '3'\nif OLD:\n    from keras.engine import Layer",
        "NEW = hasattr(keras, 'ops')\nif not NEW:\n    from keras.engine import Layer",
        "keras.backend.name_scope = keras.name_scope\nkeras.backend.name_scope('boxes')",
        "from keras.backend import *\n\nprint(max(1, 2), keras.ops.ones(1))",
    ],
)
def test_what_keras_3_does_not_meet_is_no_fault(rule, code):
    assert rule.findings({"main.py": f"import contextlib\nimport typing\nimport keras\n{code}"}, keras=3) == []


@pytest.mark.parametrize(("test", "count"), [("startswith('3')", 0), ("startswith('2')", 1)])
def test_a_module_counts_only_if_keras_3_imports_it(rule, test, count):
    files = {
        "lib/__init__.py": f"""
            import keras

            if keras.__version__.{test}:
                from .first import Layer
            else:
                from .second import Layer
            """,
        "lib/first.py": "from keras.layers import Layer",
        "lib/second.py": "from keras.engine.base_layer import Layer",
    }
    assert len(rule.findings(files, keras=3)) == count
