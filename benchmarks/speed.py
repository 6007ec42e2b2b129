"""Runs savemend beside ruff, pyupgrade, Bowler and tf_upgrade_v2 on the releases in corpus.txt.

    .venv/bin/python benchmarks/speed.py [--repeats N]

Exits 1 if savemend misses a limit.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median_high

from measuring import BIN, SAVEMEND, Cost, compile_savemend, cost, installed, lay_out, median_cost

PYUPGRADE = "pyupgrade==3.22.0"
SAMPLED_FILES = 60
MAX_TIMES_RUFF, MAX_TIMES_RUFF_TO_MIGRATE, MAX_MEGABYTES = 10, 30, 500
BOWLER_QUERY = "from bowler import Query; Query('.').select_function('save').rename('save_model').diff()"


def count_lines(files: Iterable[Path]) -> int:
    return sum(file.read_bytes().count(b"\n") for file in files)


def cost_on_copies(command: list[str | Path], files: list[Path]) -> Cost:
    """Each run needs its own copies, since these tools rewrite them."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "sample")
        folder.mkdir()
        (folder / "empty.py").touch()
        for number, file in enumerate(files):
            shutil.copy(file, folder / f"file_{number}.py")
        return cost(command, folder)


def sampled(command: list[str | Path], sample: list[Path], scale: float, repeats: int) -> Cost:
    """The cost on a sample of files, scaled to the corpus. Starting the tool is counted once."""
    cost_on_copies(command, [])  # a first start, from a cold disk, can take longer than the whole sample
    start = median_high(cost_on_copies(command, []) for _ in range(repeats))
    cpu, wall, megabytes = median_high(cost_on_copies(command, sample) for _ in range(repeats))
    return Cost(start.cpu + (cpu - start.cpu) * scale, start.wall + (wall - start.wall) * scale, megabytes)


def peers() -> dict[str, list[str | Path]]:
    pyupgrade = (
        f"import glob, sys; sys.path.insert(0, {str(installed(PYUPGRADE, dependencies=True))!r}); "
        "from pyupgrade._main import main; main(['--py311-plus', *glob.glob('*.py')])"
    )
    return {
        "pyupgrade": [sys.executable, "-c", pyupgrade],
        "Bowler, one rename": [sys.executable, "-c", BOWLER_QUERY],
        "tf_upgrade_v2": [BIN / "tf_upgrade_v2", "--intree", ".", "--inplace", "--reportfile", "../report.txt"],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, choices=range(1, 20), default=3, metavar="N")
    repeats = parser.parse_args().repeats
    compile_savemend()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch)
        lay_out(corpus)
        files = sorted(corpus.rglob("*.py"))
        sample = random.Random(0).sample(files, SAMPLED_FILES)
        lines = count_lines(files)
        ruff = median_cost(
            [BIN / "ruff", "check", "--isolated", "--no-cache", "--output-format", "json"], corpus, repeats
        )
        check = median_cost([SAVEMEND, "check", "--select", "tracking", "--format", "json"], corpus, repeats)
        migration = median_cost([SAVEMEND, "diff", "--keras", "3", "--unsafe"], corpus, repeats)
        rows = {
            "`ruff check --no-cache`": ruff,
            "`savemend check --select tracking`": check,
            "`savemend diff --select tracking`": median_cost([SAVEMEND, "diff", "--select", "tracking"], corpus, 1),
            "`savemend check --select tracking,reload`": cost(
                [SAVEMEND, "check", "--select", "tracking,reload"], corpus
            ),
            "`savemend diff --keras 3 --unsafe`": migration,
        }
        for name, command in peers().items():
            rows[f"{name} (sampled)"] = sampled(command, sample, lines / count_lines(sample), repeats)

    print(f"{len(files):,} files, {lines:,} lines\n")
    print("| Command | CPU s | Times ruff | Wall s | Peak MB |\n|---|--:|--:|--:|--:|")
    for name, (cpu, wall, megabytes) in rows.items():
        print(f"| {name} | {cpu:.1f} | {cpu / ruff.cpu:.1f} | {wall:.1f} | {megabytes:.0f} |")
    is_slow = check.cpu > MAX_TIMES_RUFF * ruff.cpu
    is_slow |= migration.cpu > MAX_TIMES_RUFF_TO_MIGRATE * ruff.cpu
    return int(is_slow or max(check.megabytes, migration.megabytes) > MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
