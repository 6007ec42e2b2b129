"""`tensorflow_addons` is imported, which fails on Keras 3.

Keras now has many of its symbols, some with other defaults or another order of arguments.

Before:

    import tensorflow_addons as tfa

    x = tfa.layers.InstanceNormalization()(tfa.activations.gelu(x))

After:

    x = layers.GroupNormalization(groups=-1)(keras.activations.gelu(x, approximate=True))

The import goes once nothing uses it, and each symbol that has no successor is reported. The fix is safe where the
successor computes the same and keeps its names. It is unsafe for `AdamW`, whose decay Keras multiplies by the learning
rate, wherever a default or a registered name changes, and in a project that loads models, whose files may hold an
addon. An import whose failure the code tolerates is left alone.
"""

from collections.abc import Iterator

from savemend.catalog.old_paths import Fate
from savemend.rules import Fault, quoted
from savemend.rules.api import _stale_faults, _stale_names
from savemend.syntax.module import Module

GROUP = "keras3"


def check(module: Module) -> Iterator[Fault]:
    found = (stale for stale in _stale_names.in_file(module.tree) if stale.verdict.fate is Fate.ADDON)
    for group in _stale_faults.grouped(found):
        yield Fault(group.node, f"{quoted(group.paths)} can't be imported on Keras 3.", group.advice, group.fix)
