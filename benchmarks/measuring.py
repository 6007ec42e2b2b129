"""What the benchmarks share: releases installed by version, and the cost of a command."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

BIN = Path(sys.executable).parent
SAVEMEND = BIN / "savemend"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "savemend/benchmarks"


class Cost(NamedTuple):
    cpu: float  # seconds, children included
    wall: float
    megabytes: float  # the peak of its largest process


def cost(command: Sequence[str | Path], cwd: Path, *, allowed: Sequence[int] = (0, 1)) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in allowed:
            errors.seek(0)
            sys.exit(f"{command[0]} exited {process.returncode}:\n{errors.read()[-2000:].decode(errors='replace')}")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / unit)


def compile_savemend() -> None:
    """As installing a wheel does. An editable install may never get to keep its bytecode."""
    for root in ("cli", "codemods", "verifier", "workflows"):
        compileall.compile_dir(Path(__file__).parents[1] / root, quiet=1)


def median_cost(command: Sequence[str | Path], cwd: Path, repeats: int) -> Cost:
    return median_high(cost(command, cwd) for _ in range(repeats))


def installed(pin: str, *, dependencies: bool = False) -> Path:
    """A folder with the files of one release."""
    folder = CACHE / pin.replace("==", "-")
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        options = ["--quiet", "--no-compile", "--target", str(partial), *([] if dependencies else ["--no-deps"])]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, pin], check=True)
        partial.rename(folder)
    return folder


def lay_out(corpus: Path) -> None:
    """Copies each release of corpus.txt here, as a project."""
    for pin in (Path(__file__).parent / "corpus.txt").read_text().split():
        project = shutil.copytree(installed(pin), corpus / pin.partition("==")[0])
        (project / "pyproject.toml").touch()
