"""The cases in `golden/`. Its README describes their layout."""

import json
from dataclasses import dataclass
from pathlib import Path

GOLDEN = Path(__file__).parents[1] / "golden"


@dataclass(frozen=True)
class Case:
    folder: Path

    def __str__(self):
        return f"{self.rule}/{self.folder.name}"

    @property
    def rule(self):
        return self.folder.parent.name

    @property
    def before(self):
        return self.folder / "before"

    @property
    def after(self):
        return self.folder / "after"

    @property
    def expected(self):
        return self.folder / "findings.txt"

    @property
    def errors(self):
        return self.folder / "errors.txt"

    @property
    def evidence(self):
        return self.folder / "evidence.json"

    @property
    def changes(self):
        return self.after.exists()

    @property
    def spec(self):
        return {"options": [], "broken_on": [], **json.loads((self.folder / "case.json").read_text())}


ALL_CASES = [Case(path.parent) for path in sorted(GOLDEN.glob("*/*/case.json"))]
CASES = [case for case in ALL_CASES if "run" not in case.spec]  # those that reading the code is enough for
