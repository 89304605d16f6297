"""What changed between two runs, and whether any of it is worse beyond noise."""

import msgspec
import numpy as np
import pandas as pd

from judgecal.errors import BadInput, CannotJudge
from judgecal.stats.rates import TAIL, mean_change
from judgecal.suites.results import Case, Change, Comparison
from judgecal.suites.run import Run, each_topic, ids, tally
from judgecal.suites.summary import naming, score_run

# The chance of a false alarm that all slices share. With the whole's 2.5% it stays under 5%, although the t interval
# is a little too narrow on a handful of passes and fails.
SLICES_TAIL = 0.015
_SAY_CASE = "Name the column that is the same for a case in both runs with --case."


def compare_runs(old: Run, new: Run) -> Comparison:
    pairs = _paired(old.cases, new.cases)
    added, removed = ids(pairs["rows_old"].isna()), ids(pairs["rows"].isna())
    _refuse_unlike(old, new, shared=len(pairs) - len(added) - len(removed))
    reasons = new.reasons().to_dict()
    whole = _change(pairs, reasons, TAIL)
    slices, too_small = _slices(old, new, reasons)

    critical = pairs["critical"].eq(True) | pairs["critical_old"].eq(True)
    critical_failing = ids(critical & (pairs["rate"] < 1))
    problems = [
        (CannotJudge.exit_code, old.too_many_errors),
        (CannotJudge.exit_code, new.too_many_errors),
        (1, _worse("The whole run", whole)),
        *((1, _worse(f'{by} "{topic}"', part)) for by, parts in slices.items() for topic, part in parts.items()),
        (1, naming("Critical and failing", critical_failing)),
        (1, naming("Critical and missing from the new run", ids(critical & pairs["rows"].isna()))),
        (CannotJudge.exit_code, naming("Critical and without a verdict", ids(critical & (pairs["judged"] == 0)))),
        (CannotJudge.exit_code, None if whole.difference else "No case has a verdict in both runs."),
    ]
    exit_code = next((code for code, sentence in problems if sentence), 0)
    notes = [
        new.reading,
        naming("Only in the new run, so not compared", added),
        naming("Only in the old run, so not compared", removed),
        naming(
            "Without a verdict in one run, so not compared", ids((pairs[["judged", "judged_old"]] == 0).any(axis=1))
        ),
        naming("Too few cases to tell any drop from noise (add some, or mark them critical)", too_small),
        None if old.judge and new.judge else "The results do not name their judge: be sure that one judge graded both.",
    ]
    return Comparison(
        **msgspec.structs.asdict(whole),
        old=score_run(old),
        new=score_run(new),
        slices=slices,
        added=added,
        removed=removed,
        critical_failing=critical_failing,
        summary=_summary(whole, exit_code),
        reasons=[sentence for _, sentence in problems if sentence],
        notes=list(filter(None, notes)),
        exit_code=exit_code,
    )


def _refuse_unlike(old: Run, new: Run, shared: int) -> None:
    if old.judge and new.judge and old.judge != new.judge:
        raise BadInput(
            f"{old.name} and {new.name} were graded by different judges ({old.judge} and {new.judge}), so a change "
            "could be the judge's. Grade both with the same one."
        )
    if unnamed := [run.name for run in (old, new) if not run.named]:
        raise BadInput(f"{unnamed[0]} has no ids of its own to match its cases by. {_SAY_CASE}")
    if shared < min(len(old.cases), len(new.cases)) / 2:
        raise BadInput(
            f"{old.name} and {new.name} have only {shared:,} of their {len(old.cases):,} and {len(new.cases):,} cases "
            f"in common. {_SAY_CASE}"
        )


def _paired(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Both tallies side by side, in the new run's order."""
    return pd.concat([new, old.add_suffix("_old")], axis=1, sort=False)


def _slices(old: Run, new: Run, reasons: dict[str, str]) -> tuple[dict[str, dict[str, Change]], list[str]]:
    """Each topic's change, the worst first, and the topics that would not show as worse if every case broke."""
    pairs = {
        by: dict(each_topic(_paired(tally(old.trials, _old_topics(old, new, by)), tally(new.trials, topics))))
        for by, topics in new.topics.items()
    }
    tail = SLICES_TAIL / max(sum(map(len, pairs.values())), 1)
    slices, too_small = {}, []
    for by, parts in pairs.items():
        changes = {topic: _change(part, reasons, tail) for topic, part in parts.items()}
        slices[by] = dict(sorted(changes.items(), key=lambda entry: _badness(entry[1])))
        too_small += [
            topic
            for topic, change in changes.items()
            if change.n and mean_change(-np.ones(change.n), np.ones(change.n), tail).high >= 0
        ]
    return slices, too_small


def _old_topics(old: Run, new: Run, by: str) -> "pd.Series[str]":
    """A case that has moved to another topic is compared there."""
    placed = pd.DataFrame({"case": new.trials["case"], "topic": new.topics[by]}).drop_duplicates()
    moved = old.trials["case"].map(placed.drop_duplicates("case", keep=False).set_index("case")["topic"])
    return moved.fillna(old.topics[by]) if by in old.topics else moved


def _change(pairs: pd.DataFrame, reasons: dict[str, str], tail: float) -> Change:
    """A case is failing in a run if any of its trials failed."""
    old, new = pairs["rate_old"], pairs["rate"]
    fixed, broken, still_failing = (old < 1) & (new == 1), (old == 1) & (new < 1), (old < 1) & (new < 1)
    outcomes = np.select(
        [fixed, broken, still_failing, (old == 1) & (new == 1)],
        ["fixed", "broken", "still failing", "pass"],
        "not compared",
    ).tolist()
    before, after, weights = pairs[["rate_old", "rate", "weight"]].dropna().to_numpy(float).T
    difference = mean_change(after - before, weights, tail) if weights.any() else None
    return Change(
        n=len(weights),
        old_rate=float(np.average(before, weights=weights)) if difference else None,
        new_rate=float(np.average(after, weights=weights)) if difference else None,
        difference=difference,
        worse=difference is not None and difference.high < 0,
        fixed=ids(fixed),
        broken=ids(broken),
        still_failing=ids(still_failing),
        outcomes=[
            Case(case, outcome, reasons.get(case, ""))
            for case, outcome in zip(pairs.index.tolist(), outcomes, strict=True)
        ],
    )


def _badness(change: Change) -> tuple[bool, float]:
    return not change.worse, change.difference.value if change.difference else np.inf


def _worse(what: str, change: Change) -> str | None:
    if not change.worse:
        return None
    return f"{what} is worse beyond noise: {change.old_rate:.1%} to {change.new_rate:.1%} on {change.n:,} cases."


def _summary(whole: Change, exit_code: int) -> str:
    if exit_code:
        return "Too little was judged to compare the runs." if exit_code == CannotJudge.exit_code else "Regression."
    better = whole.difference is not None and whole.difference.low > 0
    return "Better beyond noise." if better else "No regression beyond noise."
