import pytest


def test_a_checkpoint_that_is_only_read_keeps_its_name(rule):
    rule.refuses(
        "checkpoint-from-elsewhere",
        """
        keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)]).load_weights("released/model.ckpt")
        """,
        keras=3,
    )


def test_the_status_stays_where_the_path_may_be_a_checkpoint(rule):
    rule.refuses(
        "weights-path-untraced",
        """
        def restore(path):
            keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)]).load_weights(path).expect_partial()
        """,
        keras=3,
    )


def test_an_unbuilt_model_is_not_built_on_a_guess(rule):
    rule.refuses(
        "unbuilt-model-needs-inputs",
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.head = keras.layers.Dense(2)

            def call(self, x):
                return self.head(x)

        net = Net()
        net.load_weights("net.weights.h5")
        """,
        keras=3,
    )


def test_a_checkpoint_that_is_read_into_an_unbuilt_model_stays(rule):
    rule.refuses(
        "reader-not-built-yet",
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.head = keras.layers.Dense(2)

            def call(self, x):
                return self.head(x)

        trained = Net()
        trained(np.ones((1, 3)))
        trained.save_weights("net.ckpt")
        net = Net()
        net.load_weights("net.ckpt")
        """,
        keras=3,
    )


def test_a_suffix_that_is_written_in_pieces_stays(rule):
    rule.refuses("suffix-written-in-pieces", 'keras.Sequential().save_weights("best.ck" "pt")', keras=3)


def test_a_file_that_a_script_names_keeps_its_name(rule):
    rule.refuses(
        "file-named-outside-python",
        {
            "main.py": """
            import keras

            keras.Sequential().save_weights("out/best.ckpt")
            """,
            "upload.sh": "gsutil cp out/best.ckpt* gs://bucket/",
        },
        keras=3,
    )


def test_a_file_that_is_copied_to_an_old_suffix_keeps_its_name(rule):
    rule.refuses(
        "file-is-copied",
        """
        import shutil

        def keep(model):
            model.save_weights("last.h5")
            shutil.copy("last.h5", "best.h5")
        """,
        keras=3,
    )


def test_a_name_that_ends_in_the_epoch_stays(rule):
    rule.refuses(
        "file-name-is-parsed",
        """
        keras.callbacks.ModelCheckpoint("run/epoch-{epoch}", save_weights_only=True)
        latest = tf.train.latest_checkpoint("run")
        keras.Sequential().load_weights(latest)
        first_epoch = int(latest.split("-")[-1])
        """,
        keras=3,
    )


def test_a_file_that_exists_keeps_its_name(rule):
    rule.refuses(
        "file-exists-already",
        {
            "main.py": """
            import keras

            def resume(model: keras.Model):
                model.load_weights("best.h5")
                model.save_weights("best.h5")
            """,
            "best.h5": "trained",
        },
        keras=3,
    )


def test_a_file_that_is_read_first_keeps_its_name(rule):
    rule.refuses(
        "file-read-before-written",
        """
        model = keras.Sequential()
        model.load_weights("tuned.ckpt")
        model.save_weights("tuned.ckpt")
        """,
        keras=3,
    )


def test_a_reader_of_other_files_too_gets_no_suffix(rule):
    rule.refuses(
        "call-takes-other-files",
        """
        model = keras.Sequential()
        model.save_weights("tuned.ckpt")
        for path in ("tuned.ckpt", "released.h5"):
            model.load_weights(path)
            tf.train.list_variables(path)
        """,
        keras=3,
    )


def test_a_checkpoint_that_tensorflow_reads_keeps_its_name(rule):
    rule.refuses(
        "path-has-other-use",
        """
        path = "run/best.ckpt"
        keras.Sequential().save_weights(path)
        print(tf.train.list_variables(path))
        """,
        keras=3,
    )


def test_a_glob_that_may_find_data_is_not_changed(rule):
    rule.refuses(
        "file-found-by-old-suffix",
        """
        import glob

        def keep(model, folder):
            model.save_weights(f"{folder}/best.hdf5")
            return glob.glob(f"{folder}/*.hdf5")
        """,
        keras=3,
    )


def test_loading_by_name_is_not_dropped(rule):
    rule.refuses("weights-loaded-by-name", 'keras.Sequential().load_weights("base.weights.h5", by_name=True)', keras=3)


def test_an_assertion_on_the_status_is_not_dropped(rule):
    rule.refuses(
        "load-status-asserted",
        """
        model = keras.Sequential()
        model.save_weights("best.ckpt")
        model.load_weights("best.ckpt").assert_consumed()
        """,
        keras=3,
    )


def test_a_status_that_is_returned_stays(rule):
    rule.refuses(
        "load-status-used",
        """
        def round_trip():
            model = keras.Sequential()
            model.save_weights("best.ckpt")
            status = model.load_weights("best.ckpt")
            return status.expect_partial()
        """,
        keras=3,
    )


def test_a_remote_folder_is_not_searched_with_glob(rule):
    rule.refuses(
        "latest-in-remote-folder",
        """
        model = keras.Sequential()
        model.save_weights("gs://bucket/run/best.ckpt")
        model.load_weights(tf.train.latest_checkpoint("gs://bucket/run"))
        """,
        keras=3,
    )


