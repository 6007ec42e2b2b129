"""Answers a pull request with a commit, suggestions or a patch, and says which in the summary comment."""

from typing import Literal, NamedTuple

from savemend_workflows.bot import review
from savemend_workflows.bot.api import ApiError, Json, Rejected, persistently
from savemend_workflows.bot.commits import Commit
from savemend_workflows.bot.publication import Publication
from savemend_workflows.bot.remote import PushRejected, moved
from savemend_workflows.bot.suggestions import Suggestion, suggest
from savemend_workflows.bot.summary_comment import SummaryComment
from savemend_workflows.bot.vetting import Vetted
from savemend_workflows.reports.markdown_text import code
from savemend_workflows.reports.terminal import counted

Mode = Literal["commit", "suggest"]


class _Done(NamedTuple):
    what: str  # completes "savemend ", in the comment and in the log
    offer: str = ""
    is_applied: bool = False


def publish(publication: Publication, mode: Mode) -> None:
    if pull := _open_pull_request(publication):
        _Answer(publication, pull, mode).give()
    else:
        publication.runner.say("notice", "Nothing to do: no open pull request has this branch.")


def _open_pull_request(publication: Publication) -> Json | None:
    api, event = publication.api, publication.event
    if event.number:
        pulls = [api.send("GET", f"/pulls/{event.number}")]
    else:
        pulls = api.every("/pulls", state="open", head=f"{event.head_repository.partition('/')[0]}:{event.branch}")
    for pull in pulls:
        if pull["state"] == "open" and (pull["head"]["repo"] or {}).get("full_name") == event.head_repository:
            return dict(pull)
    return None


class _Answer:
    def __init__(self, publication: Publication, pull: Json, mode: Mode) -> None:
        self._publication, self._pull, self._mode = publication, pull, mode
        self._api, self._event, self._runner = publication.api, publication.event, publication.runner
        self._number: int = pull["number"]
        self._is_fork = self._event.head_repository != self._runner.repository

    def give(self) -> None:
        publication, event = self._publication, self._event
        # The API's idea of the head can lag behind a push, and git's can't.
        tip = publication.remote.fetch(
            f"refs/pull/{self._number}/head" if self._is_fork else f"refs/heads/{event.branch}"
        )
        if tip and tip.id == event.head and tip.fixed_branch:
            self._runner.say("notice", "Nothing to do: the head commit is the bot's own.")
            return
        if not tip or not (tip.id == event.head or (tip.fixed_branch and tip.parents == (event.head,))):
            publication.end_for_moved_branch()
            return
        vetted = publication.vetted()
        if tip.id != event.head and not (vetted and vetted.tree == tip.tree):
            raise moved(event.branch)
        comment = SummaryComment(self._api, self._number)
        if not vetted:
            done = self._withdraw(comment)
        elif self._mode == "suggest" and tip.id == event.head:
            done = self._suggest(vetted)
        else:
            done = self._commit(vetted, tip, comment)
        self._tell(done, comment)
        publication.require_nothing_withheld()

    def _withdraw(self, comment: SummaryComment) -> _Done:
        if self._mode == "suggest":
            self._review([])
        earlier = " This comment's earlier versions describe the commits that it pushed." if comment.pushed else ""
        return _Done(f"changed nothing at {self._event.head[:12]}.{earlier}")

    def _commit(self, vetted: Vetted, tip: Commit, comment: SummaryComment) -> _Done:
        commit = tip.id
        if tip.id == self._event.head:  # or else this run is a repeat of one that pushed
            if obstacle := self._obstacle(vetted, comment):
                return self._offer(f"pushed nothing: {obstacle}.", vetted)
            commit = self._publication.commit(vetted)
            try:
                self._publication.remote.push(commit, self._event.branch, self._event.head)
            except PushRejected as error:
                self._runner.say("warning", f"GitHub rejected the push: {error}")
                return self._offer("pushed nothing: GitHub did not take the push. The job log says why.", vetted)
        comment.pushed.append(vetted.digest)
        return _Done(f"pushed {commit[:12]}. Pull it before you push again.", is_applied=True)

    def _obstacle(self, vetted: Vetted, comment: SummaryComment) -> str | None:
        if self._is_fork:
            return "it can't push to a fork"
        if self._event.branch == self._pull["base"]["repo"]["default_branch"]:
            return f"{code(self._event.branch)} is the default branch"
        if vetted.digest in comment.pushed:
            return "it pushed these fixes before, and they were taken out"
        return None

    def _suggest(self, vetted: Vetted) -> _Done:
        # GitHub leaves out the diff of a large file, and the files past 3,000. Nothing in those fits.
        try:
            files = self._api.every(f"/pulls/{self._number}/files")
        except ApiError as error:  # as for a very large diff
            self._runner.say("warning", str(error))
            return self._offer("suggested nothing: GitHub did not give the pull request's diff.", vetted)
        diffs = {file["filename"]: file.get("patch", "") for file in files}
        suggestions, count = suggest(self._publication.artifact.manifest, vetted.changes, diffs)
        if not self._review(suggestions):
            return self._offer("suggested nothing: GitHub did not take its review.", vetted)
        total = len(self._publication.report.fixes)
        if count == total:
            return _Done(f"suggested {counted(total, 'fix', 'fixes')} in a review.")
        amount = f"{count} of {counted(total, 'fix', 'fixes')}"
        return self._offer(f"suggested {amount}. A fix is suggested only if all of it fits this diff.", vetted)

    def _review(self, suggestions: list[Suggestion]) -> bool:
        try:
            persistently(lambda: review.update(self._api, self._number, self._event.head, suggestions))
        except ApiError as error:
            self._runner.say("warning", str(error))
            return False
        return True

    def _offer(self, what: str, vetted: Vetted) -> _Done:
        return _Done(what, self._publication.patch_offer(vetted))

    def _tell(self, done: _Done, comment: SummaryComment) -> None:
        text = self._publication.text(f"**savemend** {done.what} {done.offer}".rstrip(), is_applied=done.is_applied)
        self._runner.say("notice", f"savemend {done.what}")
        self._runner.summarize(text)
        if self._publication.report.is_clean and not comment.exists:
            return
        try:
            comment.write(text)
        except Rejected as error:
            if error.status != 403:
                raise
            self._runner.say("warning", f"The token can't comment, so see the job's summary. {error}")
