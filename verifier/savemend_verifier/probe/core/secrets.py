"""Finds the tokens and passwords in an environment, and masks them in text."""

from __future__ import annotations

import base64
import json
import os
import re
from typing import Any, Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

from . import patching, session

MASK = "***"
SECRET_NAME = re.compile(
    r"(TOKENS?|SECRETS?|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)KEY)\d*(_|$)"
    r"|(^|_)(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|BEARER|JWT|COOKIE|CREDS|DSN|SAS|WEBHOOK)\d*(_|$)|_PWD?$"
)
PASSWORD_NAME = re.compile(r"PASS|_PWD?$")
# The user's name is the secret where no password follows it, as in https://TOKEN@host.
INSIDE_VALUE = re.compile(
    r"://[^/\s:@]*:(\S+)@|https?://([^/\s:@]+)@|(?:token|secret|password|pwd|key|sig|signature)=([^&;\s]+)", re.I
)
SWITCH = re.compile(r"true|false|none|null|auto", re.I)
SHORTEST = 4
SHORTEST_INSIDE_WORDS = 8  # a shorter secret is masked only where it stands alone


def install() -> None:
    """Tell the verifier of this process's secrets, and of those that it sets later, as python-dotenv does."""
    _announce(os.environ.items())
    patching.wrap(os, "putenv", _on_putenv)


def in_environment(variables: Iterable[tuple[str, str]]) -> set[str]:
    """Each secret, in the spellings that an error message or a request may give it."""
    found = {secret for name, value in variables for secret in _secrets(name.upper(), value.strip())}
    return {spelling for secret in found if len(secret) >= SHORTEST for spelling in _spellings(secret)}


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_INSIDE_WORDS:
            text = text.replace(secret, MASK)
        else:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
    return text


def _secrets(name: str, value: str) -> Iterator[str]:
    for groups in INSIDE_VALUE.findall(value):
        yield from ("".join(groups), unquote("".join(groups)))
    is_count = value.isdigit() and len(value) < SHORTEST_INSIDE_WORDS and not PASSWORD_NAME.search(name)
    is_file = os.sep in value and os.path.exists(value)
    if SECRET_NAME.search(name) and not (is_count or is_file or SWITCH.fullmatch(value)):
        yield value
        # A key's lines, the token after "Bearer", or the members of a list may each be printed alone.
        yield from (part for part in re.split(r"[\s,;\"]+", value) if len(part) >= 2 * SHORTEST_INSIDE_WORDS)
        yield from (line.strip() for line in value.splitlines() if len(line.strip()) >= SHORTEST_INSIDE_WORDS)


def _spellings(secret: str) -> set[str]:
    raw = os.fsencode(secret)
    escaped = (repr(secret)[1:-1], repr(raw)[2:-1], json.dumps(secret)[1:-1])
    return {secret, *escaped, quote(raw), quote(raw, safe=""), quote_plus(raw), base64.b64encode(raw).decode()}


def _on_putenv(putenv: patching.Function, name: Any, value: Any) -> None:
    putenv(name, value)
    _announce([(os.fsdecode(name), os.fsdecode(value))])


def _announce(variables: Iterable[tuple[str, str]]) -> None:
    found = in_environment(variables)
    if found and os.path.isdir(session.FOLDER):
        session.emit("secrets", values=sorted(found))
