"""The output of the runs that did not pass. Their logs have the secrets masked already."""

import os
import secrets

from savemend_verifier.results import Verification
from savemend_workflows.reports.terminal import inert_lines

_MOST_KEPT = 8 * 2**20  # bytes from the end of each
_MOST_SHOWN = 200_000  # characters


def of_failures(verification: Verification | None) -> str:
    """The old code is meant to fail where there is something to fix, so it counts only if the verification does."""
    parts = []
    for run in verification.runs if verification and not verification.passed else ():
        with run.log.open("rb") as log:
            skipped = log.seek(max(0, log.seek(0, os.SEEK_END) - _MOST_KEPT))
            title = {"before": "old code", "after": "new code"}.get(run.label, "code")
            cut = f", without its first {skipped:,} bytes" * bool(skipped)
            parts.append(f"=== The {title}: {run.status}{cut} ===\n{log.read().decode(errors='replace')}\n")
    return "".join(parts)


def folded(log: str) -> str:
    """For the job's output. No line of it can be a workflow command, since none can guess the token."""
    token = secrets.token_hex(16)
    text = inert_lines(log[-_MOST_SHOWN:].replace("\r\n", "\n").replace("\r", "\n"))
    return f"::group::The output of the verify command\n::stop-commands::{token}\n{text}\n::{token}::\n::endgroup::\n"
