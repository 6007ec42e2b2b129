"""Runs a `main.py`, catches the models that it uses, and writes or loads their files in every format.

`write` records what each model answers. `load` says of each file whether it is `right`, `wrong` or `refused`.
"""

import contextlib
import hashlib
import json
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

keras = tf.keras
IS_KERAS_3 = hasattr(keras, "ops")


def load_whole(model, path):
    options = {"safe_mode": False} if path.endswith(".keras") else {}
    return keras.models.load_model(path, custom_objects=own_classes(), compile=False, **options)


def load_weights(model, path):
    model.load_weights(path)
    return model


def read_checkpoint(model, path):
    tf.train.Checkpoint(model=model).read(path).expect_partial()
    return model


def save_weights(model, path):
    model.save_weights(path)


def save_whole(model, path):
    model.save(path)


FORMATS = {
    "whole.h5": (save_whole, load_whole),
    "whole.keras": (save_whole, load_whole),
    "only.weights.h5": (save_weights, load_weights),
    "object-checkpoint": (lambda model, path: tf.train.Checkpoint(model=model).write(path), read_checkpoint),
}
# Keras 3 writes no others but `export`, which is loaded without the project's code.
if not IS_KERAS_3:
    FORMATS |= {
        "only.h5": (save_weights, load_weights),
        "keras-checkpoint": (save_weights, load_weights),
        "saved-model": (lambda model, path: model.save(path, include_optimizer=False), load_whole),
    }


class Program:
    """What `main.py` made, whether it ran to its end or not."""

    def __init__(self):
        self.models, self._variables, self._depth = {}, [], 0
        with tf.variable_creator_scope(self._note_variable), self._watching(), contextlib.suppress(BaseException):
            runpy.run_path("main.py", run_name="__main__")

    def _note_variable(self, create, **arguments):
        variable = create(**arguments)
        self._variables.append((variable, variable.numpy() if tf.executing_eagerly() else None))
        return variable

    @contextlib.contextmanager
    def _watching(self):
        call, save = keras.Model.__call__, keras.Model.save

        def watched_call(model, *arguments, **keywords):
            self._depth += 1
            try:
                outputs = call(model, *arguments, **keywords)
            finally:
                self._depth -= 1
            if arguments and not self._depth and not any(map(is_symbolic, tf.nest.flatten(arguments[0]))):
                self._note_model(model, arguments[0])
            return outputs

        def watched_save(model, *arguments, **keywords):
            if inputs := getattr(model, "inputs", None):
                self._note_model(model, inputs if len(inputs) > 1 else inputs[0])
            return save(model, *arguments, **keywords)

        keras.Model.__call__, keras.Model.save = watched_call, watched_save
        yield
        keras.Model.__call__, keras.Model.save = call, save

    def _note_model(self, model, inputs):
        # Later ones of one name are mostly the program's own reloads.
        self.models.setdefault(re.sub(r"\W|_\d+$", "", model.name), (model, tf.nest.map_structure(example, inputs)))

    def state(self, model):
        """Its weights, and every variable that could be trained or that the program has changed."""
        hidden = [v for v, first in self._variables if v.trainable or not np.array_equal(first, v.numpy())]
        return list({id(v): v for v in (*hidden, *listed(model))}.values())

    def scramble(self, model, seed):
        """A model that keeps its initial values survives a trip that loses them."""
        random = np.random.default_rng(seed)
        for variable in self.state(model):
            if variable.dtype.is_floating:
                variable.assign(random.uniform(0.05, 0.6, variable.shape).astype(variable.dtype.as_numpy_dtype))


def is_symbolic(tensor):
    return "KerasTensor" in type(tensor).__name__


def example(tensor):
    if isinstance(tensor, np.ndarray | np.generic | int | float) or (hasattr(tensor, "__array__") and is_eager(tensor)):
        values = np.asarray(tensor)
    else:
        values = np.zeros([size or 2 for size in tensor.shape], tf.as_dtype(tensor.dtype).as_numpy_dtype)
    # Inputs that are all alike would hide a swap.
    is_float = values.dtype.kind == "f"
    return np.random.default_rng(0).uniform(-1, 1, values.shape).astype("float32") if is_float else values


def is_eager(tensor):
    return tf.is_tensor(tensor) and not is_symbolic(tensor) and not tf.is_symbolic_tensor(tensor)


def listed(model):
    return [weight.value if IS_KERAS_3 else weight for weight in model.weights]


def own_classes():
    found = [keras.layers.Layer]
    for cls in found:
        found += cls.__subclasses__()
    libraries = ("keras", "tf_keras", "tensorflow")
    return {cls.__name__: cls for cls in reversed(found) if not cls.__module__.startswith(libraries)}


def answer(model, inputs):
    keras.utils.set_random_seed(0)
    outputs = tf.nest.flatten(model(tf.nest.map_structure(tf.constant, inputs)))
    return np.concatenate([np.ravel(output).astype("float64") for output in outputs])


def remakes_weights(model, inputs):
    """Under one seed such a model repeats its answer, which its file then only seems to hold."""
    made = []

    def note(create, **arguments):
        made.append(create(**arguments))
        return made[-1]

    with tf.variable_creator_scope(note):
        answer(model, inputs)
    return any(variable.trainable for variable in made)


def digests(variables):
    return sorted(hashlib.sha1(v.numpy().tobytes()).hexdigest() for v in variables if v.dtype.is_floating)


def write(folder):
    program, written = Program(), {}
    for name, (model, inputs) in program.models.items():
        with contextlib.suppress(Exception):  # a model that can't run has no files to lose
            answer(model, inputs)
            program.scramble(model, seed=1)
            formats = []
            for form, (save, _) in FORMATS.items():
                with contextlib.suppress(Exception):
                    save(model, f"{folder}/{name}-{form}")
                    formats.append(form)
            state = digests(program.state(model))
            written[name] = {"formats": formats, "state": state, "answer": answer(model, inputs).tolist()}
    return written


def load(folder):
    program, outcomes = Program(), {}
    for name, written in json.loads(Path(folder, "write.json").read_text()).items():
        model, inputs = program.models[name]
        for form in written["formats"]:
            program.scramble(model, seed=2)
            try:
                loaded = FORMATS[form][1](model, f"{folder}/{name}-{form}")
                found = answer(loaded, inputs)
            except Exception as error:
                outcomes[f"{name}-{form}"] = {"verdict": "refused", "error": repr(error)[:300]}
                continue
            expected = np.array(written["answer"])
            is_right = found.shape == expected.shape and np.allclose(found, expected, 1e-4, 1e-6, equal_nan=True)
            restored = sorted(set(digests(listed(loaded))) & set(written["state"]))
            if remakes_weights(loaded, inputs):  # its other weights were trained against noise
                is_right, restored = False, []
            outcomes[f"{name}-{form}"] = {"verdict": "right" if is_right else "wrong", "restored": restored}
    return outcomes


def main(action, folder):
    sys.argv = ["main.py"]
    result = {"write": write, "load": load}[action](folder)
    Path(folder, f"{action}.json").write_text(json.dumps(result))
