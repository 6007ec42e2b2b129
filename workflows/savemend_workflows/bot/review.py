"""Keeps the bot's suggestions on a pull request in step with its fixes."""

from collections.abc import Sequence

from savemend_workflows.bot.api import Api, Json
from savemend_workflows.bot.suggestions import MARKER, Suggestion


def update(api: Api, number: int, head: str, suggestions: Sequence[Suggestion]) -> None:
    """Withdraw those that no longer hold, unless someone replied, and post the new ones as one review."""
    comments = api.every(f"/pulls/{number}/comments")
    answered = {comment.get("in_reply_to_id") for comment in comments}
    missing = {suggestion.key: suggestion for suggestion in suggestions}
    for comment in comments:
        if (marker := MARKER.match(comment["body"])) and api.is_mine(comment):
            # GitHub takes the line from an outdated comment, whose suggestion can't be applied any more.
            if comment.get("line") is not None and marker[1] in missing:
                del missing[marker[1]]
            elif comment["id"] not in answered:
                api.remove(f"/pulls/comments/{comment['id']}")
    if missing:
        body = "savemend suggests these fixes. Its summary comment says what was verified."
        review = {
            "commit_id": head,
            "event": "COMMENT",
            "body": body,
            "comments": list(map(_comment, missing.values())),
        }
        api.send("POST", f"/pulls/{number}/reviews", review)


def _comment(suggestion: Suggestion) -> Json:
    start = {"start_line": suggestion.first, "start_side": "RIGHT"} if suggestion.first < suggestion.last else {}
    return {"path": suggestion.path, "body": suggestion.body, "line": suggestion.last, "side": "RIGHT", **start}
