"""An approved judge over a file of new outputs, in flat memory, and never paying twice for a reply."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from judgecal.advice import Option
from judgecal.approved.judge import ApprovedJudge
from judgecal.errors import BadInput, CannotJudge
from judgecal.judges.calls.cache import Cache
from judgecal.judges.calls.meter import BATCH_SHARE
from judgecal.judges.calls.waiting import watched
from judgecal.judges.judge import Estimate, Usage
from judgecal.judges.model import ModelJudge
from judgecal.readers import Columns, TableSource, stream_items, write_table
from judgecal.readers.groups import fingerprint, grouped
from judgecal.readers.sources import paths_in
from judgecal.records import NOT_APPLICABLE, Fields, Progress, Verdict, unwatched
from judgecal.suites.applicability import too_seldom
from judgecal.suites.cases import GROUP_KEY
from judgecal.suites.reading import JUDGE_SCORE

if TYPE_CHECKING:
    from judgecal.judges.calls.batch import Batches


TEXT_HASH = "text_hash"  # ties a graded row to the text that was graded
_HEAD = 1000  # items, from which the rule for groups is chosen


class Counted(Struct):
    """A share of the rows. It has no bounds: those must allow for trials and groups, which `score` does."""

    value: float


class Graded(Struct, kw_only=True):
    n: int  # every row, errors included
    errors: int
    pass_rate: Counted | None  # as judged
    corrected_pass_rate: None = None  # only `score` has one, from labels on this run
    out: str
    judge: str
    labels: dict[str, int]
    causes: dict[str, int]  # of the errors
    first_error: str | None
    too_many_errors: bool
    too_seldom: str | None  # a sentence, if nearly all are not applicable
    failed_checks: dict[str, int]  # for each member of a checklist, the items that it failed
    usage: Usage


def _hosted(approved: ApprovedJudge) -> ModelJudge | None:
    judge = approved.judge
    return judge if isinstance(judge, ModelJudge) and not judge.definition.model.startswith("local:") else None


@dataclass
class Grading:
    """The file is read once to check and count it, so that a bad row costs nothing, and again to grade it."""

    judge: ApprovedJudge
    source: TableSource
    columns: Columns
    progress: Progress = unwatched
    announce: Callable[[Estimate], None] = lambda estimate: None
    _n: int = 0
    _head: list[Fields] = field(default_factory=list)
    _metadata: dict[str, Any] = field(default_factory=dict)
    _labels: Counter[Any] = field(default_factory=Counter)
    _causes: Counter[str] = field(default_factory=Counter)
    _first_error: str | None = None
    _failed: Counter[str] = field(default_factory=Counter)
    _inapplicable: int = 0

    def run(self, out: Path, cache_folder: Path, *, batch: bool = False) -> Graded:
        if any(out.resolve() in (path, path / out.name) for path in (Path(p).resolve() for p in paths_in(self.source))):
            raise BadInput(f"{out} is among what is being graded. Name another file with ", Option("out"), ".")
        with self.judge.cache(cache_folder) as cache:
            survey = self._survey()
            estimate = self.judge.estimate(survey, cache)
            deque(survey, maxlen=0)  # a judge that needs no model reads nothing to estimate
            names = self._column_names()
            rows = self._rows(cache, estimate, names, batch)
            write_table(out, [*self._own_columns, *names.values()], rows, own=("label", "reasoning", "judge", "passed"))
        return self._summary(out)

    def estimate(self, cache_folder: Path) -> Estimate:
        with self.judge.cache(cache_folder) as cache:
            return self.judge.estimate(self._survey(), cache)

    @property
    def _own_columns(self) -> tuple[str, ...]:
        return ("id", *self.judge.columns, JUDGE_SCORE, TEXT_HASH, GROUP_KEY)

    def _survey(self) -> Iterator[Fields]:
        for item in stream_items(self.source, self.columns, self.judge.fields):
            self._n += 1
            self._head += [item.fields] * (self._n <= _HEAD)
            self._metadata |= item.metadata
            yield item.fields

    def _column_names(self) -> dict[str, str]:
        """What each column of metadata is called in the results. An old `label` must not pass for the verdict."""
        names: dict[str, str] = {}
        for key in self._metadata:
            name = key
            while name.strip().casefold() in self._own_columns or (name != key and name in self._metadata):
                name = f"original_{name}"
            names[key] = name
        return names

    def _rows(self, cache: Cache, estimate: Estimate, names: dict[str, str], batch: bool) -> Iterator[dict[str, Any]]:
        hosted = [(model, own) for one, own in self.judge.each(cache) if (model := _hosted(one))]
        if batch and estimate.calls:
            self._run_batches(hosted, estimate)
        elif any(own.batches() and self._batches(model, own).paid_for(self._calls(model)) for model, own in hosted):
            away = "These items are away in a batch, which is already paid for. Collect it with "
            raise BadInput(away, Option("batch", True), ".")
        else:
            self.announce(estimate)
        items, ahead = tee(stream_items(self.source, self.columns, self.judge.fields))
        verdicts = self.judge.grade_all((item.fields for item in ahead), cache)
        verdicts = watched(verdicts, self.progress, "Grading", self._n)
        called = [model.usage.called for model, _ in hosted]
        judged = self.judge.file.definition.kind.judged(self.judge.fields)
        by_text, _ = grouped(None, [{}] * len(self._head), self._head, judged)
        for verdict, item in zip(verdicts, items, strict=True):
            self._count(verdict)
            metadata = {names.get(key, key): value for key, value in item.metadata.items()}
            text = fingerprint(item.fields)
            group = by_text.shared({}, item.fields) if item.group == text else item.group
            own = {"id": item.id, JUDGE_SCORE: verdict.score, TEXT_HASH: text, GROUP_KEY: group or None}
            yield metadata | own | (row := self.judge.row(verdict))
            self._failed.update(row.get("failed", ()))
        # What this run's batches fetched was read back, not reused.
        for (model, _), fetched in zip(hosted, called, strict=True):
            model.usage.reused = max(0, model.usage.reused - fetched)

    def _run_batches(self, hosted: list[tuple[ModelJudge, Cache]], estimate: Estimate) -> None:
        if not hosted:
            raise BadInput("Only a hosted model has a Batch API. Leave out ", Option("batch"), ".")
        most = self.judge.file.access.max_cost
        cost = estimate.cost and estimate.cost * BATCH_SHARE
        if most and cost and cost > most:
            raise CannotJudge(f"The batch would cost about {cost:.3g}, and `max_cost` is {most:g}. Nothing was sent.")
        self.announce(replace(estimate, cost=cost))
        for model, own in hosted:
            self._batches(model, own).remember(partial(self._calls, model))

    def _batches(self, model: ModelJudge, cache: Cache) -> "Batches":
        from judgecal.judges.calls.batch import Batches

        return Batches(model.connect(), cache, self.progress)

    def _calls(self, model: ModelJudge) -> Iterator[tuple[str, str]]:
        for item in stream_items(self.source, self.columns, self.judge.fields):
            yield from model.calls(item.fields)

    def _count(self, verdict: Verdict) -> None:
        self._inapplicable += all(one.label == NOT_APPLICABLE for one in verdict.checks.values() or [verdict])
        if verdict.error is None:
            self._labels[verdict.label] += 1
        else:
            self._causes[verdict.error.partition(":")[0]] += 1
            self._first_error = self._first_error or verdict.error

    def _summary(self, out: Path) -> Graded:
        file, errors = self.judge.file, self._causes.total()
        n = errors + self._labels.total()
        rated = sum(count for label, count in self._labels.items() if self.judge.passes(Verdict(label)) is not None)
        return Graded(
            n=n,
            errors=errors,
            pass_rate=Counted(sum(self._labels[answer] for answer in file.passing) / rated) if rated else None,
            out=str(out),
            judge=file.fingerprint,
            labels={str(answer): self._labels[answer] for answer in file.definition.answers},
            causes=dict(self._causes.most_common()),
            first_error=self._first_error,
            too_many_errors=not file.gate.tolerates(errors / n),
            too_seldom=too_seldom(str(out), self._inapplicable * file.definition.kind.has_yes, n),
            failed_checks={member.rubric: self._failed[member.rubric] for member in file.members},
            usage=self.judge.usage,
        )