def test_the_latest_checkpoint_stays_where_tensorflow_restores_it(rule):
    rule.refuses(
        "latest-also-restored",
        """
        model = keras.Sequential()
        model.save_weights("run/best.ckpt")
        latest = tf.train.latest_checkpoint("run")
        model.load_weights(latest)
        tf.train.Checkpoint(model).restore(latest)
        """,
        keras=3,
    )


def test_weights_that_share_a_path_with_a_model_stay(rule):
    rule.refuses(
        "weights-path-also-whole-model",
        """
        model = keras.Sequential()
        model.save_weights("out/net")
        model.save("out/net")
        """,
        keras=3,
    )


@pytest.mark.parametrize(
    "setting",
    [
        "self.alone = name.endswith('.weights.h5')",
        "self.alone = False\n                if name.endswith('.weights.h5'): self.alone = True",
    ],
)
def test_a_save_that_a_flag_keeps_to_its_suffix_is_no_fault(rule, setting):
    code = f"""
        class Keep(keras.callbacks.Callback):
            def __init__(self, name="best.keras"):
                self.name = name
                {setting}

            def on_epoch_end(self, epoch, logs=None):
                if self.alone:
                    self.model.save_weights(self.name)
                else:
                    self.model.save(self.name)
        """
    assert rule.findings(code, keras=3) == []
    assert len(rule.findings(code.replace("name.endswith('.weights.h5')", "len(name) > 4"), keras=3)) == 1


@pytest.mark.parametrize(("pin", "is_said"), [("keras>=3.3", True), ("keras>=3.8", False)])
def test_a_fix_that_needs_a_later_keras_than_the_pins_says_so(rule, pin, is_said):
    code = """
        import keras

        model = keras.Sequential()
        model.save_weights("base.h5")
        model.load_weights("base.h5", by_name=True)
        """
    [finding] = rule.findings({"main.py": code, "requirements.txt": pin})
    assert ("needs Keras 3.8" in finding.help) == is_said


@pytest.mark.parametrize(("between", "count"), [("", 1), ("shutil.rmtree('run')", 2)])
def test_a_folder_is_made_once_unless_it_is_removed(rule, between, count):
    code = f"""
        import shutil

        model = keras.Sequential()
        model.save_weights("run/first.ckpt")
        {between}
        model.save_weights("run/second.ckpt")
        model.save_weights("run/second.ckpt")
        model.save_weights("run/third.ckpt")
        """
    fixed = rule.fixed(code, keras=3, unsafe=True)["main.py"]
    assert (fixed.count("makedirs"), fixed.count(".weights.h5")) == (count, 4)
    assert fixed.index("makedirs") < fixed.index("save_weights")


SAVER = """
import argparse, os

net = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
parser = argparse.ArgumentParser()
parser.add_argument("--run", type=int)
parser.add_argument("--start")
parser.add_argument("--pretrained")
parser.add_argument("--out")
args = parser.parse_args()
"""


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("net.save_weights(f'run/w_{args.run}')", 1),
        ("def keep(at: int):\n    net.save_weights(f'run/w_{at}')", 1),
        ("def keep(at):\n    net.save_weights(f'run/w_{at + 1}')", 1),
        ("def keep(at):\n    if at % 5 == 0:\n        net.save_weights('run/w_' + str(at))", 1),
        ("from tqdm import tqdm\nfor at in tqdm(range(9)):\n    net.save_weights(f'run/w_{at}')", 1),
        (
            "def keep(at):\n    net.save_weights(f'run/w_{at}')\n"
            "class Keeper(keras.callbacks.Callback):\n    def on_epoch_end(self, done, logs):\n        keep(done)",
            1,
        ),
        ("def keep(step):\n    net.save_weights(f'run/w_{step}')", 0),
        ("net.save_weights(f'run/w_{args.start}')", 0),
    ],
)
def test_a_path_ends_in_a_number_by_what_the_value_is_and_not_by_its_name(rule, code, count):
    assert len(rule.findings(SAVER + code, keras=3)) == count


@pytest.mark.parametrize(
    ("flag", "count"), [("keras.__version__ >= '3'", 0), ("hasattr(keras, 'ops')", 0), ("args.start", 1)]
)
def test_a_path_that_the_version_chooses_is_left(rule, flag, count):
    code = f"new = {flag}\nnet.save_weights('w.weights.h5' if new else 'w.ckpt')"

    assert len(rule.findings(SAVER + code, keras=3)) == count


START = """
def train(first, last):
    if first:
        net.load_weights(os.path.join({}, "net.ckpt"))
    net.save_weights(os.path.join(last, "net.ckpt"))
"""


def test_a_file_that_is_first_read_from_another_folder_keeps_its_name(rule):
    rule.refuses("file-read-before-written", SAVER + START.format("first"), keras=3)


@pytest.mark.parametrize(("folder", "left"), [("last", 0), ("args.pretrained", 1)])
def test_only_the_reader_of_its_own_file_is_renamed(rule, folder, left):
    fixed = rule.fixed(SAVER + START.format(folder), keras=3, unsafe=True)["main.py"]

    assert (fixed.count("net.ckpt"), fixed.count("net.weights.h5")) == (left, 2 - left)


def test_a_load_by_name_from_an_unknown_path(rule):
    code = """
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.save_weights("net.weights.h5")
    model.load_weights(input(), by_name=True)
    """
    rule.refuses("by-name-path-untraced", code, keras=3)
