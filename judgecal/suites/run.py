"""A run: trials of cases, each passed, failed or left without a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from judgecal.approved.file import JudgeFile
from judgecal.rubric import Gate


class Trial(Struct, frozen=True, gc=False):
    case: str
    passed: bool | None  # None where there is no verdict
    weight: float = 1.0
    critical: bool = False
    reason: str = ""


class Tally(Struct, gc=False):
    """One case's trials. The weight is their mean, and the reason is that of the worst."""

    passes: int = 0
    fails: int = 0
    errors: int = 0
    weight: float = 0.0
    critical: bool = False
    reason: str = ""

    @property
    def judged(self) -> int:
        return self.passes + self.fails

    def add(self, trial: Trial) -> None:
        if not self.fails and not (trial.passed and self.errors):
            self.reason = trial.reason
        self.passes += trial.passed is True
        self.fails += trial.passed is False
        self.errors += trial.passed is None
        self.weight += (trial.weight - self.weight) / (self.judged + self.errors)
        self.critical |= trial.critical


Cases = Mapping[str, Tally]


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    trials: Sequence[Trial]
    topics: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each column to slice by, the topic of each trial."""
    judge: str | None = None
    """The fingerprint or name of the judge, where the results give it."""
    file: JudgeFile | None = None
    named: bool = True
    """Whether the cases have names of their own, and not ones that change with their order or their output."""
    reading: str = ""
    """Which columns were used, in words."""

    @cached_property
    def cases(self) -> Cases:
        cases: dict[str, Tally] = defaultdict(Tally)
        for trial in self.trials:
            cases[trial.case].add(trial)
        return dict(cases)

    def split(self, topics: Iterable[str]) -> dict[str, Cases]:
        """The cases of each topic, given the topic of each trial."""
        parts: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        for trial, topic in zip(self.trials, topics, strict=True):
            parts[topic][trial.case].add(trial)
        return {topic: dict(parts[topic]) for topic in sorted(parts)}

    @cached_property
    def errors(self) -> int:
        return sum(trial.passed is None for trial in self.trials)

    @property
    def too_many_errors(self) -> str | None:
        """A sentence, if so much went unjudged that the rest cannot speak for the run."""
        limit = (self.file.gate if self.file else Gate()).max_errors
        if self.errors / len(self.trials) <= limit and self.errors < len(self.trials):
            return None
        return (
            f"{self.name} has no verdict in {self.errors:,} of {len(self.trials):,} rows, "
            f"and at most {limit * 100:g}% may be errors. Grade it again."
        )
