"""A run: trials of cases, each passed, failed or left without a verdict."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from judgecal.approved.file import JudgeFile
from judgecal.rubric import Gate


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    trials: pd.DataFrame
    """A row for each trial: case, passed (1, 0, or NaN for an error), weight, critical and reason."""
    topics: dict[str, "pd.Series[str]"] = field(default_factory=dict)
    """For each column to slice by, the topic of each trial."""
    judge: str | None = None
    """The fingerprint or name of the judge, where the results give it."""
    file: JudgeFile | None = None
    named: bool = True
    """Whether the cases have names of their own, and not ones that change with their order or their output."""
    reading: str = ""
    """Which columns were used, in words."""

    @cached_property
    def cases(self) -> pd.DataFrame:
        return tally(self.trials)

    @property
    def errors(self) -> int:
        return int(self.trials["passed"].isna().sum())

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

    def reasons(self) -> "pd.Series[str]":
        """For each case, the reason given for its worst trial."""
        worst_first = self.trials.iloc[self.trials["passed"].fillna(0.5).to_numpy().argsort(kind="stable")]
        return worst_first.drop_duplicates("case").set_index("case")["reason"]


def tally(trials: pd.DataFrame, topics: "pd.Series[str] | None" = None) -> pd.DataFrame:
    """A row for each case, or for each topic and case. Its rate is NaN if no trial has a verdict."""
    grouped = trials.groupby("case" if topics is None else [topics.rename("topic"), "case"], sort=False)
    return grouped.agg(
        rows=("passed", "size"),
        judged=("passed", "count"),
        passes=("passed", "sum"),
        rate=("passed", "mean"),
        weight=("weight", "mean"),
        critical=("critical", "any"),
    )


def each_topic(cases: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Split a tally by topic into tallies of cases."""
    topic: Hashable
    for topic, part in cases.groupby(level="topic"):
        yield str(topic), part.droplevel("topic")


def ids(chosen: "pd.Series[bool]") -> list[str]:
    return list(chosen.index[chosen])
