"""The one comment that the bot keeps on a pull request. It is also the bot's memory of what it pushed there."""

import re

from savemend_workflows.bot.api import Api, Json, Rejected, persistently

_MARKER = re.compile(r"<!-- savemend:summary((?: [0-9a-f]+)*) -->")
_REMEMBERED = 50


class SummaryComment:
    def __init__(self, api: Api, number: int) -> None:
        self._api, self._path = api, f"/issues/{number}/comments"
        self._has_posted = False
        mine = self._mine()
        self._comments = [comment for comment, _ in mine]
        self.pushed = [digest for _, marker in mine for digest in marker[1].split()]

    @property
    def exists(self) -> bool:
        return bool(self._comments)

    def write(self, text: str) -> None:
        marker = " ".join(["<!-- savemend:summary", *list(dict.fromkeys(self.pushed))[-_REMEMBERED:], "-->"])
        body = f"{marker}\n{text}"
        for extra in self._comments[1:]:  # two runs raced
            self._api.remove(f"/issues/comments/{extra['id']}")
        if not (self._comments and self._edit(body)):
            persistently(lambda: self._post(body))

    def _post(self, body: str) -> None:
        if not (self._has_posted and self._mine()):
            self._has_posted = True
            self._api.send("POST", self._path, {"body": body})

    def _mine(self) -> list[tuple[Json, re.Match[str]]]:
        marked = [(comment, _MARKER.match(comment["body"] or "")) for comment in self._api.every(self._path)]
        return [(comment, marker) for comment, marker in marked if marker and self._api.is_mine(comment)]

    def _edit(self, body: str) -> bool:
        """False if the comment has just been deleted."""
        comment = self._comments[0]
        try:
            if comment["body"] != body:
                self._api.send("PATCH", f"/issues/comments/{comment['id']}", {"body": body})
        except Rejected as error:
            if error.status != 404:
                raise
            return False
        return True
