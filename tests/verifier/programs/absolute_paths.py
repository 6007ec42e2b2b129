"""Saves over earlier models in the folder that it is given, then reads back what it saved."""

import glob
import os
import sys

import numpy as np
import tensorflow as tf

x = np.ones((1, 2), "float32")
model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
kernel = model.get_weights()[0]


def check_restored(restore):
    model.set_weights([kernel + 1, np.zeros(1)])
    restore()
    np.testing.assert_array_equal(model.get_weights()[0], kernel)


for folder in sys.argv[1:]:
    model.save(f"{folder}/model.keras")
    np.testing.assert_array_equal(tf.keras.models.load_model(f"{folder}/model.keras")(x), model(x))

    model.save_weights(f"{folder}/new.weights.h5")
    [found] = glob.glob(f"{folder}/*.weights.h5")
    check_restored(lambda: model.load_weights(found))  # noqa: B023

    tf.saved_model.save(model, f"{folder}/export")
    assert os.path.getsize(f"{folder}/export/saved_model.pb") > 100
    [served] = tf.saved_model.load(f"{folder}/export").signatures["serving_default"](tf.constant(x)).values()
    np.testing.assert_allclose(served, model(x), rtol=1e-5)

    checkpoint = tf.train.Checkpoint(model=model)
    manager = tf.train.CheckpointManager(checkpoint, f"{folder}/steps", max_to_keep=1)
    assert manager.latest_checkpoint == f"{folder}/steps/ckpt-7"
    assert manager.save() == tf.train.latest_checkpoint(f"{folder}/steps") == f"{folder}/steps/ckpt-1"
    assert not tf.io.gfile.exists(f"{folder}/steps/ckpt-7.index")
    check_restored(lambda: checkpoint.restore(manager.latest_checkpoint))  # noqa: B023

    tf.saved_model.save(model, f"{folder}/versions/1")
    assert os.listdir(f"{folder}/versions") == ["1"]
    tf.io.gfile.rmtree(f"{folder}/export")

with tf.summary.create_file_writer(f"{sys.argv[-1]}/logs").as_default():
    tf.summary.write("loss", 1.0, step=0)
