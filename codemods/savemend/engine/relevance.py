"""The one gate before the rules. It spares the files that are written for another framework."""

from pathlib import Path

from savemend.catalog.keras_api import words
from savemend.project import search
from savemend.project.index import Index, per_run

_OTHER_FRAMEWORKS = words("flax haiku jax mxnet paddle torch")
# With these, a file can save or load a Keras model that it is only handed.
_FILE_METHODS = words("export load_weights save save_weights")


def may_have_findings(index: Index, path: Path) -> bool:
    summary = index.summary(path)
    if _OTHER_FRAMEWORKS.isdisjoint(each.package for each in summary.imports) or path in index.evidence.paths:
        return True
    imported = {word for each in summary.imports for word in each.words}
    is_keras = any(map(_is_of_keras, summary.words)) or "*" in imported or not imported.isdisjoint(_passed_on(index))
    return is_keras or not _FILE_METHODS.isdisjoint(summary.attributes) or "call" in summary.words


@per_run
def _passed_on(index: Index) -> set[str]:
    """The names under which one file may import TensorFlow or Keras, or a part of them, from another."""
    imports = (each for summary in index.summaries.values() for each in summary.imports)
    names = {each.words[-1] for each in imports if _is_of_keras(each.package)}
    return set[str]().union(*(search.shared_spellings(index, name) for name in names))


def _is_of_keras(word: str) -> bool:
    return word.startswith(("keras", "tensorflow", "tf_keras"))
