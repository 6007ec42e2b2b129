"""Prepares data in the folder that it is given, with TensorFlow's own file functions, and trains on it."""

import os
import sys
import tarfile

import tensorflow as tf

top = sys.argv[1]
gfile = tf.io.gfile


def values(dataset):
    return sorted(dataset.as_numpy_iterator())


gfile.makedirs(f"{top}/texts/bad")
with gfile.GFile(f"{top}/texts/bad/1.txt", "w") as file:
    file.write("later")
with gfile.GFile(f"{top}/lines.txt", "a") as file:
    file.write("\nappended")
gfile.copy(f"{top}/texts/bad/1.txt", f"{top}/copy.txt")
gfile.rename(f"{top}/copy.txt", f"{top}/texts/good/2.txt")
gfile.rmtree(f"{top}/old")
assert not gfile.exists(f"{top}/old/deep/notes.txt")
assert sorted(gfile.glob(f"{top}/texts/*/[12].txt")) == [f"{top}/texts/bad/1.txt", f"{top}/texts/good/2.txt"]

texts = [b"earlier", b"later", b"later"]
assert values(tf.data.Dataset.list_files(f"{top}/texts/*/*.txt").map(tf.io.read_file)) == texts
assert [
    text for text, _ in values(tf.keras.utils.text_dataset_from_directory(f"{top}/texts", batch_size=None))
] == texts
names = tf.data.Dataset.from_tensor_slices([f"{top}/lines.txt"])
assert values(names.interleave(tf.data.TextLineDataset)) == [b"appended", b"earlier"]
with tf.io.TFRecordWriter(f"{top}/part.tfrecord") as writer:
    writer.write(b"record")
assert values(tf.data.TFRecordDataset([f"{top}/part.tfrecord"]).cache(f"{top}/cache")) == [b"record"]
tf.data.Dataset.range(2).save(f"{top}/saved")
assert values(tf.data.Dataset.load(f"{top}/saved")) == [0, 1]

with tarfile.open(f"{top}/texts.tar", "w") as archive:
    archive.add(f"{top}/texts", "texts")
download = tf.keras.utils.get_file("savemend-texts.tar", f"file://{top}/texts.tar", extract=True)
assert download.startswith(os.path.expanduser("~"))
assert os.path.exists(download)

model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
callbacks = [
    tf.keras.callbacks.CSVLogger(f"{top}/history.csv"),
    tf.keras.callbacks.TensorBoard(f"{top}/board"),
    tf.keras.callbacks.ModelCheckpoint(f"{top}/new/best.weights.h5", save_weights_only=True),
]
gfile.makedirs(f"{top}/new")
model.fit(tf.ones((4, 1)), tf.ones((4, 1)), callbacks=callbacks, verbose=0)
assert {"board", "history.csv", "new"} <= set(os.listdir(top))

# No TensorFlow has this file system, so only a redirected write can succeed.
remote = "nowhere://bucket/run"
gfile.copy(f"{top}/history.csv", f"{remote}/history.csv")
gfile.rmtree(f"{remote}/steps")
checkpoint = tf.train.Checkpoint(model=model)
checkpoint.read(checkpoint.write(f"{remote}/steps/last")).assert_consumed()
assert sorted(gfile.listdir(remote)) == ["history.csv", "steps"]
