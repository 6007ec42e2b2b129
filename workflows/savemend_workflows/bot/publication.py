"""What both ways of publishing start from."""

from dataclasses import dataclass
from pathlib import Path

from savemend.sources.changes import patch
from savemend_workflows.bot import commits
from savemend_workflows.bot.api import MAX_BODY_BYTES, Api
from savemend_workflows.bot.artifact import PATCH, Artifact
from savemend_workflows.bot.errors import Refused
from savemend_workflows.bot.remote import Remote, moved
from savemend_workflows.bot.runner import Event, Runner
from savemend_workflows.bot.vetting import Vetted, vet
from savemend_workflows.reports import markdown
from savemend_workflows.reports.account import Account
from savemend_workflows.reports.markdown_text import fenced, folded, survives

_MAX_PATCH_BYTES = 30_000
_ROOM_FOR_MARKERS = 2000


@dataclass(frozen=True)
class Publication:
    artifact: Artifact
    event: Event
    runner: Runner
    api: Api
    remote: Remote

    @property
    def report(self) -> Account:
        return self.artifact.manifest.report

    def vetted(self) -> Vetted | None:
        """None if there is nothing that may be published. The head commit must have been fetched."""
        if self.report.has_failed or not self.report.fixes:
            return None
        return vet(self.artifact.patch, self.event.head, self.remote.git)

    def require_nothing_withheld(self) -> None:
        if self.report.fixes and self.report.has_failed:
            raise Refused("verification did not pass, so the fixes are withheld")

    def commit(self, vetted: Vetted) -> str:
        return self.remote.commit(vetted.tree, self.event.head, commits.message(self.report, self.event.branch))

    def text(self, lead: str, *, is_applied: bool) -> str:
        """`lead`, and as much of the report as a comment has room for."""
        room = MAX_BODY_BYTES - _ROOM_FOR_MARKERS - len(lead.encode())
        return f"{lead}\n\n{markdown.describe(self.report, is_applied=is_applied, max_bytes=room)}"

    def patch_offer(self, vetted: Vetted) -> str:
        run = f"{self.runner.repository_url}/actions/runs/{self.event.run_id}"
        offer = f"To apply every fix, download [the run's artifact]({run}) and run `git apply {PATCH}`."
        data = patch(vetted.changes, Path())
        if len(data) > _MAX_PATCH_BYTES or not survives(data):
            return offer
        return f"{offer}\n\n{folded('The patch', fenced(data.decode(), 'diff'))}"

    def end_for_moved_branch(self) -> None:
        """It is a refusal only if something was to be published."""
        if self.report.fixes or self.report.has_failed:
            raise moved(self.event.branch)
        self.runner.say("notice", f"Nothing to do: there are no fixes, and {self.event.branch} has moved.")
