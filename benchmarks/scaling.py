"""Shows what ten times the code costs `savemend diff`, in files and in findings per file.

    .venv/bin/python benchmarks/scaling.py

Exits 1 if that is more than twelve times as much.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import SAVEMEND, median_cost

LIMIT = 12
HEADER = "import tensorflow as tf\nfrom tensorflow.keras import layers\n"
FAULTS = """

class Block{n}(layers.Layer):
    norm = layers.LayerNormalization()

    def build(self, input_shape):
        self.gain = tf.Variable(tf.random.normal(input_shape[1:]))
        gate = layers.Dense(input_shape[-1])
        self.gated = lambda x: x * gate(x)

    def call(self, x):
        return self.norm(self.gated(x)) * self.gain


def make_{n}():
    values, weights = layers.Input((3,)), layers.Input((3,))
    return tf.keras.Model([values, weights], layers.Lambda(lambda v: v * weights)(Block{n}()(values)))
"""
WIDE = "\n\nclass Wide(layers.Layer):\n    def build(self, input_shape):\n"
SHAPES: dict[str, Callable[[int], list[str]]] = {
    "files, each with four findings": lambda count: [HEADER + FAULTS.format(n=n) for n in range(count)],
    "classes in one file, each with four findings": lambda count: [
        HEADER + "".join(FAULTS.format(n=n) for n in range(count))
    ],
    "findings in one method": lambda count: [
        HEADER + WIDE + "".join(f"        self.w{n} = tf.Variable({n}.5)\n" for n in range(count))
    ],
}
SIZES = 100, 1000


def seconds(texts: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"net_{number}.py").write_text(text)
        return median_cost([SAVEMEND, "diff"], Path(folder), repeats=1).cpu


def main() -> int:
    print(f"| CPU s for | {SIZES[0]} | {SIZES[1]:,} | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for name, make in SHAPES.items():
        small, large = (seconds(make(size)) for size in SIZES)
        ratios.append(large / small)
        print(f"| {name} | {small:.1f} | {large:.1f} | {ratios[-1]:.1f} |", flush=True)
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
