"""Chooses the device, and reports the runtime."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
from types import ModuleType
from typing import Any, Iterable, Iterator, NamedTuple

from . import patching, session

_choice = {"settled": False}


def install() -> None:
    patching.after_import("tensorflow", _on_import)
    # Asking for devices any earlier would start CUDA before the program has set CUDA_VISIBLE_DEVICES.
    patching.wrap_on_import("tensorflow.python.eager.context", "Context.ensure_initialized", _on_first_use)


class Layout(NamedTuple):
    """The devices as the program has arranged them."""

    gpus: list[str]  # the names of the visible ones
    logical: dict[str, list[float | None]]  # the memory limit of each part of a device that is split

    def apply(self) -> None:
        config = sys.modules["tensorflow"].config
        config.set_visible_devices([gpu for gpu in config.list_physical_devices("GPU") if gpu.name in self.gpus], "GPU")
        for device in config.get_visible_devices():
            if device.name in self.logical:
                parts = [config.LogicalDeviceConfiguration(limit) for limit in self.logical[device.name]]
                config.set_logical_device_configuration(device, parts)


def layout() -> Layout:
    config = sys.modules["tensorflow"].config
    split = {device.name: config.get_logical_device_configuration(device) for device in config.get_visible_devices()}
    return Layout(
        [gpu.name for gpu in config.get_visible_devices("GPU")],
        {name: [part.memory_limit for part in parts] for name, parts in split.items() if parts},
    )


def current_scope() -> str:
    context = sys.modules.get("tensorflow.python.eager.context")
    return str(context.context().device_name) if context else ""


@contextlib.contextmanager
def within(scope: str) -> Iterator[None]:
    """In place of whatever `tf.device` the save is in."""
    tf = sys.modules["tensorflow"]
    with tf.device(None), tf.device(scope or None):
        yield


@contextlib.contextmanager
def full_precision() -> Iterator[None]:
    """A GPU multiplies float32 as TensorFloat-32, whose 10 bits of mantissa would hide a real difference."""
    config = sys.modules["tensorflow"].config.experimental
    was_enabled = config.tensor_float_32_execution_enabled()
    config.enable_tensor_float_32_execution(False)
    try:
        yield
    finally:
        config.enable_tensor_float_32_execution(was_enabled)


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
    """The `device` of a function's result is that of the call, and `backing_device` is where it was computed."""
    names = (getattr(tensor, "backing_device", None) or getattr(tensor, "device", "") for tensor in tensors)
    return "GPU" if any("GPU:" in name for name in names) else "CPU"


def require_gpu(device: str, what: str) -> None:
    """A process that has hidden the GPU is left alone. The verifier refuses the run if none used one."""
    if session.settings().device == "gpu" and device != "GPU" and layout().gpus:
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
    if session.settings().device == "cpu":
        if tf.config.get_visible_devices("GPU"):
            tf.config.set_visible_devices([], "GPU")
    elif session.settings().device == "gpu" and not tf.config.get_visible_devices("GPU"):
        message = f"--device gpu: TensorFlow {tf.__version__} sees no GPU: {_no_gpu_cause(tf)}"
        is_as_started = os.environ.get("CUDA_VISIBLE_DEVICES") == session.settings().visible_gpus
        if is_as_started and not tf.config.list_physical_devices("GPU"):
            session.end_run("refusal", message=message)
        session.emit("gpu-hidden", message=message)


def _no_gpu_cause(tf: ModuleType) -> str:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if tf.config.list_physical_devices("GPU"):
        return "the program hid it with set_visible_devices"
    if not tf.test.is_built_with_gpu_support():
        return "this build has no GPU support; install tensorflow[and-cuda]"
    if visible in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES is {visible!r}"
    return "the build has CUDA, but there is no device, driver or CUDA library (tensorflow[and-cuda] has the libraries)"
