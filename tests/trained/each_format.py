"""Run on Keras 3 beside what `zoo.py` wrote. Prints what becomes of each file, with the code and alone."""

import json
import tempfile

import keras
import numpy as np
import zoo

from savemend_verifier.probe.trained import converting, files

FILES = ("whole.h5", "whole.keras", "saved", "legacy.h5", "new.weights.h5", "checkpoint", "state")


def fate(name, path, with_code):
    factory, new = getattr(zoo, name), tempfile.mkdtemp() + "/new.keras"
    try:
        result = converting.convert(files.identify(path), new, factory if with_code else None, None, (), lambda _: None)
    except files.Refusal as refusal:
        return f"refused: {refusal}"
    model, inputs = factory()
    if with_code and name not in ("text", "compiled"):
        model.load_weights(new)
    else:
        model = keras.models.load_model(new)
    if not np.allclose(zoo.outputs(model, inputs), np.load(f"{name}/outputs.npy"), atol=1e-4):
        return "doubted" if result["doubts"] else "wrong"
    if name == "compiled" and any("came along" in note for note in result["notes"]):
        model.train_on_batch(inputs, inputs)
        return (
            "resumes" if np.allclose(zoo.outputs(model, inputs), np.load(f"{name}/stepped.npy"), atol=1e-5) else "wrong"
        )
    return "right"


names = "ladder", "blocks", "branches", "images", "recurrent", "gated", "masked", "text", "bytecode", "compiled"
cases = [(name, file, True) for name in names for file in FILES] + [
    (name, file, False) for name in names for file in FILES[:3]
]
fates = {
    f"{name} {file} {'code' if with_code else 'alone'}": fate(name, f"{name}/{file}", with_code)
    for name, file, with_code in cases
    if files.exists(f"{name}/{file}")
}
print(json.dumps(fates, indent=0))
