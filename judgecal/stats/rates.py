"""Pass rates with 95% intervals: as judged, over repeated trials, between two runs, and corrected for the judge."""

from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judgecal.records import Figure

Floats = NDArray[np.float64]

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)
DRAWS = 20_000
# Labelling stops when the gate says yes, which flatters the judge's counts: tails of 2.5% covered as little as 93%.
CORRECTED_TAIL = 0.015


def wilson(rate: float, n: float) -> Figure:
    """Wilson's interval for a rate seen in `n` independent items."""
    centre = (rate * n + Z**2 / 2) / (n + Z**2)
    margin = Z * sqrt(n * rate * (1 - rate) + Z**2 / 4) / (n + Z**2)
    return Figure(rate, 0.0 if rate == 0 else centre - margin, 1.0 if rate == 1 else centre + margin)


def over_cases(values: Floats, weights: Floats) -> tuple[Figure, float]:
    """The weighted mean of the cases' own pass rates, and the number of independent items that it is worth.

    That number is Kish's for the weights, and more where repeated trials show that cases are not all-or-nothing.
    Two imagined cases that are keep a small suite from claiming too much.
    """
    rate, n = float(np.average(values, weights=weights)), float(weights.sum() ** 2 / (weights**2).sum())
    if 0 < rate < 1:
        squares = (values - rate) ** 2
        spread = max(float(np.average(squares, weights=w)) for w in (weights, weights**2)) / (rate * (1 - rate))
        n *= (n + 2) / (n * spread + 2)
    n = round(n, 6)  # so that single trials count exactly
    return wilson(rate, n), n


def all_of(k: int, passes: Floats, trials: Floats) -> Floats:
    """For each case, the chance that k trials all pass: C(passes, k) / C(trials, k). It needs k trials."""
    drawn = np.arange(k)[:, None]
    return np.asarray((np.maximum(passes - drawn, 0) / (trials - drawn)).prod(axis=0))


def mean_change(changes: Floats, weights: Floats, tail: float = TAIL) -> Figure:
    """The weighted mean of the cases' changes, with a paired t interval that leaves out `tail` on each side.

    Cases that all change alike have no spread, so the spread is at least what one more, unchanged case would give.
    """
    from scipy.special import stdtrit

    shares = weights / weights.sum()
    n, mean = 1 / float(shares @ shares), float(shares @ changes)
    if not changes.any():
        unseen = 1 - tail ** (1 / n)  # the largest share of changing cases that so many could have missed
        return Figure(0.0, -unseen, unseen)
    error = sqrt(float(shares**2 @ (changes - mean) ** 2) * n / (n - 1)) if n > 1 else 0.0
    error, freedom = (error, n - 1) if error > abs(mean) / n else (abs(mean) / n, n)
    margin = error * float(stdtrit(max(freedom, 1), 1 - tail))
    return Figure(mean, max(mean - margin, -1.0), min(mean + margin, 1.0))


def corrected(rate: float, n: float, tables: ArrayLike, sizes: ArrayLike) -> Figure | None:
    """The rate that people would have given: (rate + TNR - 1) / (TPR + TNR - 1), after Rogan and Gladen.

    `tables` holds 2 x 2 counts (rows gold, columns judge, fail first) for each stratum, and `sizes` the strata's
    sizes. The interval allows for both samples: the run's `n` items and the labels. None where the labels do not
    show the judge telling passes from fails.
    """
    labelled = np.asarray(tables).any(axis=(1, 2))
    counts, weights = np.asarray(tables, dtype=float)[labelled], np.asarray(sizes, dtype=float)[labelled]
    seen = _pooled(counts, weights)
    if not seen.sum(axis=1).all() or np.isnan(value := float(_undo_mistakes(np.asarray(rate), seen))):
        return None
    rng = np.random.default_rng(0)
    drawn = _pooled(
        rng.standard_gamma(counts + _prior(counts), (DRAWS, *counts.shape)),
        rng.standard_gamma(weights, (DRAWS, len(weights))),
    )
    draws = _undo_mistakes(rng.beta(rate * n + 0.5, (1 - rate) * n + 0.5, DRAWS), drawn)
    low = np.quantile(np.nan_to_num(draws, nan=0), CORRECTED_TAIL)
    high = np.quantile(np.nan_to_num(draws, nan=1), 1 - CORRECTED_TAIL)
    return Figure(value, min(float(low), value), max(float(high), value))


def _prior(counts: Floats) -> Floats:
    """Jeffreys' half an item for each cell, shared among the strata in which the judge can give that verdict."""
    given = counts.sum(axis=1, keepdims=True) > 0
    return np.asarray(0.5 * given / given.sum(axis=0))


def _pooled(tables: Floats, weights: Floats) -> Floats:
    """One table from those of the strata, each scaled to its weight."""
    totals = np.einsum("...hij->...h", tables)
    return np.asarray(np.einsum("...hij,...h->...ij", tables, weights / totals))


def _undo_mistakes(rate: Floats, table: Floats) -> Floats:
    """NaN where the judge passes bad items as often as good ones."""
    false_pass, true_pass = (table[..., gold, 1] / (table[..., gold, 0] + table[..., gold, 1]) for gold in (0, 1))
    return np.asarray(
        np.clip((rate - false_pass) / np.where(true_pass > false_pass, true_pass - false_pass, np.nan), 0, 1)
    )
