"""Moves a migrated project's requirements to Keras 3."""

from collections.abc import Iterator
from pathlib import Path

from savemend.engine.fixing import Plan
from savemend.engine.survey import Piped
from savemend.project.index import Index
from savemend.sources import repinning
from savemend.sources.changes import Change
from savemend.sources.projects import Project
from savemend_workflows.job import Job
from savemend_workflows.outcome import Outcome

# What a migration can replace with Keras's own.
_REPLACEABLE = ("keras_applications", "keras_preprocessing", "tensorflow_addons", "tf_keras")


def move(job: Job, outcome: Outcome, plan: Plan, obstacle: str) -> None:
    """Only for a project that is migrated as a whole. With an `obstacle`, they are only listed."""
    assert outcome.migration
    options = job.options
    is_partial = options.select or options.changed_since or not options.unsafe
    if isinstance(job.subject, Piped) or is_partial or any(each.keras != 3 for each in outcome.targets.values()):
        return
    runtime = outcome.verification and outcome.verification.runs[-1].runtime
    changes = {change.path: change for change in plan.changes}
    for root in sorted(root for root in outcome.targets if root.is_dir()):
        if any(root.is_relative_to(path.resolve()) for path in job.subject):
            wishes = repinning.Wishes(runtime.packages if runtime else {}, set(_unneeded(root, changes)))
            outcome.migration.pins += repinning.repin(root, changes, wishes)
    if obstacle:
        outcome.migration.pins = [pin._replace(obstacle=obstacle) for pin in outcome.migration.pins]
    else:
        plan.changes = tuple(changes[path] for path in sorted(changes))


def _unneeded(root: Path, changes: dict[Path, Change]) -> Iterator[str]:
    """The packages that the project imported, and no longer mentions."""
    old = Index(Project(root))
    new = old.updated({path: change.new for path, change in changes.items()})
    edited = [path for path in changes if path.is_relative_to(root)]
    for package in _REPLACEABLE:
        users = set(new.mentioning(package)) - {root / "setup.py"}
        if any(package in old.summary(path).words for path in edited) and not users:
            yield package.replace("_", "-")
