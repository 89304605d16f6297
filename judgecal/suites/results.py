"""What `score` and `compare` find, as plain data. `to_dict` is their JSON."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from judgecal.records import Figure
from judgecal.suites.scoring import Rates

Outcome = Literal["broken", "fail", "still failing", "flaky", "error", "not compared", "fixed", "pass"]


class Case(Struct, frozen=True, gc=False):
    id: str
    outcome: Outcome
    reason: str


class Slice(Struct, kw_only=True):
    n: int
    errors: int
    cases: int
    pass_rate: Figure | None
    outcomes: list[Case]


class Score(Rates, kw_only=True):
    run: str
    judge: str | None
    cases: int
    slices: dict[str, dict[str, Slice]]  # column, then topic, the worst first
    failing: list[str]  # the cases with a failed trial
    critical_failing: list[str]
    reasons: list[str]  # why the exit code is not 0
    notes: list[str]
    exit_code: int
    outcomes: list[Case]

    def to_dict(self) -> dict[str, Any]:
        return _as_json(self)


class Change(Struct, kw_only=True):
    """Over the cases that have a verdict in both runs."""

    n: int
    old_rate: float | None
    new_rate: float | None
    difference: Figure | None  # new less old
    worse: bool  # beyond noise: the whole interval is below 0
    fixed: list[str]
    broken: list[str]
    still_failing: list[str]
    outcomes: list[Case]


class Comparison(Change, kw_only=True):
    old: Score
    new: Score
    slices: dict[str, dict[str, Change]]  # their intervals are widened for the number of slices
    added: list[str]
    removed: list[str]
    critical_failing: list[str]
    summary: str
    reasons: list[str]
    notes: list[str]
    exit_code: int

    def to_dict(self) -> dict[str, Any]:
        return _as_json(self)


def _as_json(found: Struct) -> dict[str, Any]:
    """Without each case's outcome, which is for drawing and would repeat the run."""
    return {name: _plain(part) for name, part in msgspec.structs.asdict(found).items() if name != "outcomes"}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return _as_json(value) if isinstance(value, Struct) else value
