"""tf.Modules and exports that save well, and a program that would notice being checked."""

import random

import numpy as np
import tensorflow as tf


class Counter(tf.Module):
    def __init__(self):
        super().__init__()
        self.total = tf.Variable(0.0)
        self.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
        self.sizes = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["s", "m"], [1.0, 2.0]), 0.0)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def add(self, names):
        self.seen.insert(names, self.seen.lookup(names) + 1)
        return self.total.assign_add(tf.reduce_sum(self.sizes.lookup(names)))

    @tf.function(input_signature=[tf.TensorSpec([], tf.string)])
    def dump(self, path):
        tf.io.write_file(path, "state")
        return path


counter = Counter()
counter.add(["s", "m"])
tf.saved_model.save(counter, "counter")
assert counter.total.numpy() == 3 and counter.seen.lookup(tf.constant("s")) == 1 and counter.seen.size() == 2


class Line(tf.Module):
    def __init__(self):  # without the base's, as in TensorFlow's own examples
        self.slope = tf.Variable(tf.ones(3))
        self.order = tf.Variable([2, 0, 1], trainable=False)
        self.history = []
        self.last = None

    def __call__(self, inputs):
        if tf.reduce_sum(inputs) > 0:  # needs AutoGraph when it is traced
            inputs = inputs + tf.random.uniform(()) * 0
        return tf.gather(inputs * self.slope, self.order, axis=1)


class Logged(Line):
    def __call__(self, inputs):
        self.last = super().__call__(inputs)
        self.history.append(random.random() + np.random.random())
        return self.last


def draw():
    return random.random(), np.random.random(), tf.random.uniform(()).numpy()


def seed():
    random.seed(1), np.random.seed(1), tf.random.set_seed(1)


line = Logged()
last = line(tf.ones((2, 3)))
seed()
untouched = draw()
seed()
tf.train.Checkpoint(line).save("line/checkpoint")
assert draw() == untouched
assert line.last is last and len(line.history) == 1
assert line.slope.numpy().tolist() == [1, 1, 1] and line.order.numpy().tolist() == [2, 0, 1]

plain = Line()
serve = tf.function(plain, input_signature=[tf.TensorSpec([None, 3])])
tf.saved_model.save(plain, "line-export", signatures={"serve": serve})


class Pixels(tf.Module):
    def __init__(self):
        super().__init__()
        self.palette = tf.Variable(tf.ones((5, 3)))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def score(self, files):
        def color(file):
            return tf.reduce_mean(tf.cast(tf.io.decode_png(tf.io.decode_base64(file), 3), tf.float32), (0, 1))

        return tf.matmul(tf.map_fn(color, files, fn_output_signature=tf.float32), self.palette, transpose_b=True)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def score_records(self, records):
        features = {"color": tf.io.FixedLenFeature([3], tf.float32), "row": tf.io.FixedLenFeature([], tf.int64)}
        parsed = tf.io.parse_example(records, features)
        return parsed["color"] * tf.gather(self.palette, parsed["row"])

    @tf.function(input_signature=[tf.TensorSpec([None, 3])])
    def set_palette(self, colors):
        self.palette.assign(colors)


pixels = Pixels()
pixels.set_palette(tf.random.uniform((5, 3)))
tf.saved_model.save(pixels, "pixels")


class Dice(tf.Module):
    def __init__(self):
        super().__init__()
        self.bias = tf.Variable([[0.0, 1.0]])

    @tf.function(input_signature=[])
    def __call__(self):
        return tf.random.categorical(self.bias, 64)


tf.saved_model.save(Dice(), "dice")
thrown = Dice()
thrown()  # traced under the program's own seed
tf.saved_model.save(thrown, "thrown")

model = tf.keras.Sequential([tf.keras.Input((None, 2)), tf.keras.layers.Conv1D(2, 3), tf.keras.layers.Dropout(0.5)])
tf.saved_model.save(model, "convolution")
if hasattr(tf.keras, "export"):
    archive = tf.keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serve", lambda values: model(values), [tf.TensorSpec((None, 5, 2))])
    archive.write_out("archive")

teacher = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(momentum=0.5)


class Student(tf.keras.Model):
    """Its training step reads weights that are rightly not saved with it."""

    def __init__(self):
        super().__init__()
        self.dense = tf.keras.layers.Dense(1)

    def call(self, inputs):
        return self.dense(inputs)

    @tf.function
    def imitate(self, inputs):
        with tf.GradientTape() as tape:
            loss = tf.square(self(inputs) - teacher(inputs))
        gradients = tape.gradient(loss, self.weights)
        optimizer.apply_gradients((gradients[i], weight) for i, weight in enumerate(self.weights))
        return loss


student = Student()
student(tf.ones((1, 2)))
student.imitate(tf.ones((1, 2)))
student.save_weights("student.weights.h5")


class Player(tf.keras.Model):
    """Only its training uses the critic."""

    def __init__(self):
        super().__init__()
        self.dense = tf.keras.layers.Dense(1)
        critic = tf.keras.layers.Dense(1)
        self.criticize = lambda move: critic(move)

    def call(self, inputs, training=False):
        move = self.dense(inputs)
        if training:
            self.add_loss(tf.reduce_sum(self.criticize(move)))
        return move

    def save_weights(self, name):
        super().save_weights(f"{name}.weights.h5")

    def load_weights(self, name):
        super().load_weights(f"{name}.weights.h5")


player = Player()
player(tf.ones((1, 2)), training=True)
player.save_weights("player")

with tf.distribute.MirroredStrategy().scope():
    mirrored = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.BatchNormalization()])
mirrored.save_weights("mirrored.weights.h5")
