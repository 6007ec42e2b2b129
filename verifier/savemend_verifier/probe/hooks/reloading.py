"""The new process in which saves are reloaded. Each job gets a process that has loaded nothing else."""

from __future__ import annotations

import os
import subprocess
import sys
import traceback
from typing import NoReturn

from ..core import activity


def main(files: list[str]) -> None:
    if len(files) > 1 and sys.platform != "linux":  # only there is it safe to fork after importing TensorFlow
        for file in files:
            subprocess.run([sys.executable, "-m", f"{__package__}.reloading", file], check=False)
        return
    import tensorflow as tf

    getattr(tf.keras, "Model", None)  # imports Keras once, for all the forks
    for file in files[:-1]:
        child = os.fork()
        if child == 0:
            _run(file)
        os.waitpid(child, 0)
    _run(files[-1])


def _run(file: str) -> NoReturn:
    try:
        from ..checks import reload

        with activity.unobserved():
            reload.run(file)
    except BaseException:
        traceback.print_exc()
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
