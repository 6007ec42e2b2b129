"""The sandbox of macOS."""

from collections.abc import Sequence
from pathlib import Path

PROGRAM = "/usr/bin/sandbox-exec"


def confined(argv: Sequence[str], writable: Sequence[Path]) -> list[str]:
    # As parameters, the paths need no quoting.
    parameters = [f"-DPATH{number}={path}" for number, path in enumerate(writable)]
    places = " ".join(f'(subpath (param "PATH{number}"))' for number in range(len(writable)))
    profile = f'(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev") {places})'
    return [PROGRAM, *parameters, "-p", profile, "--", *argv]
