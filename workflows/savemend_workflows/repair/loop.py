"""Plans, runs the plan, and plans again from the original text with what the run showed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from savemend.engine.fixing import Applied
from savemend.engine.survey import Survey
from savemend.evidence.values import Evidence, Failure
from savemend_verifier.results import Verification
from savemend_verifier.verify import Verifier
from savemend_workflows.outcome import Ending
from savemend_workflows.repair import progress
from savemend_workflows.repair.translation import evidence_of


class Round(NamedTuple):
    survey: Survey
    verification: Verification
    evidence: Evidence  # from which the plan was made


@dataclass(frozen=True)
class Repair:
    reached: Round
    runs: int  # of the new code
    ending: Ending


@dataclass
class Loop:
    verifier: Verifier
    plan_with: Callable[[Evidence], Survey]
    root: Path
    say: Callable[[str], None]
    most_runs: int

    def run(self, evidence: Evidence) -> Repair:
        self._runs = 0
        # A step that only swaps one error for another at the same line is followed up, but is not yet borne out.
        latest = borne_out = self._try(self.plan_with(evidence), evidence, None)
        while not latest.verification.passed:
            for survey, wider in self._next_plans(latest):
                if self._runs == self.most_runs:
                    return Repair(borne_out, self._runs, "out-of-runs")
                tried = self._try(survey, wider, latest)
                if progress.is_better(tried, latest):
                    break
                self.say("that did not help, and is taken back")
            else:
                return Repair(borne_out, self._runs, "no-fix")
            latest = tried
            borne_out = tried if progress.has_moved_on(tried, borne_out) else borne_out
        return Repair(latest, self._runs, "passed")

    def _next_plans(self, kept: Round) -> Iterator[tuple[Survey, Evidence]]:
        """Each plan that the last run gives rise to. A rule may have a second fix to offer for a failure."""
        seen = evidence_of(kept.verification.runs[-1], self.root, kept.survey.plan.changes)
        plans = [_texts(kept.survey)]
        for attempt in range(self.most_runs):
            wider = kept.evidence | replace(seen, failures=_with_attempt(seen.failures, attempt))
            survey = self.plan_with(wider)
            if _texts(survey) in plans:
                return
            plans.append(_texts(survey))
            yield survey, wider

    def _try(self, survey: Survey, evidence: Evidence, last: Round | None) -> Round:
        if not _texts(survey) and self.verifier.knows_unchanged_code:
            return Round(survey, self.verifier.run_new_code({}), evidence)
        self._runs += 1
        new = added(survey, last.survey) if last else survey.plan.applied
        self.say(f"round {self._runs}: {progress.described(new, is_first=self._runs == 1)}")
        verification = self.verifier.run_new_code(_texts(survey))
        self.say(f"round {self._runs}: {progress.result_of(verification, self.root)}")
        return Round(survey, verification, evidence)


def added(survey: Survey, earlier: Survey) -> list[Applied]:
    known = {(each.finding.rule, each.finding.span, each.finding.message) for each in earlier.plan.applied}
    return [a for a in survey.plan.applied if (a.finding.rule, a.finding.span, a.finding.message) not in known]


def _with_attempt(failures: tuple[Failure, ...], attempt: int) -> tuple[Failure, ...]:
    return tuple(replace(failure, attempt=attempt) for failure in failures)


def _texts(survey: Survey) -> dict[Path, bytes]:
    return {change.path: change.new.data for change in survey.plan.changes}
