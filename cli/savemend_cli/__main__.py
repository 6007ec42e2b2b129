"""Starts the program. Loading it is a good part of a short run."""

import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # nearly all that a run makes stays alive
_INTERRUPTED = 130


def start() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from savemend_cli.main import main
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(_INTERRUPTED)
    main(prog_name="savemend")


if __name__ == "__main__":
    start()
