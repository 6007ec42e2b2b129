"""Which names the rules for saving and loading change, and which they must leave."""

import pytest

OPTIONS = ("--keras", "3", "--unsafe", "--select", "weights-path,save-format,saved-model")
HEAD = """import os
import sys

import tensorflow as tf

class Net(tf.keras.Model):
    pass

model = Net()
model(1.0)
"""


def fix(workspace, code):
    workspace.write("main.py", HEAD + code)
    report = workspace.report("fix", *OPTIONS)
    assert report["skipped"] == []
    return workspace.read("main.py").removeprefix(HEAD), [finding["help"] for finding in report["findings"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"w_%d.h5" % epoch', '"w_%d.weights.h5" % epoch'),
        ('"w_{}.ckpt".format(name)', '"w_{}.weights.h5".format(name)'),
        ('f"w_{epoch:02d}"', 'f"w_{epoch:02d}.weights.h5"'),
        ('os.path.join(folder, "w.hdf5")', 'os.path.join(folder, "w.weights.h5")'),
        ('os.getenv("WEIGHTS", "w.h5")', 'os.getenv("WEIGHTS", "w.weights.h5")'),
        ('"w_" + str(epoch)', '"w_" + str(epoch) + ".weights.h5"'),
    ],
)
def test_a_writer_and_its_reader_change_together(workspace, before, after):
    code = "def run(epoch: int, name, folder):\n    model.save_weights({0})\n    model.load_weights({0})\n"
    assert fix(workspace, code.format(before)) == (code.format(after), [])


@pytest.mark.parametrize(
    "code",
    [
        "def store(filepath):\n    model.save(filepath)\n    model.save_weights(filepath)\n",
        'model.load_weights("pretrained.h5", by_name=True)\n',
        'model.save("folder", zipped=False)\ntf.keras.models.load_model("folder")\n',
        'model.save_weights("big.weights.json", max_shard_size=1)\n',
        'def draw(image):\n    image.save("plot")\n',
        'import torch\ntorch.save(model, "model")\n',
        'def load(weights="imagenet"):\n    if weights != "imagenet":\n        model.load_weights(weights)\nload()\n',
    ],
)
def test_code_that_keras_3_may_run_has_no_finding(workspace, code):
    assert fix(workspace, code) == (code, [])


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ('model.load_weights("w.h5")\nmodel.save_weights("w.h5")\n', "before anything writes it"),
        ('model.save_weights("w.h5")\nmodel.load_weights("w.h5", by_name=True)\n', "loads by name"),
        ('model.save_weights("w.h5")\nos.system("scp w.h5 backup:")\n', "also names the file"),
        ('model.save_weights("old.h5")\nmodel.load_weights("old.h5")\n', "which exists"),
        ('model.save("served")\ntf.saved_model.load("served").encode(1.0)\n', "`encode`"),
    ],
)
def test_a_reader_that_cannot_follow_is_named(workspace, code, reason):
    workspace.write("old.h5", b"")
    fixed, [advice] = fix(workspace, code)
    assert fixed == code
    assert reason in advice and "main.py:" in advice


def test_pretrained_weights_of_the_same_name_keep_it(workspace):
    code = """def tune(settings, out):
    model.load_weights(os.path.join(settings["pretrained"], "w.h5"))
    model.save_weights(os.path.join(out, "w{}.h5"))
"""
    assert fix(workspace, code.format("")) == (code.format(".weights"), [])


def test_a_reader_with_an_unknown_path_is_listed(workspace):
    workspace.write("main.py", HEAD + 'model.save_weights("w.h5")\nmodel.load_weights(sys.argv[1])\n')
    [finding] = workspace.report("check", *OPTIONS)["findings"]
    assert finding["help"].endswith("can't be traced: main.py:12.")


def test_a_folder_that_is_served_stays_a_saved_model(workspace):
    workspace.write("Dockerfile", "FROM tensorflow/serving\nCOPY out/ranker /models/ranker/1\n")
    assert fix(workspace, 'model.save("out/ranker")\n') == ('model.export("out/ranker")\n', [])
