import tensorflow as tf

WRITER = tf.summary.create_file_writer("logs")


def record(name, value):
    with WRITER.as_default():
        tf.summary.scalar(name, value, step=0)
