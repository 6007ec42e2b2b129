"""Reads what the probe reports, while the command runs."""

import json
from pathlib import Path
from typing import Any

Event = dict[str, Any]


class Events:
    def __init__(self, file: Path) -> None:
        file.touch()
        self._file = file
        self._offset = 0
        self._events: list[Event] = []

    def read_new(self) -> list[Event]:
        with self._file.open("rb") as file:
            file.seek(self._offset)
            complete = file.read().rpartition(b"\n")
        self._offset += len(complete[0]) + len(complete[1])
        new = [json.loads(line) for line in complete[0].splitlines()]
        self._events += new
        return new

    def of(self, kind: str) -> list[Event]:
        return [event for event in self._events if event["event"] == kind]
