"""What a command is given to work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from savemend.engine.fixing import Reviewer
from savemend.engine.scanning import Progress
from savemend.engine.settings import Options
from savemend.engine.survey import Piped, Survey, survey

DEFAULT_RUNS = 8


@dataclass(frozen=True)
class Job:
    subject: Sequence[Path] | Piped
    options: Options
    cwd: Path
    progress: Progress = lambda done, total: None
    status: Callable[[str], None] = lambda message: None
    review: Reviewer | None = None
    max_runs: int = DEFAULT_RUNS  # of the new code

    def survey(self, *, fix: bool) -> Survey:
        return survey(self.subject, self.options, self.cwd, fix=fix, progress=self.progress, review=self.review)
