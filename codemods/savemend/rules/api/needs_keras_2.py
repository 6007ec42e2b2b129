"""The project needs Keras 2, so it can't be ported.

TensorFlow Recommenders, Ranking, Lattice, Decision Forests, Agents and Model Optimization are built on Keras 2, as are
`hub.KerasLayer`, `tfp.layers` and the TensorFlow models of transformers. Their layers can't be mixed with those of
Keras 3. A project that imports `tf_keras`, or sets `TF_USE_LEGACY_KERAS`, has chosen Keras 2 itself.

Such a project still runs on a current TensorFlow. Install the `tf-keras` release that has TensorFlow's version number,
and choose it before TensorFlow is imported.

Before:

    $ python train.py

After:

    $ TF_USE_LEGACY_KERAS=1 python train.py

There is one finding for the project, and no fix. The other `keras3` rules leave the project alone, and the remaining
rules take Keras 2 as its target. An import whose failure the code tolerates doesn't count. A notebook ties only itself,
what it imports or runs, and what it shares a model file with, and has a finding of its own.
"""

from collections.abc import Iterator

from savemend.project import anchors
from savemend.rules import Fault, declined
from savemend.syntax.module import Module

GROUP = "keras3"
_BY_HAND = (
    "To stay on Keras 2, install `tf-keras` and set `TF_USE_LEGACY_KERAS=1` before TensorFlow is imported. "
    "To port the project, first do without this."
)


def check(module: Module) -> Iterator[Fault]:
    first = anchors.first(module.index)
    is_first = first and (first.path == module.path or {first.path, module.path} <= set(module.index.notebooks))
    for node, what in anchors.in_module(module)[:1] if is_first else ():
        scope = "notebook" if module.path in module.index.notebooks else "project"
        message = f"`{what}` ties this {scope} to Keras 2, so the `keras3` rules leave all of it alone."
        yield Fault(node, message, _BY_HAND, declined("tied-to-keras-2", "no rewrite makes it work with Keras 3"))
