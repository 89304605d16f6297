"""A run's score, or a comparison of two, as an outline that the terminal, Markdown and HTML all follow."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from judgecal.phrases import plural
from judgecal.records import Figure
from judgecal.reports.wording import UNDEFINED, bounds, shortened
from judgecal.suites.results import Case, Change, Comparison, Outcome, Score, Slice

Tone = Literal["good", "bad", "warn", ""]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


@dataclass(frozen=True)
class Grid:
    """A table. Its first column is words, and the others are numbers."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    alarms: Sequence[int] = ()  # the rows to stress
    caption: str = ""


@dataclass(frozen=True, kw_only=True)
class Outline:
    title: str
    subject: str
    headline: str
    tone: Tone
    reasons: Sequence[str]
    figures: Sequence[tuple[str, str]]
    grids: Sequence[Grid]
    maps: Mapping[str, Mapping[str, Sequence[Case]]]  # column, then topic
    lists: Mapping[str, Sequence[Case]] = field(default_factory=dict)
    notes: Sequence[str]


def outline(result: Score | Comparison) -> Outline:
    return _of_score(result) if isinstance(result, Score) else _of_comparison(result)


def _of_score(score: Score) -> Outline:
    repeated = {f"pass^{k}": rate for k, rate in score.pass_k.items()} if len(score.pass_k) > 1 else {}
    rates = ({"Corrected": score.corrected_pass_rate} if score.corrected_pass_rate else {}) | repeated
    size = plural(score.cases, "case") + (f", {plural(score.n, 'trial')}" if score.n > score.cases else "")
    return Outline(
        title="Score",
        subject=score.run,
        headline=f"Pass rate {_rate(score.pass_rate)}",
        tone=_tone(score.exit_code, ""),
        reasons=score.reasons,
        figures=[
            *((name, _rate(rate)) for name, rate in rates.items()),
            ("Size", f"{size}, {plural(score.errors, 'error')}"),
            *([("Judge", score.judge)] if score.judge else []),
        ],
        grids=[
            Grid(f"By {by}", [by, "cases", "errors", "pass rate", "95% interval"], list(map(_slice_row, parts.items())))
            for by, parts in score.slices.items()
        ],
        maps=_maps(score),
        lists=_lists(score.outcomes, {"fail": "Failing", "flaky": "Flaky", "error": "No verdict"}),
        notes=[
            "Intervals are 95%, over cases. Errors are outside every rate.",
            *(["pass^k is the chance that all of k trials of a case pass."] if repeated else []),
            score.correction,
            *score.notes,
        ],
    )


def _of_comparison(found: Comparison) -> Outline:
    corrected = [run.corrected_pass_rate for run in (found.old, found.new)]
    counts = f"{len(found.fixed):,} fixed, {len(found.broken):,} broken, {len(found.still_failing):,} still failing"
    return Outline(
        title="Comparison",
        subject=f"{found.old.run} to {found.new.run}",
        headline=found.summary,
        tone=_tone(found.exit_code, "good"),
        reasons=found.reasons,
        figures=[
            ("Pass rate", f"{_percent(found.old_rate)} to {_percent(found.new_rate)} on {plural(found.n, 'case')}"),
            ("Change", " ".join(_points(found.difference)) + " points, with its 95% interval"),
            *([("Corrected", " to ".join(map(_rate, corrected)))] if all(corrected) else []),
            ("Cases", counts),
            ("Errors", f"{found.old.errors:,} to {found.new.errors:,}"),
        ],
        grids=[
            Grid(
                f"By {by}",
                [by, "cases", "old", "new", "change", "interval", "fixed", "broken"],
                list(map(_change_row, parts.items())),
                alarms=[place for place, change in enumerate(parts.values()) if change.worse],
                caption="In points. Intervals allow for the number of slices.",
            )
            for by, parts in found.slices.items()
        ],
        maps=_maps(found),
        lists=_lists(found.outcomes, {"broken": "Broken", "fixed": "Fixed", "still failing": "Still failing"}),
        notes=[*([found.new.correction] if all(corrected) else []), *found.notes],
    )


def counts(*groups: Sequence[Case]) -> dict[Outcome, int]:
    """How many cases have each outcome, the worst first."""
    seen = Counter(case.outcome for cases in groups for case in cases)
    return {outcome: seen[outcome] for outcome in OUTCOMES if seen[outcome]}


def _maps(result: Score | Comparison) -> dict[str, dict[str, list[Case]]]:
    by_topic = {by: {topic: part.outcomes for topic, part in parts.items()} for by, parts in result.slices.items()}
    return {
        by: {topic: sorted(cases, key=lambda case: OUTCOMES.index(case.outcome)) for topic, cases in parts.items()}
        for by, parts in (by_topic or {"": {"all": result.outcomes}}).items()
    }


def _lists(cases: Sequence[Case], titles: Mapping[Outcome, str]) -> dict[str, list[Case]]:
    lists = {title: [case for case in cases if case.outcome == outcome] for outcome, title in titles.items()}
    return {title: chosen for title, chosen in lists.items() if chosen}


def _slice_row(entry: tuple[str, Slice]) -> list[str]:
    topic, part = entry
    value, _, interval = _rate(part.pass_rate).partition(" ")
    return [shortened(topic, 60), f"{part.cases:,}", f"{part.errors:,}", value, interval]


def _change_row(entry: tuple[str, Change]) -> list[str]:
    topic, change = entry
    name = shortened(topic, 60) + " (worse)" * change.worse
    rates = _percent(change.old_rate), _percent(change.new_rate)
    return [
        name,
        f"{change.n:,}",
        *rates,
        *_points(change.difference),
        *(f"{len(c):,}" for c in (change.fixed, change.broken)),
    ]


def _rate(rate: Figure | None) -> str:
    return UNDEFINED if rate is None else f"{_percent(rate.value)} {bounds(rate, share=True)}"


def _percent(rate: float | None) -> str:
    """To a tenth of a point, but never rounded up to all."""
    return UNDEFINED if rate is None else f"{rate if rate == 1 else min(rate, 0.999):.1%}"


def _points(change: Figure | None) -> tuple[str, str]:
    if change is None:
        return UNDEFINED, ""
    return f"{change.value * 100:+z.1f}", f"[{change.low * 100:+z.1f}, {change.high * 100:+z.1f}]"


def _tone(exit_code: int, otherwise: Tone) -> Tone:
    return "bad" if exit_code == 1 else "warn" if exit_code else otherwise
