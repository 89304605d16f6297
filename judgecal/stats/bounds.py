"""Bounds on any statistic of a count table, by the Bayesian bootstrap with one phantom item.

Each cell's count is redrawn from a gamma distribution, so the cost depends on the cells and not on the items. The
low bound acts as if one more item had been labelled and had gone against the judge; the high bound, for it. That
keeps a short, lucky run from looking certain, which is where the ordinary bootstrap fails.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from judgecal.records import Figure
from judgecal.stats.design import Design, Floats, Ints

STEP = 1e-7  # of a numerical slope
CELLS_AT_ONCE = 64  # bounds the memory of the draws


class Statistic(ABC):
    """Figures that are functions of some totals over items. An item is a row of small whole numbers."""

    verdict_column: ClassVar[int | None] = None
    """A stratum holds few kinds of verdict, and its phantom item is given only those."""

    @abstractmethod
    def features(self, rows: Ints) -> Floats:
        """What each row adds to the totals: totals x rows."""

    @abstractmethod
    def figures(self, totals: Floats) -> Floats:
        """Figures x tables, from totals x tables, on any scale. NaN is undefined."""

    @abstractmethod
    def phantoms(self) -> tuple[Ints, Ints]:
        """The rows that one more item could be if it went badly, and if it went well."""

    @property
    def limits(self) -> tuple[float | Floats, float]:
        """The lowest and highest that the figures can be, which is what an undefined draw counts as."""
        return 0.0, 1.0


@dataclass(frozen=True)
class Confidence:
    alpha: float
    """The chance that each bound misses."""
    tail_draws: int = 100
    """At least this many draws fall beyond a bound."""
    min_draws: int = 20_000
    seed: int = 0
    """Fixed, so that the same labels always get the same answer."""

    @property
    def draws(self) -> int:
        return max(self.min_draws, round(self.tail_draws / self.alpha))

    def rough(self) -> "Confidence":
        """Fewer draws, for the many figures that decide nothing."""
        return replace(self, tail_draws=10, min_draws=4_000)


def estimate(statistic: Statistic, rows: Ints, design: Design, confidence: Confidence) -> list[Figure | None]:
    """Each of a statistic's figures with its bounds. The first that is defined sets the allowance for groups."""
    cells, cell_of = _distinct(np.column_stack([rows, design.strata]))
    features = statistic.features(cells[:, :-1])
    totals = features @ np.bincount(cell_of, design.weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic.figures(totals[:, None])[:, 0]
        if not len(defined := np.flatnonzero(~np.isnan(values))):
            return [None] * len(values)
        effect = 1.0
        if design.group_count < len(design):
            nudged = statistic.figures(totals[:, None] + STEP * np.eye(len(totals)))
            slopes = (nudged[defined[0]] - values[defined[0]]) / STEP
            effect = design.effect((np.nan_to_num(slopes) @ features)[cell_of], confidence.alpha)
        redrawn = _redrawn(statistic, cells, np.bincount(cell_of), design, effect, confidence)
        worse, better = map(statistic.figures, redrawn)
    least, most = statistic.limits
    lows = _quantile(np.fmax(worse, np.reshape(least, (-1, 1))), confidence.alpha)
    highs = -_quantile(-np.fmin(better, most), confidence.alpha)
    return list(map(_figure, values, lows, highs))


def _redrawn(
    statistic: Statistic, cells: Ints, counts: Ints, design: Design, effect: float, confidence: Confidence
) -> list[Floats]:
    """Totals x draws with the bad phantom, and with the good."""
    rng, draws = np.random.default_rng(confidence.seed), confidence.draws
    strata = len(design.sizes)
    pooled: list[Floats] = [np.zeros(1), np.zeros(1)]
    for stratum, (size, drawn) in enumerate(zip(design.sizes, design.drawn, strict=True)):
        here = cells[:, -1] == stratum
        rows = cells[here, :-1]
        totals, mass = _gamma_totals(rng, statistic.features(rows), counts[here] / effect, draws)
        if strata > 1:
            mass += rng.standard_gamma((drawn - counts[here].sum()) / effect, draws)  # drawn, but not measured here
            weight = rng.standard_gamma(size / effect, draws)
        for side, phantoms in enumerate(statistic.phantoms()):
            possible = _possible(phantoms, rows, statistic.verdict_column if strata > 1 else None)
            shapes = np.full(len(possible), 1 / strata / len(possible))
            extra, extra_mass = _gamma_totals(rng, statistic.features(possible), shapes, draws)
            extra += totals
            pooled[side] = pooled[side] + extra * (weight / (mass + extra_mass)) if strata > 1 else extra
    return pooled


def _gamma_totals(rng: np.random.Generator, features: Floats, shapes: Floats, draws: int) -> tuple[Floats, Floats]:
    """The totals and the whole mass of tables whose cells are gamma draws of these shapes."""
    totals, mass = np.zeros((len(features), draws)), np.zeros(draws)
    for start in range(0, len(shapes), CELLS_AT_ONCE):
        some = slice(start, start + CELLS_AT_ONCE)
        cells = np.array([rng.standard_gamma(shape, draws) for shape in shapes[some]])
        totals += features[:, some] @ cells
        mass += cells.sum(axis=0)
    return totals, mass


def _possible(phantoms: Ints, seen: Ints, column: int | None) -> Ints:
    if column is None:
        return phantoms
    alike = (phantoms[:, column, None] == seen[:, column]).any(axis=1)
    return phantoms[alike] if alike.any() else phantoms


def _distinct(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows in order, and which of them each row is: `np.unique` by rows, ten times as fast."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    first = np.ones(len(rows), dtype=bool)
    first[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    which = np.empty_like(order)
    which[order] = first.cumsum() - 1
    return ordered[first], which


def _quantile(draws: Floats, share: float) -> Floats:
    rank = int(share * (draws.shape[1] - 1))
    return np.partition(draws, rank, axis=1)[:, rank]


def _figure(value: float, low: float, high: float) -> Figure | None:
    if np.isnan(value):
        return None
    # Rounding makes 0 and 1 exact, and keeps a figure that sits on a threshold from falling either side by chance.
    return Figure(*(round(float(number), 12) + 0.0 for number in (value, min(low, value), max(high, value))))
