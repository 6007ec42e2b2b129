"""What is remembered of the program's optimizers, and who hears of their gradients."""

from __future__ import annotations

import contextlib
import weakref
from typing import Any, Callable, MutableMapping, Sequence

from . import patching

# Given an optimizer and its gradients with their weights, it says whether they are to be applied.
Listener = Callable[[Any, Sequence["tuple[Any, Any]"]], bool]
KERAS_2 = [
    (("keras.optimizers.optimizer", "keras.optimizers.optimizer_experimental.optimizer"), "Optimizer"),
    (("keras.optimizers.legacy.optimizer_v2", "keras.optimizers.optimizer_v2.optimizer_v2"), "OptimizerV2"),
]

ignored_rates: MutableMapping[Any, Any] = weakref.WeakKeyDictionary()
first_configs: MutableMapping[Any, Any] = weakref.WeakKeyDictionary()  # before a callback can change the rate
listeners: list[Listener] = []  # only the last one hears


def install() -> None:
    for modules, cls in KERAS_2:
        patching.wrap_on_import(modules, f"{cls}.apply_gradients", _on_pairs)
    patching.wrap_on_import(KERAS_2[0][0], "_BaseOptimizer._process_kwargs", _on_old_keywords)
    patching.wrap_on_import("keras.optimizers.base_optimizer", "BaseOptimizer.apply", _on_gradients)


def remember(optimizer: Any) -> None:
    with contextlib.suppress(Exception):  # it has no config, or is no optimizer
        first_configs.setdefault(optimizer, optimizer.get_config())


def _on_old_keywords(process: patching.Function, optimizer: Any, kwargs: dict[str, Any]) -> Any:
    if "lr" in kwargs:
        ignored_rates[optimizer] = kwargs["lr"]
    return process(optimizer, kwargs)


def _on_pairs(apply: patching.Function, optimizer: Any, grads_and_vars: Any, *args: Any, **kwargs: Any) -> Any:
    pairs = list(grads_and_vars)
    return apply(optimizer, pairs, *args, **kwargs) if _is_to_be_applied(optimizer, pairs) else None


def _on_gradients(apply: patching.Function, optimizer: Any, grads: Any, trainable_variables: Any = None) -> Any:
    weights = getattr(optimizer, "_trainable_variables", ()) if trainable_variables is None else trainable_variables
    is_wanted = _is_to_be_applied(optimizer, list(zip(grads, weights)))
    return apply(optimizer, grads, trainable_variables) if is_wanted else None


def _is_to_be_applied(optimizer: Any, pairs: Sequence[tuple[Any, Any]]) -> bool:
    if not listeners:
        return True
    heard = listeners[:]
    listeners.clear()  # a listener may apply gradients itself
    try:
        return heard[-1](optimizer, pairs)
    finally:
        listeners[:] = heard
