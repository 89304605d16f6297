"""A run's pass rate as its judge gave it, and as people would have."""

import numpy as np
from msgspec import Struct

from judgecal.approved.file import JudgeFile
from judgecal.records import Figure
from judgecal.stats.rates import corrected, wilson

CARRIES_OVER = "The corrected rate assumes that the judge errs on this run as it did on its test labels."


class Rates(Struct, kw_only=True):
    n: int  # every row, errors included
    errors: int
    pass_rate: Figure | None
    corrected_pass_rate: Figure | None
    pass_k: dict[str, Figure]
    correction: str  # what the corrected rate rests on, or why there is none


def rates(passes: int, n: int, errors: int, file: JudgeFile | None) -> Rates:
    """The rates of `n` independent items. `n` includes the `errors`, which are outside every rate."""
    judged = n - errors
    raw = wilson(passes / judged, judged) if judged else None
    figure, correction = correct(raw, judged, file)
    pass_k = {"1": raw} if raw else {}
    return Rates(n=n, errors=errors, pass_rate=raw, corrected_pass_rate=figure, pass_k=pass_k, correction=correction)


def correct(raw: Figure | None, n: float, file: JudgeFile | None) -> tuple[Figure | None, str]:
    """The corrected rate and what it assumes, or None and the reason."""
    if raw is None:
        return None, "No corrected rate: nothing was judged."
    if file is None:
        return None, "No corrected rate: it needs the approved judge that graded the run (--judge-file)."
    if file.definition.kind.undecided is not None:
        # A run holds pairs that people would call ties, and the evidence says nothing of what the judge does with them.
        return None, "No corrected rate for pairs: the judge was not measured on those that people call a tie."
    if figure := corrected(raw.value, n, *_pass_fail_tables(file)):
        return figure, CARRIES_OVER
    return None, "No corrected rate: the judge's test labels do not show it telling what passes from what fails."


def _pass_fail_tables(file: JudgeFile) -> tuple[np.ndarray, list[int]]:
    """The gate's counts with the answers merged into fail and pass, and the size of each stratum."""
    evidence = file.evidence
    merge = np.eye(2)[[int(level in file.passing) for level in evidence.levels]]
    sizes = evidence.stratum_sizes or dict.fromkeys(evidence.counts, evidence.n)
    counts = np.array(list(evidence.counts.values())) / evidence.design_effect
    return merge.T @ counts @ merge, [sizes[name] for name in evidence.counts]
