"""What changed between two runs, and whether any of it is worse beyond noise."""

from collections import defaultdict

import numpy as np
from msgspec.structs import asdict

from judgecal.errors import BadInput
from judgecal.stats.rates import TAIL, mean_change
from judgecal.suites.results import Case, Change, Comparison, Outcome, Score
from judgecal.suites.run import Cases, Run, Tally
from judgecal.suites.summary import REGRESSED, UNJUDGED, critical_problems, failing, naming, ruling, score_run

# The chance of a false alarm that all slices share. With the whole's 2.5% it stays under 5%, although the t interval
# is a little too narrow on a handful of passes and fails.
SLICES_TAIL = 0.015
Slices = dict[str, dict[str, Change]]
MANY_ERRORS = 5  # in one topic


def compare_runs(old: Run, new: Run) -> Comparison:
    _refuse_unlike(old, new)
    added = [name for name in new.cases if name not in old.cases]
    removed = [name for name in old.cases if name not in new.cases]
    whole = _change(old.cases, new.cases, TAIL)
    slices, too_small = _slices(old, new)
    after = score_run(new)
    critical = {name: case for name, case in new.cases.items() if case.critical or old.cases.get(name, case).critical}
    exit_code, reasons = ruling(
        [
            (UNJUDGED, old.too_many_errors),
            (UNJUDGED, new.too_many_errors),
            *((REGRESSED, sentence) for sentence in _regressions(whole, slices)),
            (REGRESSED, naming("Critical and not run", [name for name in removed if old.cases[name].critical])),
            *critical_problems(critical),
            (UNJUDGED, naming("Mostly without a verdict", _unjudged_topics(after))),
            (UNJUDGED, None if whole.difference else "No case has a verdict in both runs."),
        ]
    )
    unjudged = [case.id for case in whole.outcomes if case.outcome == "not compared" and case.id in old.cases]
    notes = [
        new.reading,
        naming("Only in the new run, so not compared", added),
        naming("Only in the old run, so not compared", removed),
        naming("Without a verdict in one run, so not compared", unjudged),
        naming("Too few cases to tell any drop from noise (add some, or mark them critical)", too_small),
        None if old.judge and new.judge else "The results do not name their judge: be sure that one judge graded both.",
    ]
    return Comparison(
        **asdict(whole),
        old=score_run(old),
        new=after,
        slices=slices,
        added=added,
        removed=removed,
        critical_failing=failing(critical),
        summary=_summary(whole, exit_code, len(removed)),
        reasons=reasons,
        notes=list(filter(None, notes)),
        exit_code=exit_code,
    )


def _refuse_unlike(old: Run, new: Run) -> None:
    if old.judge and new.judge and old.judge != new.judge:
        raise BadInput(
            f"{old.name} and {new.name} were graded by different judges ({old.judge} and {new.judge}), so a change "
            "could be the judge's. Grade both with the same one."
        )
    if unnamed := [run.name for run in (old, new) if not run.named]:
        raise BadInput(f"{unnamed[0]} has no ids to match its cases by. Name a column that does with --case.")
    if (shared := len(old.cases.keys() & new.cases.keys())) < len(old.cases) / 2:
        raise BadInput(
            f"{old.name} and {new.name} have only {shared:,} of their {len(old.cases):,} and {len(new.cases):,} cases "
            "in common. Finish the new run, name the column that matches them with --case, or select with --where."
        )


def _slices(old: Run, new: Run) -> tuple[Slices, list[str]]:
    """Each topic's change, the worst first, and the topics that would not show as worse if every case broke."""
    parts = {by: new.split(topics) for by, topics in new.topics.items()}
    tail = SLICES_TAIL / max(sum(map(len, parts.values())), 1)
    slices: Slices = {}
    for by, after in parts.items():
        before = old.split(_old_topics(old, after, by))
        changes = {topic: _change(before.get(topic, {}), cases, tail) for topic, cases in after.items()}
        slices[by] = dict(sorted(changes.items(), key=lambda entry: _badness(entry[1])))
    sizes = [(topic, change.n) for changes in slices.values() for topic, change in changes.items()]
    return slices, [topic for topic, n in sizes if n and mean_change(-np.ones(n), np.ones(n), tail).high >= 0]


def _old_topics(old: Run, after: dict[str, Cases], by: str) -> list[str]:
    """A case that has moved to another topic is compared there. One with trials in several keeps its own."""
    places = defaultdict(list)
    for topic, cases in after.items():
        for name in cases:
            places[name].append(topic)
    own = old.topics.get(by) or [""] * len(old.trials)
    return [now[0] if len(now := places[trial.case]) == 1 else was for trial, was in zip(old.trials, own, strict=True)]


def _change(old: Cases, new: Cases, tail: float) -> Change:
    outcomes = [Case(name, _outcome(old.get(name), case), case.reason) for name, case in new.items()]
    pairs = [(old[case.id], new[case.id]) for case in outcomes if case.outcome != "not compared"]
    rates = [(was.passes / was.judged, now.passes / now.judged, now.weight) for was, now in pairs]
    before, after, weights = np.reshape(rates, (-1, 3)).T
    difference = mean_change(after - before, weights, tail) if weights.any() else None
    return Change(
        n=len(pairs),
        old_rate=float(np.average(before, weights=weights)) if difference else None,
        new_rate=float(np.average(after, weights=weights)) if difference else None,
        difference=difference,
        worse=difference is not None and difference.high < 0,
        fixed=[case.id for case in outcomes if case.outcome == "fixed"],
        broken=[case.id for case in outcomes if case.outcome == "broken"],
        still_failing=[case.id for case in outcomes if case.outcome == "still failing"],
        outcomes=outcomes,
    )


def _outcome(was: Tally | None, now: Tally) -> Outcome:
    """A case is failing in a run if any of its trials failed."""
    if was is None or not was.judged or not now.judged:
        return "not compared"
    if was.fails:
        return "still failing" if now.fails else "fixed"
    return "broken" if now.fails else "pass"


def _badness(change: Change) -> tuple[bool, float]:
    return not change.worse, change.difference.value if change.difference else np.inf


def _regressions(whole: Change, slices: Slices) -> list[str]:
    named = {f'The {by} "{topic[:80]}"': change for by, changes in slices.items() for topic, change in changes.items()}
    return [
        f"{what} is worse beyond noise: {change.old_rate:.1%} to {change.new_rate:.1%} on {change.n:,} cases."
        for what, change in ({"The whole run": whole} | named).items()
        if change.worse
    ]


def _unjudged_topics(score: Score) -> list[str]:
    """A change can break a small topic so badly that the judge cannot read it, and leave the run's errors few."""
    return [
        topic
        for parts in score.slices.values()
        for topic, part in parts.items()
        if part.errors >= MANY_ERRORS and part.errors > part.n / 2
    ]


def _summary(whole: Change, exit_code: int, removed: int) -> str:
    if exit_code:
        return "Regression." if exit_code == REGRESSED else "Too little was judged to compare the runs."
    better = whole.difference is not None and whole.difference.low > 0
    finding = "Better beyond noise" if better else "No regression beyond noise"
    return finding + (f", but the new run lacks {removed:,} of the old one's cases." if removed else ".")
