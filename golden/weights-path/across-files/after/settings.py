from pathlib import Path

OUT = Path(__file__).parent
BEST = OUT / "best.weights.h5"
