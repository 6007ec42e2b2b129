"""Times `savemend check FILE` for the files of the releases in corpus.txt. All of them take an hour or so.

    .venv/bin/python benchmarks/one_file.py [--every N] [PATTERN ...]

A PATTERN narrows it to some files, as in 'transformers/**/modeling_tf_*.py'. Exits 1 if a file misses the limit.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Collection
from itertools import groupby
from pathlib import Path

from measuring import SAVEMEND, compile_savemend, cost, lay_out, median_cost

MAX_SECONDS = 1
SLOWEST_SHOWN = 10
REPEATS = 5


def count_late(times: Collection[float]) -> int:
    return sum(each > MAX_SECONDS for each in times)


def print_row(name: str, times: Collection[float]) -> None:
    late = count_late(times)
    print(f"| {name} | {len(times):,} | {statistics.median(times):.2f} | {max(times):.2f} | {late} |", flush=True)


def time_projects(files: list[Path], corpus: Path) -> dict[Path, float]:
    """One run of each file. A project's row is printed as soon as it is known."""
    print(f"| Project | Files | Median s | Slowest s | Over {MAX_SECONDS} s |\n|---|--:|--:|--:|--:|")
    times: dict[Path, float] = {}
    for project, own in groupby(files, key=lambda file: file.parts[0]):
        measured = {file: cost([SAVEMEND, "check", file], corpus).wall for file in own}
        print_row(project, measured.values())
        times |= measured
    print_row("All", times.values())
    return times


def time_again(files: list[Path], corpus: Path) -> None:
    """The slowest of many single runs is partly noise."""
    print(f"\n| File, median of {REPEATS} | Wall s | CPU s |\n|---|--:|--:|")
    for file in files:
        median = median_cost([SAVEMEND, "check", file], corpus, REPEATS)
        print(f"| {file} | {median.wall:.2f} | {median.cpu:.2f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["**/*.py"], metavar="PATTERN")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="time only every Nth file")
    arguments = parser.parse_args()
    if arguments.every < 1:
        parser.error("--every must be 1 or more")
    compile_savemend()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch)
        lay_out(corpus)
        files = sorted({file.relative_to(corpus) for pattern in arguments.patterns for file in corpus.glob(pattern)})
        if not files:
            parser.error(f"no file matches {' or '.join(arguments.patterns)}")
        times = time_projects(files[:: arguments.every], corpus)
        late = count_late(times.values())
        time_again(sorted(times, key=times.__getitem__, reverse=True)[: max(late, SLOWEST_SHOWN)], corpus)
    return int(late > 0)


if __name__ == "__main__":
    sys.exit(main())
