"""Rate limits, failures and the token."""

import base64
import sys

import pytest

from bot.github_server import REPOSITORY, TOKEN, Reply
from savemend_workflows.bot import api
from workspace import FAULTY

SECONDARY = "You have exceeded a secondary rate limit."
EXHAUSTED = {"X-RateLimit-Remaining": "0", "X-RateLimit-Limit": "1000"}


def comment(github):
    return api.Api(github.api_url, REPOSITORY, TOKEN).send("POST", "/issues/1/comments", {"body": "Text."})


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply(403, SECONDARY, {"Retry-After": "7"}), [7, 7]),
        (Reply(429, SECONDARY, {"Retry-After": "7"}), [7, 7]),
        (Reply(403, "API rate limit exceeded", EXHAUSTED | {"X-RateLimit-Reset": "1200"}), [201, 201]),
        (Reply(403, SECONDARY), [60, 120]),
        (Reply(429, "Too many requests"), [60, 120]),
    ],
)
def test_a_rate_limit_is_waited_out(github, waits, monkeypatch, reply, expected):
    monkeypatch.setattr(api, "time", lambda: 1000)
    github.before("POST", "comments", reply, times=2)
    comment(github)
    assert (waits, len(github.comments)) == (expected, 1)


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (Reply(429, SECONDARY), 4),
        (Reply(403, SECONDARY, {"Retry-After": "3000"}), 1),
        (Reply(403, "Resource not accessible by integration"), 1),
        (Reply(422, "Validation Failed"), 1),
        (Reply(502, "Bad gateway"), 1),
    ],
)
def test_it_gives_up_and_never_resends_what_may_have_been_carried_out(github, reply, requests):
    github.before("POST", "comments", reply, times=9)
    with pytest.raises(api.ApiError, match=f"{reply.status}: {reply.body['message']}"):
        comment(github)
    assert len(github.requests) == requests


def test_a_read_is_tried_again_after_a_server_error(github):
    github.open_pull("main")
    github.before("GET", "pulls", Reply(503, "Unavailable"), times=2)
    assert len(api.Api(github.api_url, REPOSITORY, TOKEN).every("/pulls")) == 1


def test_a_rate_limit_is_not_taken_for_a_read_only_token(actions, github):
    actions.open_pull_request({"net.py": FAULTY}, from_fork=True)
    github.before("POST", "comments", Reply(403, SECONDARY), times=9)
    result = actions.run()
    assert result.exit_code == 2 and "rate limit" in result.stderr


def test_the_token_is_never_printed(actions, github, monkeypatch):
    actions.open_pull_request({"net.py": FAULTY})
    encoded = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    actions.prepare()
    monkeypatch.setenv("GIT_TRACE_CURL", "1")
    monkeypatch.setenv("GIT_TRACE_REDACT", "0")
    for method, path, status in [("GET", "/pulls/1", 401), ("POST", "reviews", 422)]:
        github.before(method, path, Reply(status, f"You sent {TOKEN} and {encoded}."))
        assert "You sent *** and ***." in actions.publish("suggest").output
    github.before("GET", "upload-pack", Reply(500, "Down"))
    result = actions.publish()
    assert result.exit_code == 2 and "git ls-remote failed" in result.stderr and "Authorization" not in result.output
    assert "characters that no token has" in actions.publish(token=f"{TOKEN}\nmore").stderr


def test_a_wrong_setting_is_named(actions, monkeypatch):
    def error(**options):
        result = actions.publish(**options)
        assert result.exit_code == 2
        return result.stderr

    actions.open_pull_request({"net.py": FAULTY})
    assert "savemend-artifact: no such folder" in error()
    actions.prepare()
    assert "GITHUB_TOKEN is not set" in error(token="")
    assert "401: Bad credentials" in error(token="expired")
    monkeypatch.setenv("GITHUB_API_URL", "no address")
    assert "GITHUB_API_URL must be" in error()
    monkeypatch.setitem(sys.modules, "github", None)
    assert "`bot` extra" in error()
