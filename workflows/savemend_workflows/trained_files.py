"""What a migration does about the project's trained files."""

import os
from itertools import islice
from pathlib import Path

from savemend.engine.findings import Skipped
from savemend.sources import trained
from savemend.sources.changes import relative
from savemend.sources.projects import is_marked
from savemend_verifier.converting import put_in_place
from savemend_verifier.errors import CannotVerify
from savemend_verifier.probe.trained import files
from savemend_workflows import inspection
from savemend_workflows.outcome import Outcome

MOST_FILES = 20


def bring_along(outcome: Outcome, *, writes: bool) -> None:
    """Writes the files that the run converted, and gives a command for each other."""
    migration = outcome.migration
    assert migration
    for conversion, made in migration.staged.items() if writes else ():
        try:
            if not os.path.lexists(conversion.new):
                put_in_place(made, conversion.new)
                migration.converted.append(conversion)
        except CannotVerify as error:
            outcome.skipped.append(Skipped(conversion.new, f"not written: {error}"))
    done = {path for each in migration.converted for path in (each.old, each.new)}
    found = (path for root in outcome.targets for path in trained.under(root, only_near=not is_marked(root)))
    for path in [*(each.old for each in migration.staged), *islice(found, 10 * MOST_FILES)]:
        if path not in done and path.with_suffix("") not in done and (command := _command(path, outcome.cwd)):
            migration.to_convert += [command] * (command not in migration.to_convert)
    del migration.to_convert[MOST_FILES:]


def _command(path: Path, cwd: Path) -> str | None:
    try:
        file = files.identify(str(path))
    except files.Refusal:
        return None
    return inspection.inspect(file._replace(path=relative(Path(file.path), cwd))).convert
