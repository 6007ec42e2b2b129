"""Runs the program on tf-keras, in an environment whose own Keras is Keras 3."""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..core import session


def install() -> None:
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    sys.meta_path.insert(0, _Aliases())


class _Aliases:
    """Makes `keras` another name for `tf_keras`."""

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in ("tensorflow", "keras") and not importlib.util.find_spec("tf_keras"):
            # tf-keras is released with each TensorFlow, and suits only that one.
            names = (each.metadata["Name"] or "" for each in importlib.metadata.distributions())
            found = [n for n in names if n.replace("_", "-") in ("tensorflow", "tensorflow-cpu", "tensorflow-macos")]
            version = importlib.metadata.version(found[0]) if found else ""
            session.end_run("no-keras-2", python=sys.executable, tensorflow=version)
        if name.partition(".")[0] != "keras":
            return None
        module = self._counterpart(name[len("keras") :])
        if module is None:
            return None
        return ModuleSpec(name, self, loader_state=module, is_package=hasattr(module, "__path__"))  # type: ignore[arg-type]

    @staticmethod
    def _counterpart(rest: str) -> ModuleType | None:
        # What was `keras.engine` until 2.12 has been under `src` since.
        for home in ("tf_keras", "tf_keras.src"):
            try:
                return importlib.import_module(home + rest)
            except ModuleNotFoundError as error:
                if not f"{home}{rest}.".startswith(f"{error.name}."):
                    raise
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = module.__spec__.loader_state
