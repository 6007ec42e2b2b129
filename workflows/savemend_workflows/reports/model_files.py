"""What is said of a model file that was inspected or converted."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from savemend_verifier.results import Conversion
from savemend_workflows.inspection import FACTORY, Inspection
from savemend_workflows.reports.terminal import counted

_FORMATS = {
    "h5": "legacy HDF5",
    "weights-h5": ".weights.h5",
    "keras": ".keras archive",
    "checkpoint": "TensorFlow checkpoint",
    "saved-model": "SavedModel",
}


def of_inspection(found: Inspection) -> Iterator[str]:
    yield f"{found.path}: {_FORMATS[found.format]}, {'a whole model' if found.holds == 'model' else 'weights only'}"
    rows = {
        "Written by": found.written_by,
        "Custom classes": ", ".join(found.custom_classes),
        "Lambdas": ", ".join(found.lambdas),
        "Note": " ".join(found.remarks),
        "Load with": found.load,
        "For Keras 3": found.convert,
    }
    yield from (f"  {title}: {words}" for title, words in rows.items() if words)
    if found.convert and found.convert.endswith(FACTORY):
        yield f"  {FACTORY} is a function of the migrated code that returns the model, or (model, inputs)."


def proof(conversion: Conversion) -> str:
    placed = f"{counted(conversion.weights, 'weight')} placed"
    if conversion.reference is None:
        return f"{placed}, not compared: {conversion.why_not}."
    return f"{placed}. The outputs are {conversion.reference}, to within {conversion.largest_error:.1g}."


def fields(conversion: Conversion) -> dict[str, Any]:
    return asdict(conversion) | {"old": str(conversion.old), "new": str(conversion.new)}
