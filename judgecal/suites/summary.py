"""The pass rates of one run: overall, by topic and over repeated trials."""

import numpy as np
import pandas as pd

from judgecal.errors import CannotJudge
from judgecal.records import Figure
from judgecal.stats.rates import all_of, over_cases
from judgecal.suites.results import Case, Score, Slice
from judgecal.suites.run import Run, each_topic, ids, tally
from judgecal.suites.scoring import correct

MAX_K = 20


def score_run(run: Run) -> Score:
    cases, reasons = run.cases, run.reasons().to_dict()
    rate, worth = _pass_rate(cases)
    corrected, correction = correct(rate, worth, run.file)
    failing = cases["passes"] < cases["judged"]
    critical_failing = ids(cases["critical"] & failing)
    unchecked = ids(cases["critical"] & (cases["judged"] == 0))
    problems = [
        (CannotJudge.exit_code, run.too_many_errors),
        (1, naming("Critical and failing", critical_failing)),
        (CannotJudge.exit_code, naming("Critical and without a verdict", unchecked)),
    ]
    return Score(
        run=run.name,
        judge=run.judge,
        n=len(run.trials),
        errors=run.errors,
        cases=len(cases),
        pass_rate=rate,
        corrected_pass_rate=corrected,
        correction=correction,
        pass_k=_pass_k(cases),
        slices={column: _slices(tally(run.trials, topics), reasons) for column, topics in run.topics.items()},
        failing=ids(failing),
        critical_failing=critical_failing,
        reasons=[sentence for _, sentence in problems if sentence],
        notes=[run.reading] if run.reading else [],
        exit_code=next((code for code, sentence in problems if sentence), 0),
        outcomes=_outcomes(cases, reasons),
    )


def naming(what: str, cases: list[str], most: int = 5) -> str | None:
    """A sentence that lists some cases, if there are any."""
    more = f" and {len(cases) - most:,} more" if len(cases) > most else ""
    return f"{what}: {', '.join(cases[:most])}{more}." if cases else None


def _pass_rate(cases: pd.DataFrame, k: int = 1) -> tuple[Figure | None, float]:
    """pass^k over the cases with k verdicts, and how many independent items it is worth."""
    passes, judged, weights = cases.loc[cases["judged"] >= k, ["passes", "judged", "weight"]].to_numpy(float).T
    return over_cases(all_of(k, passes, judged), weights) if weights.any() else (None, 0)


def _pass_k(cases: pd.DataFrame) -> dict[str, Figure]:
    """Up to the number of trials that most cases have, since a few cases with more do not speak for the suite."""
    usual = min(max(int(cases["judged"].median()), 1), MAX_K)
    return {str(k): figure for k in range(1, usual + 1) if (figure := _pass_rate(cases, k)[0])}


def _slices(by_topic: pd.DataFrame, reasons: dict[str, str]) -> dict[str, Slice]:
    slices = {
        topic: Slice(
            n=int(cases["rows"].sum()),
            errors=int((cases["rows"] - cases["judged"]).sum()),
            cases=len(cases),
            pass_rate=_pass_rate(cases)[0],
            outcomes=_outcomes(cases, reasons),
        )
        for topic, cases in each_topic(by_topic)
    }
    return dict(sorted(slices.items(), key=lambda entry: entry[1].pass_rate.value if entry[1].pass_rate else -1))


def _outcomes(cases: pd.DataFrame, reasons: dict[str, str]) -> list[Case]:
    rate = cases["rate"]
    outcomes = np.select([rate == 1, rate == 0, rate.isna()], ["pass", "fail", "error"], "flaky").tolist()
    return [Case(case, outcome, reasons[case]) for case, outcome in zip(cases.index.tolist(), outcomes, strict=True)]
