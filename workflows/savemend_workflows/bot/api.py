"""GitHub's REST API for one repository, through PyGithub."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import count
from time import sleep, time
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

from savemend.errors import UsageError

SECONDS_BETWEEN_WRITES = 1.0
MAX_BODY_BYTES = 65_536
_API_VERSION = "2022-11-28"
_ATTEMPTS = 4
_LONGEST_WAIT = 900
_NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')
_SETTLING_SECONDS = 10  # GitHub may go on with a request after its gateway has given up
Result = TypeVar("Result")
Json = dict[str, Any]


class ApiError(UsageError):
    status: int | None = None


class Rejected(ApiError):
    """GitHub will never take this request, so it must not be sent again."""


class MaybeDone(ApiError):
    """A POST failed on the way, so GitHub may have carried it out."""


def persistently(attempt: Callable[[], Result]) -> Result:
    """Tries again after a POST that failed on the way. `attempt` must first look at what is there."""
    for number in range(1, _ATTEMPTS):
        try:
            return attempt()
        except MaybeDone:
            sleep(_SETTLING_SECONDS * number)
    return attempt()


class Api:
    def __init__(self, url: str, repository: str, token: str) -> None:
        try:
            import github
        except ImportError:
            raise UsageError("publishing needs PyGithub: install savemend with its `bot` extra") from None
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise UsageError(f"GITHUB_API_URL must be an http or https address, not {url}")
        self._prefix, self._failure = f"/repos/{repository}", github.GithubException
        self._requester = github.Github(
            auth=github.Auth.Token(token),
            base_url=url.rstrip("/"),
            user_agent="savemend",
            api_version=_API_VERSION,
            timeout=60,
            seconds_between_requests=None,
            seconds_between_writes=SECONDS_BETWEEN_WRITES,
            # PyGithub's own retries miss a 429 with no Retry-After, and resend a POST that may have been carried out.
            retry=0,
        ).requester

    def send(self, method: str, path: str, body: Json | None = None) -> Any:
        return self._request(method, self._prefix + path, body)[1]

    def every(self, path: str, **query: str) -> list[Json]:
        items: list[Json] = []
        url = f"{self._prefix}{path}?{urlencode({**query, 'per_page': 100})}"
        while True:
            headers, page = self._request("GET", url)
            items += page
            if not (link := _NEXT_PAGE.search(headers.get("link", ""))):
                return items
            url = link[1]

    def remove(self, path: str) -> None:
        try:
            self.send("DELETE", path)
        except Rejected as error:
            if error.status != 404:
                raise

    def is_mine(self, comment: Json) -> bool:
        """Anyone can copy the bot's markers into a comment of their own."""
        author = comment["user"] or {}
        return bool(author.get("login") == self._login if self._login else author.get("type") == "Bot")

    @cached_property
    def _login(self) -> str | None:
        """None for a workflow's or an app's token, which may not ask."""
        try:
            return str(self._request("GET", "/user")[1]["login"])
        except Rejected:
            return None

    def _request(self, method: str, url: str, body: Json | None = None) -> tuple[Json, Any]:
        attempts, subject = count(1), f"{method} {urlsplit(url).path}"
        while True:
            attempt = next(attempts)
            # A POST that failed on the way may have been carried out.
            pause: float | None = None if method == "POST" else 2**attempt
            unsure = MaybeDone if method == "POST" else ApiError
            try:
                return self._requester.requestJsonAndCheck(method, url, input=body)
            except OSError as error:
                failure = unsure(f"GitHub did not answer {subject}: {error}")
            except self._failure as error:
                reason = _reason(error.data)
                limit = _rate_limit_wait(error.status, error.headers or {}, reason, attempt)
                kind = unsure if error.status >= 500 else Rejected if limit is None else ApiError
                failure = kind(f"GitHub answered {subject} with {error.status}: {reason}")
                failure.status, pause = error.status, pause if error.status >= 500 else limit
            if pause is None or pause > _LONGEST_WAIT or attempt == _ATTEMPTS:
                raise failure
            sleep(pause)


def _rate_limit_wait(status: int, headers: Mapping[str, str], reason: str, attempt: int) -> float | None:
    """None if it is no rate limit: a 403 may also be a lack of permission."""
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(int(headers["x-ratelimit-reset"]) - time(), 0) + 1
    return 30 * 2.0**attempt if status == 429 or "rate limit" in reason.lower() else None


def _reason(reply: object) -> str:
    if not isinstance(reply, dict) or "message" not in reply:
        return "no reason given"
    details = [
        each.get("message", each.get("code")) if isinstance(each, dict) else each for each in reply.get("errors", ())
    ]
    return "; ".join(map(str, [reply["message"], *details]))
