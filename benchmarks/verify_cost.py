"""Times one verification against a plain run of a small saving script.

    .venv/bin/python benchmarks/verify_cost.py [--python EXE] [--repeats N]

Exits 1 if verification takes more than three times as long.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from savemend_verifier.request import ArgvCommand, Request
from savemend_verifier.verify import verify

LIMIT = 3
SCRIPT = """\
import numpy as np
import tensorflow as tf

layers = tf.keras.layers
model = tf.keras.Sequential([tf.keras.Input((8,)), layers.Dense(16, activation="relu"), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(np.random.rand(64, 8), np.random.rand(64, 1), verbose=0)
model.save("model.keras")
"""


def seconds(action: Callable[[], None]) -> tuple[float, float]:
    """Wall and CPU time, children included."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    action()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", default=sys.executable, help="a Python with TensorFlow")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    argv = (options.python, "train.py")

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "train.py").write_text(SCRIPT)

        def plain() -> None:
            subprocess.run(argv, cwd=root, check=True, capture_output=True)

        def verified() -> None:
            [run] = verify(Request(ArgvCommand(argv), root, root), {}, lambda _: None).runs
            if run.status != "passed" or any(check.outcome != "passed" for check in run.saves[0].checks):
                sys.exit(f"not every check was made and passed: see {run.log}")

        plain()  # fills the disk cache
        pairs = [(seconds(plain), seconds(verified)) for _ in range(options.repeats)]

    ratios = []
    for column, name in enumerate(("wall", "CPU")):
        alone, checked = (statistics.median(pair[side][column] for pair in pairs) for side in (0, 1))
        ratios.append(checked / alone)
        print(f"{name}: plain {alone:.1f} s, verified {checked:.1f} s, {ratios[-1]:.1f}x")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
