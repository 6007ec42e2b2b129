"""The read-only job: fixes and verifies in memory, and writes the artifact, the annotations and the summary."""

from dataclasses import replace
from pathlib import Path

from savemend.engine.findings import Finding
from savemend.errors import UsageError
from savemend.sources import reading
from savemend.sources.changes import Change, ChangeSet, patch
from savemend_verifier.request import Request
from savemend_workflows import commands
from savemend_workflows.bot import artifact, commits, ownership, paths, run_logs
from savemend_workflows.bot.artifact import Artifact, Manifest
from savemend_workflows.bot.git import Git
from savemend_workflows.bot.runner import MAX_SUMMARY_BYTES, Runner
from savemend_workflows.job import Job
from savemend_workflows.reports import github, markdown
from savemend_workflows.reports.account import account_of

_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run", "issue_comment")


def prepare(job: Job, request: Request | None, folder: Path, runner: Runner, *, migrates: bool = False) -> None:
    if (name := runner.variable("GITHUB_EVENT_NAME")) in _PRIVILEGED_EVENTS:
        raise UsageError(f"a {name} job has the repository's secrets, so it must not prepare. Use pull_request.")
    event = runner.event()
    top = Path(Git(job.cwd, runner.environment).line("rev-parse", "--show-toplevel")).resolve()
    git = Git(top, runner.environment)
    head = commits.read(git, "HEAD")
    if head.id != event.head:
        raise UsageError(
            f"the checkout is at {head.id}, not at the head commit {event.head}. "
            "Give actions/checkout `ref: ${{ github.event.pull_request.head.sha }}`."
        )
    checkout = _Checkout(git)
    if event.is_pull_request and head.fixed_branch:
        runner.say("notice", "The head commit is the bot's own, so it is only checked.")
        outcome = commands.check(job)
    else:
        job = replace(job, review=checkout.accepts)
        if migrates:
            outcome = commands.migrate(job, request, writes=False, pin_obstacle="the bot changes only code")
        else:
            outcome = commands.diff(job, request)
        outcome.left = list(map(checkout.explained, outcome.left))
    outcome.cwd = top  # GitHub names files from the top of the repository
    report = replace(account_of(outcome), keeps_unproven=False)
    extents = ownership.extents(outcome.fixed, outcome.changes, top)
    changes = () if report.has_failed else tuple(map(checkout.as_committed, outcome.changes))
    log = run_logs.of_failures(outcome.verification)
    artifact.write(Artifact(Manifest(head.id, report, extents), patch(changes, top)), folder, log)
    if log:
        runner.echo(run_logs.folded(log))
    runner.echo(github.render(outcome))
    runner.summarize(markdown.describe(report, is_applied=False, max_bytes=MAX_SUMMARY_BYTES))


class _Checkout:
    """Keeps out the fixes that couldn't be published, so that what is verified is what gets committed."""

    def __init__(self, git: Git) -> None:
        self._git, self._tree = git, git.tree("HEAD")
        self._objections: dict[Path, str | None] = {}
        self._has_crlf_from_git: set[Path] = set()

    def accepts(self, finding: Finding, changes: ChangeSet) -> bool:
        for change in changes:
            if change.path not in self._objections:  # only the first fix to a file meets it as it is on disk
                self._objections[change.path] = self._objection(change)
        return not any(self._objections[change.path] for change in changes)

    def explained(self, finding: Finding) -> Finding:
        for path in sorted(finding.fix.paths) if finding.fix else ():
            if objection := self._objections.get(path):
                advice = f"the bot can't change `{self._git.name(path)}`: {objection}. Run `savemend fix` yourself."
                return replace(finding, fix=None, advice=advice)
        return finding

    def as_committed(self, change: Change) -> Change:
        if change.path not in self._has_crlf_from_git:
            return change
        return Change(*(reading.from_bytes(change.path, _with_lf(side.data)) for side in (change.old, change.new)))

    def _objection(self, change: Change) -> str | None:
        name = self._git.name(change.path)
        if objection := paths.objection(name, self._tree):
            return objection
        committed = self._git.blob(self._tree[name])
        if committed == change.old.data:
            return None
        if committed == _with_lf(change.old.data):
            self._has_crlf_from_git.add(change.path)
            return None
        return "it differs from the head commit"


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
