"""The pass rates of one run: overall, by topic and over repeated trials."""

from collections.abc import Sequence
from statistics import median_low

import numpy as np

from judgecal.errors import CannotJudge
from judgecal.records import Figure
from judgecal.stats.rates import Floats, all_of, over_cases
from judgecal.suites.results import Case, Outcome, Score, Slice
from judgecal.suites.run import Cases, Run, Tally
from judgecal.suites.scoring import correct

MAX_K = 20
REGRESSED, UNJUDGED = 1, CannotJudge.exit_code
Problem = tuple[int, str | None]
"""An exit code, and a sentence if it applies."""


def score_run(run: Run) -> Score:
    counts = _counts(run.cases)
    rate, worth = _pass_rate(counts)
    corrected, correction = correct(rate, worth, run.file)
    critical = {name: case for name, case in run.cases.items() if case.critical}
    exit_code, reasons = ruling([(UNJUDGED, run.too_many_errors), *critical_problems(critical)])
    return Score(
        run=run.name,
        judge=run.judge,
        n=len(run.trials),
        errors=run.errors,
        cases=len(run.cases),
        pass_rate=rate,
        corrected_pass_rate=corrected,
        correction=correction,
        pass_k=_pass_k(counts),
        slices={column: _slices(run.split(topics)) for column, topics in run.topics.items()},
        failing=failing(run.cases),
        critical_failing=failing(critical),
        reasons=reasons,
        notes=[run.reading] if run.reading else [],
        exit_code=exit_code,
        outcomes=_outcomes(run.cases),
    )


def failing(cases: Cases) -> list[str]:
    return [name for name, case in cases.items() if case.fails]


def critical_problems(critical: Cases) -> list[Problem]:
    unchecked = [name for name, case in critical.items() if not case.judged]
    return [
        (REGRESSED, naming("Critical and failing", failing(critical))),
        (UNJUDGED, naming("Critical and without a verdict", unchecked)),
    ]


def ruling(problems: Sequence[Problem]) -> tuple[int, list[str]]:
    """The exit code of the first problem that applies, and the sentences of all that do."""
    found = [(code, sentence) for code, sentence in problems if sentence]
    return found[0][0] if found else 0, [sentence for _, sentence in found]


def naming(what: str, names: Sequence[str], most: int = 5) -> str | None:
    """A sentence that lists some names, if there are any."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"{what}: {', '.join(name[:80] for name in names[:most])}{more}." if names else None


def _counts(cases: Cases) -> Floats:
    """Rows of passes, verdicts and weights, with a column for each case."""
    return np.array([(case.passes, case.judged, case.weight) for case in cases.values()], dtype=float).T


def _pass_rate(counts: Floats, k: int = 1) -> tuple[Figure | None, float]:
    """pass^k over the cases with k verdicts, and how many independent items it is worth."""
    passes, judged, weights = counts[:, counts[1] >= k]
    return over_cases(all_of(k, passes, judged), weights) if weights.any() else (None, 0)


def _pass_k(counts: Floats) -> dict[str, Figure]:
    """Up to the number of trials that most cases have, since a few cases with more do not speak for the suite."""
    usual = min(max(int(median_low(counts[1].tolist())), 1), MAX_K)
    return {str(k): figure for k in range(1, usual + 1) if (figure := _pass_rate(counts, k)[0])}


def _slices(parts: dict[str, Cases]) -> dict[str, Slice]:
    slices = {
        topic: Slice(
            n=sum(case.judged + case.errors for case in cases.values()),
            errors=sum(case.errors for case in cases.values()),
            cases=len(cases),
            pass_rate=_pass_rate(_counts(cases))[0],
            outcomes=_outcomes(cases),
        )
        for topic, cases in parts.items()
    }
    return dict(sorted(slices.items(), key=lambda entry: entry[1].pass_rate.value if entry[1].pass_rate else -1))


def _outcomes(cases: Cases) -> list[Case]:
    return [Case(name, _outcome(case), case.reason) for name, case in cases.items()]


def _outcome(case: Tally) -> Outcome:
    if case.passes:
        return "flaky" if case.fails else "pass"
    return "fail" if case.fails else "error"
