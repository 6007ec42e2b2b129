"""Writes `api.json`: the public names of the Keras that runs this with their parameters, and its private paths."""

import importlib
import inspect
import json
from collections import defaultdict
from pathlib import Path

import tensorflow as tf

package = importlib.import_module(tf.keras.Model.__module__.partition(".")[0])


def public(module, prefix=""):
    for name in dir(module):
        member = None if name.startswith("_") or name in ("api", "keras", "protobuf", "src") else getattr(module, name)
        if inspect.ismodule(member):
            yield from public(member, f"{prefix}{name}.") if "keras" in member.__name__ else ()
        elif callable(member):
            yield prefix + name, member


def parameters(member):
    signature = inspect.signature(member.__init__ if inspect.isclass(member) else member)
    return [p.name for p in signature.parameters.values() if p.name != "self" and "VAR" not in p.kind.name]


api = {
    key: {name: parameters(each) for name, each in public(root)}
    for key, root in [("tensorflow.keras", tf.keras), ("keras", package)]
}
api["private"] = defaultdict(list)
for name, member in public(tf.keras):
    home = getattr(member, "__module__", "").partition(".src.")[2]
    if home:
        api["private"][f"{home}.{member.__name__}"].append(name)
Path("api.json").write_text(json.dumps(api))
