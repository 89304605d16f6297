"""Pass rates with 95% intervals: as the judge saw them, over repeated trials, and corrected for its mistakes."""

from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judgecal.records import Figure

Floats = NDArray[np.float64]

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)
DRAWS = 20_000


def share(rate: float, n: float) -> Figure:
    """Wilson's interval for a rate seen in `n` independent items."""
    centre = (rate * n + Z**2 / 2) / (n + Z**2)
    margin = Z * sqrt(n * rate * (1 - rate) + Z**2 / 4) / (n + Z**2)
    return Figure(rate, 0.0 if rate == 0 else centre - margin, 1.0 if rate == 1 else centre + margin)


def corrected(rate: float, n: float, tables: ArrayLike, sizes: ArrayLike) -> Figure | None:
    """The rate that people would have given: (rate + TNR - 1) / (TPR + TNR - 1), after Rogan and Gladen.

    `tables` holds 2 x 2 counts (rows gold, columns judge, fail first) for each stratum, and `sizes` the strata's
    sizes. The interval allows for both samples: the run's `n` items and the labels. None where the labels do not
    show the judge telling passes from fails.
    """
    counts, weights = np.asarray(tables, dtype=float), np.asarray(sizes, dtype=float)
    seen = _pooled(counts, weights)
    if not seen.sum(axis=1).all() or np.isnan(value := _undo_mistakes(np.asarray(rate), seen)):
        return None
    rng = np.random.default_rng(0)
    drawn = _pooled(
        rng.standard_gamma(counts + _prior(counts), (DRAWS, *counts.shape)),
        rng.standard_gamma(weights, (DRAWS, len(weights))),
    )
    draws = _undo_mistakes(rng.beta(rate * n + 0.5, (1 - rate) * n + 0.5, DRAWS), drawn)
    low, high = np.quantile(np.nan_to_num(draws, nan=0), TAIL), np.quantile(np.nan_to_num(draws, nan=1), 1 - TAIL)
    return Figure(float(value), float(min(low, value)), float(max(high, value)))


def _prior(counts: Floats) -> Floats:
    """Jeffreys' half an item for each cell, shared among the strata in which the judge can give that verdict."""
    given = counts.sum(axis=1, keepdims=True) > 0
    possible = given | ~given.any(axis=0, keepdims=True) | ~given.any(axis=2, keepdims=True)
    return np.asarray(0.5 * possible / possible.sum(axis=0))


def _pooled(tables: Floats, weights: Floats) -> Floats:
    """One table from those of the strata, each scaled to its weight."""
    totals = np.einsum("...hij->...h", tables)
    return np.asarray(np.einsum("...hij,...h->...ij", tables, weights / np.where(totals > 0, totals, 1)))


def _undo_mistakes(rate: Floats, table: Floats) -> Floats:
    """NaN where the judge passes bad items as often as good ones."""
    false_pass, true_pass = (table[..., gold, 1] / (table[..., gold, 0] + table[..., gold, 1]) for gold in (0, 1))
    return np.asarray(
        np.clip((rate - false_pass) / np.where(true_pass > false_pass, true_pass - false_pass, np.nan), 0, 1)
    )
