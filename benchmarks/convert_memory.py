"""Measures the peak memory of `convert` on a model of 1 GB, as a multiple of its weights.

    .venv/bin/python benchmarks/convert_memory.py

It needs tf-keras. The memory of converting a tiny model, which is TensorFlow's own, is taken off.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import SAVEMEND, cost

LAYERS, WIDTH = 16, 4096
WRITE = """\
import sys, tf_keras as keras
width = int(sys.argv[1])
model = keras.Sequential([keras.Input((width,)), *(keras.layers.Dense(width) for _ in range({layers}))])
model.save("old.h5")
model.save("saved")
"""


def peaks(width: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        script = [sys.executable, "-c", WRITE.format(layers=LAYERS), str(width)]
        subprocess.run(script, cwd=scratch, check=True, capture_output=True)
        found = {}
        for old in "old.h5", "saved":
            found[old] = cost([SAVEMEND, "convert", old, "new.keras"], Path(scratch)).megabytes
            Path(scratch, "new.keras").unlink()
        return found


if __name__ == "__main__":
    tiny, large = peaks(4), peaks(WIDTH)
    for name, megabytes in large.items():
        print(
            f"{name}: {megabytes:.0f} MB, {(megabytes - tiny[name]) / (LAYERS * WIDTH**2 * 4 / 2**20):.1f}x the weights"
        )
