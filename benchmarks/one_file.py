"""Times `savemend check FILE` for every file of the releases in corpus.txt. It takes about 40 minutes.

    .venv/bin/python benchmarks/one_file.py [PATTERN]

PATTERN narrows it to some files, as in 'transformers/**/modeling_tf_*.py'. Exits 1 if a file misses the limit.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import SAVEMEND, compile_savemend, cost, lay_out

MAX_SECONDS = 1
WORTH_REPEATING = 0.8 * MAX_SECONDS
SHOWN = 10


def seconds(files: list[Path], corpus: Path) -> dict[Path, float]:
    """One run of each file, and the median of three for the slow ones, far enough apart to meet different noise."""
    runs = {file: [cost([SAVEMEND, "check", file], corpus).wall] for file in files}
    slow = [file for file in files if runs[file][0] > WORTH_REPEATING]
    for file in slow * 2:
        runs[file].append(cost([SAVEMEND, "check", file], corpus).wall)
    return {file: statistics.median(times) for file, times in runs.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="**/*.py")
    pattern = parser.parse_args().pattern
    compile_savemend()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch)
        lay_out(corpus)
        files = sorted(file.relative_to(corpus) for file in corpus.glob(pattern))
        if not files:
            parser.error(f"no file matches {pattern}")
        times = seconds(files, corpus)

    print(f"| Project | Files | Median s | Slowest s | Over {MAX_SECONDS} s |\n|---|--:|--:|--:|--:|")
    for project in [*sorted({file.parts[0] for file in files}), "All"]:
        own = [times[file] for file in files if project in (file.parts[0], "All")]
        late = sum(each > MAX_SECONDS for each in own)
        print(f"| {project} | {len(own):,} | {statistics.median(own):.2f} | {max(own):.2f} | {late} |")
    print()
    for file in sorted(files, key=times.__getitem__, reverse=True)[:SHOWN]:
        print(f"{times[file]:.2f} {file}")
    return int(max(times.values()) > MAX_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
