"""Says what an error of TensorFlow or Keras means, where its own words don't."""

import re
from typing import NamedTuple


class Cause(NamedTuple):
    name: str
    symptom: str  # a pattern for the error's text
    explanation: str
    only_at_load: bool = False  # since any wrong call of a constructor raises the same


# The first that matches counts, so an error comes before one that may wrap it.
CAUSES = (
    Cause(
        "path-suffix",
        r"must end in `\.(weights\.h5|keras)`|Invalid filepath extension|save_format`? argument|argument 'save_format'"
        r"|argument\(s\) are not supported: \[",
        "Keras 3 takes the format from the suffix: .keras for a model and .weights.h5 for weights. A SavedModel "
        "comes from model.export.",
    ),
    Cause(
        "not-a-keras-file",
        r"File format not supported|Unable to create a (TF-)?Keras model from SavedModel|'_UserObject' object",
        "The file is a SavedModel or a checkpoint, from which this loader can't make a Keras model.",
    ),
    Cause(
        "subclass-in-h5",
        r"HDF5 format requires the model to be a Functional",
        "An .h5 file can't describe a subclassed model. Save it as .keras, or save only its weights.",
    ),
    Cause(
        "python-lambda",
        r"deserialization of a `?Lambda`? layer|encountered when calling Lambda.*name '\w+' is not defined",
        "A Lambda layer's function is saved as bytecode, without its globals, and safe mode refuses it.",
    ),
    Cause(
        "lambda-variables",
        r"Variables were (created within|used) a Lambda layer",
        "A Lambda layer doesn't hold the variables that its function makes or uses.",
    ),
    Cause(
        "unknown-object",
        r"Could not locate (class|function)|Cannot deserialize object of type|Could not interpret \w+ .*identifier"
        r"|Unknown (layer|\w+ function|metric|initializer|regularizer|constraint|optimizer|object|decay)\b",
        "The file holds only the name of a custom class or function. The loader neither imports a registered one "
        "of that name, nor passes one in custom_objects.",
    ),
    Cause(
        "no-config",
        r"was created by passing|must override `?get_config|Unable to revive model from config"
        r"|(__init__|<lambda>)\(\) missing \d+ required",
        "Keras rebuilds an object by passing its get_config() to its constructor, and that config lacks arguments.",
        only_at_load=True,
    ),
    Cause(
        "no-kwargs",
        r"__init__\(\) got an unexpected keyword argument '(name|trainable|dtype)'",
        "Keras passes name, trainable and dtype to the constructor that it calls at load, which doesn't take them.",
        only_at_load=True,
    ),
    Cause(
        "unknown-argument",
        r"Keyword argument not understood|Unrecognized keyword arguments|keras\.[\w.]+__init__\(\) got ",
        "A constructor is given an argument that it doesn't take on this Keras, by the code or by a saved config.",
    ),
    Cause(
        "config-value",
        r"Cannot serialize object|not JSON Serializable|Unable to serialize .* to JSON|get_config\(\) missing 1"
        r"|unsupported type \(<class '(dict|[\w.]*TrackedDict)'>\)",
        "A config holds a value that doesn't survive JSON, such as a tensor, a class or a function.",
    ),
    Cause(
        "not-built",
        r"was never built|expected 0 variables, but received|has not (yet )?(been built|created its variables)"
        r"|input shapes? (have not been set|is not available)|cannot build your model by calling `build`",
        "A layer has no weights until it is built or called, and this one was neither.",
    ),
    Cause(
        "other-weights",
        r"expected \d+ variables, but received|(Layer|Weight) count mismatch|Shape mismatch",
        "The model that is built at load has other weights than the one that was saved.",
    ),
    Cause(
        "weight-name",
        r"name already exists|'NoneType' object has no attribute 'replace'",
        "This format stores weights by name, and one has no name, or the name of another.",
    ),
    Cause(
        "untracked",
        r"references an '?untracked'? resource|saved object doesn't track",
        "A SavedModel holds only what it can reach through the attributes of the saved object.",
    ),
    Cause(
        "changed-container",
        r"Unable to save the object .*\(a (list|dictionary) wrapper",
        "TensorFlow can't follow a list of layers after an element is replaced, or a dict with keys that aren't "
        "strings.",
    ),
    Cause(
        "stateful-dataset",
        r"Failed to serialize the input pipeline graph",
        "The model holds a dataset that reads variables, as a retrieval metric's candidates do.",
    ),
    Cause(
        "symbolic-tensor",
        r"KerasTensor (cannot be used as input|is symbolic)|TypeSpec for <?KerasTensor|You are passing KerasTensor"
        r"|automatically infer the shape of the Lambda",
        "A symbolic tensor of a functional model can be given only to a layer or a Keras op, as one of its inputs.",
    ),
    Cause(
        "late-state",
        r"cannot add new elements of state|only supports singleton tf.Variables|could not be lifted out of",
        "A layer or variable is made while the model is being called or traced, where Keras can't keep it.",
    ),
    Cause(
        "shape-type",
        r"'(list|tuple)' object has no attribute '(rank|as_list|ndims)'|can only concatenate list \(not \"tuple\"\)",
        "A shape is a plain tuple on Keras 3, and a list once it has been through a file, but no TensorShape.",
    ),
    Cause("slash-in-name", r"cannot contain character `/`", "Keras 3 keeps / for the paths of weights."),
    Cause(
        "empty-table",
        r"Table not initialized|must set the layer's vocabulary",
        "A lookup layer has no vocabulary: what adapt() learns is no weight, and this file doesn't hold it.",
    ),
    Cause(
        "removed-api",
        r"(No module named|AttributeError: module|cannot import name '\w+' from) '(tensorflow\.)?keras\.\w"
        r"|No module named 'tensorflow_addons'",
        "This release of Keras has removed or moved that part of its API.",
    ),
)


def cause_of(message: str, *, at_load: bool = True) -> Cause | None:
    """`at_load` says whether the error came from writing or reading a config."""
    return next((c for c in CAUSES if (at_load or not c.only_at_load) and re.search(c.symptom, message)), None)
