"""Holds the tables of moved and removed names against the Keras that runs this. `tables.json` lies beside it."""

import importlib
import json
from pathlib import Path

import tensorflow as tf

keras = tf.keras
tables = json.loads(Path("tables.json").read_text())
is_keras_3 = hasattr(keras, "ops")
wrong = []


def find(path):
    """What `path` names, by attributes or else by imports, or None."""
    parts = path.split(".")
    found = importlib.import_module(parts[0])
    for length, part in enumerate(parts[1:], 2):
        try:
            found = getattr(found, part, None) or importlib.import_module(".".join(parts[:length]))
        except ImportError:
            return None
    return found


def expect(package, names, exists):
    wrong.extend(
        f"{package}.{name}: exists is not {exists}" for name in names if bool(find(f"{package}.{name}")) != exists
    )


def raises(function):
    try:
        function()
    except ImportError:
        return True
    return False


expect("tensorflow.keras", tables["kept"], True)
expect("tensorflow.python.keras", tables["helpers"], True)
expect("tensorflow.keras", set(tables["successors"]) - set(tables["only_on_keras_3"]), True)
expect("tensorflow.keras", tables["only_on_keras_3"], is_keras_3)
expect("tensorflow.keras", tables["in_tensorflow"].values(), True)

inputs = keras.Input((1,))
dense = keras.layers.Dense(1)
model = keras.Model(inputs, dense(inputs))
examples = {"LAYER": dense, "MODEL": model, "METRIC": keras.metrics.Mean(), "OPTIMIZER": keras.optimizers.SGD()}
for sort, members in tables["members"].items():
    for name, successor in members.items():
        if is_keras_3 and name not in tables["partly_kept"] and hasattr(examples[sort], name):
            wrong.append(f"{sort} still has {name}")
        if successor["name"] and not hasattr(examples[sort], successor["name"].partition(".")[0]):
            wrong.append(f"{sort} has no {successor['name']}")

if is_keras_3:
    expect("keras", tables["only_in_tensorflow"], False)
    expect("keras", set(tables["kept"]) - set(tables["only_in_tensorflow"]), True)
    expect("tensorflow.keras", tables["in_tensorflow"], False)
    expect("keras", tables["in_bare_keras"].values(), True)
    for package in ("keras", "tensorflow.keras"):
        expect(package, [*tables["removed"], *tables["old_modules"]], False)
    expect("keras.src", tables["still_in_src"], True)
    expect("keras.src", {*tables["old_modules"], *tables["gone_from_src"]} - set(tables["still_in_src"]), False)
    wrong += [f"{name} works" for name in tables["stubs"] if not raises(find(f"keras.{name}"))]
else:
    renamed = {**tables["in_tensorflow"], **tables["in_bare_keras"]}
    same = {old: find(f"tensorflow.keras.{old}") is find(f"tensorflow.keras.{new}") for old, new in renamed.items()}
    wrong += [f"{old} is not {renamed[old]}" for old in same if not same[old]]

assert not wrong, "\n".join(wrong)
