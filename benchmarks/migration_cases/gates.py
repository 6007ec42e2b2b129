"""What one model must get through. Each stage is a generator that names a gate, then tries it."""

import importlib.util
import pickle
import sys
import zlib
from pathlib import Path

import numpy as np
import tensorflow as tf
from stand_ins import standing_in
from tensorflow import keras

KERAS_3 = hasattr(keras, "ops")
SERVED_BATCH = 3
TOLERANCE = 1e-4  # of the largest output


class GateError(Exception):
    """A wrong result, where TensorFlow raised nothing."""


def reference(job):
    """Leaves what `original` compares with. It asks for no more than a forward pass."""
    yield "imports"
    driver = _import_driver(job)
    yield "builds"
    model, inputs, *_ = _build(driver, job)
    read = _variables_read(model, inputs)
    _set_by_shape(read)
    outputs = _outputs(model(inputs, training=False))
    for output in outputs:
        if not np.ptp(output, axis=0).max() > 10 * TOLERANCE * np.abs(output).max():
            raise GateError("the outputs barely depend on the inputs, so comparing them would show nothing")
    _write(job["reference"], (_shapes(read), outputs))


def original(job):
    yield "imports"
    driver = _import_driver(job)

    yield "builds"
    model, inputs, *targets = _build(driver, job)
    read = _variables_read(model, inputs)

    yield "tracks weights"
    tracked = {id(weight.value if KERAS_3 else weight) for weight in model.trainable_weights}
    if hidden := [variable for variable in read if id(variable) not in tracked]:
        raise GateError(f"{len(hidden)} of {len(read)} variables are not in trainable_weights: {_shapes(hidden)}")

    yield "same outputs"
    shapes, expected = _read(job["reference"])
    # Equal shapes get equal values, so only this shows a weight that is no longer shared.
    if _shapes(read) != shapes:
        raise GateError(f"it reads variables of shapes {_shapes(read)}, and on Keras 2 of {shapes}")
    _set_by_shape(read, error=job.get("error", 0))
    _compare(model(inputs, training=False), expected)
    if job.get("parity_only"):
        return

    yield "trains"
    _train(model, inputs, targets, read)

    yield "saves"
    # Each gets its own values now, so that a file that mixes two up doesn't pass.
    for seed, variable in enumerate(read):
        variable.assign(_values(variable, seed))
    arrays = tf.nest.map_structure(lambda tensor: tensor.numpy(), inputs)
    _write("expected.pickle", (arrays, _outputs(model(inputs, training=False))))
    model.save("model.keras")

    yield "exports"
    # Keras 3 would guess float32 for each input of a subclassed model. Keras 2 takes no signature.
    specs = tf.nest.map_structure(lambda tensor: tf.TensorSpec((None, *tensor.shape[1:]), tensor.dtype), inputs)
    model.export("exported", **({"input_signature": [specs]} if KERAS_3 else {}))


def reloaded(job):
    yield "reloads"
    _import_driver(job)
    inputs, expected = _read("expected.pickle")
    model = keras.models.load_model("model.keras", safe_mode=True)
    _compare(model(tf.nest.map_structure(tf.constant, inputs), training=False), expected)


def served(job):
    """Without the release, as a server would."""
    yield "serves"
    inputs, expected = _read("expected.pickle")
    exported = tf.saved_model.load("exported")
    fewer = tf.nest.map_structure(lambda array: tf.constant(array[:SERVED_BATCH]), inputs)
    _compare(exported.serve(fewer), [output[:SERVED_BATCH] for output in expected])


def _import_driver(job):
    """Imports the release. A driver defines no class and registers nothing, so this gives a loader no help."""
    sys.path[:0] = job["path"]
    spec = importlib.util.spec_from_file_location("driver", job["driver"])
    driver = importlib.util.module_from_spec(spec)
    with standing_in(job["stand_ins"]):
        spec.loader.exec_module(driver)
    return driver


def _build(driver, job):
    model, arrays, *targets = getattr(driver, job["model"])()
    inputs = tf.nest.map_structure(tf.constant, arrays)
    model(inputs, training=False)
    return model, inputs, *targets


def _variables_read(model, inputs):
    """The trainable ones, whether or not the model knows of them."""
    with tf.GradientTape() as tape:
        model(inputs, training=False)
    return list(tape.watched_variables())


def _shapes(variables):
    return sorted(tuple(variable.shape) for variable in variables)


def _set_by_shape(variables, error=0):
    """Names and order differ between the generations, and a migration may change both."""
    for variable in variables:
        seed = zlib.crc32(str(tuple(variable.shape)).encode())
        variable.assign(_values(variable, seed) + error * _values(variable, seed // 2))


def _values(variable, seed):
    """Of a size that keeps activations alive: a vector may be a normalisation's scale."""
    shape = tuple(variable.shape)
    noise = np.random.RandomState(seed).standard_normal(shape)
    values = noise / np.sqrt(np.prod(shape[:-1])) if len(shape) > 1 else 0.5 + 0.25 * noise
    return np.asarray(values, variable.dtype.as_numpy_dtype)


def _train(model, inputs, targets, variables):
    if not targets:
        model.compile("sgd", "mse")
        targets = [tf.nest.map_structure(tf.zeros_like, model(inputs, training=False))]
    before = [variable.numpy() for variable in variables]
    history = model.fit(inputs, tf.nest.map_structure(tf.constant, targets[0]), shuffle=False, verbose=0)
    if not np.isfinite(history.history["loss"]).all():
        raise GateError(f"the loss is {history.history['loss']}")
    if all(np.array_equal(old, variable.numpy()) for old, variable in zip(before, variables, strict=True)):
        raise GateError("no weight changed")


def _outputs(structure):
    return [np.asarray(tensor) for tensor in tf.nest.flatten(structure)]


def _compare(structure, expected):
    actual = _outputs(structure)
    if (shapes := [array.shape for array in actual]) != (wanted := [array.shape for array in expected]):
        raise GateError(f"the outputs have shapes {shapes}, not {wanted}")
    for got, want in zip(actual, expected, strict=True):
        difference = np.abs(got - want).max() / np.abs(want).max()
        if not difference <= TOLERANCE:  # NaN too
            raise GateError(f"the outputs differ by {difference:.2g} of their size")


class _ArraysAsLists(pickle.Pickler):
    """NumPy 1 and 2 don't read each other's pickles."""

    def reducer_override(self, value):
        return (_array, (value.tolist(), value.dtype.str)) if isinstance(value, np.ndarray) else NotImplemented


def _array(items, dtype):
    return np.array(items, dtype)


def _write(path, value):
    with Path(path).open("wb") as file:
        _ArraysAsLists(file).dump(value)


def _read(path):
    return pickle.loads(Path(path).read_bytes())
