"""Chooses the device, and reports the runtime."""

from __future__ import annotations

import atexit
import os
import sys
from types import ModuleType
from typing import Any, Iterable

from . import patching, session

_choice = {"hide_gpus": False, "settled": False}


def install() -> None:
    _choice["hide_gpus"] = session.settings().device == "cpu"
    patching.after_import("tensorflow", _on_import)
    # Asking for devices any earlier would start CUDA before the program has set CUDA_VISIBLE_DEVICES.
    patching.wrap_on_import("tensorflow.python.eager.context", "Context.ensure_initialized", _on_first_use)


def hide_gpus() -> None:
    _choice["hide_gpus"] = True


def report(device: str | None = None, keras: str | None = None) -> None:
    """`device` is where a saved model was seen to compute. Without it, the device that TensorFlow would take."""
    tf = sys.modules["tensorflow"]
    package = sys.modules.get(keras or _keras_in_use())
    session.emit(
        "runtime",
        tensorflow=tf.__version__,
        keras=getattr(package, "__version__", None),
        device=device or ("GPU" if _choice["settled"] and tf.config.get_visible_devices("GPU") else "CPU"),
        cuda_build=bool(tf.test.is_built_with_cuda()),
        saved=device is not None,
    )


def device_of(tensors: Iterable[Any]) -> str:
    return "GPU" if any("GPU:" in getattr(tensor, "device", "") for tensor in tensors) else "CPU"


def require_gpu(device: str, what: str) -> None:
    if session.settings().device == "gpu" and device != "GPU":
        cause = "the program placed it there, or its operations have no GPU kernels"
        session.end_run("refusal", message=f"--device gpu: {what} computed on the CPU: {cause}")


def _keras_in_use() -> str:
    legacy = os.environ.get("TF_USE_LEGACY_KERAS") in ("1", "true", "True")
    return "tf_keras" if "tf_keras" in sys.modules and (legacy or "keras" not in sys.modules) else "keras"


def _on_import(_: ModuleType) -> None:
    report()
    atexit.register(_on_exit)


def _on_exit() -> None:
    if os.path.isdir(session.FOLDER):
        _settle()
        report()


def _on_first_use(initialize: patching.Function, context: Any) -> Any:
    if not _choice["settled"] and hasattr(sys.modules.get("tensorflow"), "__version__"):
        _settle()
    return initialize(context)


def _settle() -> None:
    if _choice["settled"]:
        return
    _choice["settled"] = True
    tf = sys.modules["tensorflow"]
    if _choice["hide_gpus"]:
        if tf.config.get_visible_devices("GPU"):
            tf.config.set_visible_devices([], "GPU")
    elif session.settings().device == "gpu" and not tf.config.get_visible_devices("GPU"):
        session.end_run(
            "refusal", message=f"--device gpu: TensorFlow {tf.__version__} sees no GPU: {_no_gpu_cause(tf)}"
        )


def _no_gpu_cause(tf: ModuleType) -> str:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if tf.config.list_physical_devices("GPU"):
        return "the program hid it with set_visible_devices"
    if not tf.test.is_built_with_gpu_support():
        return "this build has no GPU support; install tensorflow[and-cuda]"
    if visible in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES is {visible!r}"
    return "the build has CUDA, but there is no device, driver or CUDA library (tensorflow[and-cuda] has the libraries)"
