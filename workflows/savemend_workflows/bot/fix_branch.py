"""On a schedule or by hand: keeps one pull request with a branch's fixes."""

from savemend.errors import UsageError
from savemend_workflows.bot import commits
from savemend_workflows.bot.api import Json, Rejected, persistently
from savemend_workflows.bot.commits import Commit
from savemend_workflows.bot.errors import Refused
from savemend_workflows.bot.publication import Publication
from savemend_workflows.bot.remote import PushRejected
from savemend_workflows.bot.vetting import Vetted
from savemend_workflows.reports.markdown_text import code

_PREFIX = "savemend/"


def publish(publication: Publication) -> None:
    event = publication.event
    if event.head_repository != publication.runner.repository:
        raise Refused(f"the run was in another repository, {event.head_repository}")
    head = publication.remote.fetch(f"refs/heads/{event.branch}")
    if not head or head.id != event.head:
        publication.end_for_moved_branch()
        return
    publication.require_nothing_withheld()
    if event.branch.startswith(_PREFIX) and head.fixed_branch:
        done = "Nothing to do: the head commit is the bot's own."
    else:
        vetted, branch = publication.vetted(), _FixBranch(publication)
        done = branch.propose(vetted) if vetted else branch.withdraw()
    publication.runner.say("notice", done)
    publication.runner.summarize(done)


class _FixBranch:
    def __init__(self, publication: Publication) -> None:
        self._publication, self._api, self._base = publication, publication.api, publication.event.branch
        self._name = _PREFIX + self._base
        self._tip = publication.remote.fetch(f"refs/heads/{self._name}")
        self._pulls = self._pull_requests()

    def propose(self, vetted: Vetted) -> str:
        marker, current = f"<!-- savemend:fixes {vetted.digest} -->", _first_open(self._pulls)
        alike = [pull for pull in self._pulls if (pull["body"] or "").startswith(marker)]
        if not current and alike:
            return f"Nothing to do: these fixes were in #{alike[0]['number']}, which is closed."
        if self._tip and not self._is_replaceable(self._tip):
            raise Refused(f"{self._name} holds someone else's commits. Merge its pull request, or delete the branch.")
        if not (current in alike and self._tip and self._holds(self._tip, vetted)):
            self._push(vetted)
        lead = (
            f"{marker}\nFixes for {code(self._base)}. savemend rewrites this branch until someone else commits to it."
        )
        body = self._publication.text(lead, is_applied=True)
        if current:
            return self._update(current, body)
        return persistently(lambda: self._open(body))

    def withdraw(self) -> str:
        current, report = _first_open(self._pulls), self._publication.report
        # A file that was skipped may still need its fixes.
        if not (current and self._tip and self._is_replaceable(self._tip)) or report.skipped or report.has_failed:
            return "Nothing to do: there are no fixes."
        # With its marker gone, it doesn't count as fixes that someone turned down.
        body = f"savemend closed this, because {code(self._base)} no longer needs these fixes."
        self._api.send("PATCH", f"/pulls/{current['number']}", {"state": "closed", "body": body})
        return f"Closed #{current['number']}, whose fixes are no longer needed."

    def _pull_requests(self) -> list[Json]:
        repository = self._publication.runner.repository
        pulls = self._api.every(
            "/pulls", state="all", head=f"{repository.partition('/')[0]}:{self._name}", base=self._base
        )
        return [pull for pull in pulls if (pull["head"]["repo"] or {}).get("full_name") == repository]

    def _is_replaceable(self, tip: Commit) -> bool:
        """A commit that the bot made for the base lies directly on it, so nobody's work is underneath."""
        is_merged = any(pull["merged_at"] and pull["head"]["sha"] == tip.id for pull in self._pulls)
        return is_merged or tip.fixed_branch == self._base

    def _holds(self, tip: Commit, vetted: Vetted) -> bool:
        git = self._publication.remote.git
        pushed, wanted = git.tree(tip.id), git.tree(vetted.tree)
        return all(pushed.get(name) == wanted[name] for name in (change.path.as_posix() for change in vetted.changes))

    def _push(self, vetted: Vetted) -> None:
        try:
            self._publication.remote.push(
                self._publication.commit(vetted), self._name, self._tip.id if self._tip else None
            )
        except PushRejected as error:
            if other := self._publication.remote.branch_in_the_way(self._name):
                cause = f"git can't have both that and the branch {other}. Rename or delete {other}"
                raise UsageError(f"the bot can't make the branch {self._name}: {cause}.") from None
            raise UsageError(f"GitHub rejected the push to {self._name}: {error}") from None

    def _open(self, body: str) -> str:
        """GitHub refuses a second pull request for one branch, so this can be tried again."""
        proposal = {"title": commits.SUBJECT, "head": self._name, "base": self._base, "body": body}
        try:
            return f"Opened #{self._api.send('POST', '/pulls', proposal)['number']}."
        except Rejected as error:
            if error.status == 422 and (raced := _first_open(self._pull_requests())):
                return self._update(raced, body)
            raise

    def _update(self, pull: Json, body: str) -> str:
        if pull["body"] != body:
            self._api.send("PATCH", f"/pulls/{pull['number']}", {"body": body})
        return f"#{pull['number']} is up to date."


def _first_open(pulls: list[Json]) -> Json | None:
    return next((pull for pull in pulls if pull["state"] == "open"), None)
