"""Choosing among the proposals and the judge that they started from.

The gate guards against luck, so a gain need not be proved. The proposal that is most likely best is added, unless
what it may lose is more than a little.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from judgecal.calibration.agreement import kappa, kappa_gain
from judgecal.calibration.alignment.result import ChangedItem, Proposal, Swayed
from judgecal.calibration.report import Cost
from judgecal.calibration.sample import Sample
from judgecal.calibration.scoring import score
from judgecal.records import Fields, Verdict
from judgecal.rubric import JudgeConfig
from judgecal.stats.design import Floats, numbered
from judgecal.traces import as_text

MOST_LOSS = 0.006  # of kappa, to be expected from adding a proposal that turns out worse
ASKED_FOR = 0.03  # what the user is taken to accept losing, for a judge that was asked for by its method
FALSE_GAIN = 0.05  # the chance, over all proposals, of calling one better beyond noise that is not
DRAWS = 1000
PREVIEW = 200


@dataclass(frozen=True)
class Tried:
    """A proposal's verdicts beside the starting judge's, on items that had no part in making it."""

    name: str
    config: JudgeConfig
    diff: str
    sample: Sample
    before: Sequence[Verdict]
    verdicts: Sequence[Verdict]
    cost: Cost | None = None
    worth: float = 0.0
    """The kappa that its other merits are worth, such as saving calls. It is negative for a dearer judge."""
    asked_for: bool = False
    more: tuple[Sample, Sequence[Verdict]] | None = None
    """The starting judge's verdicts on these items and others."""
    swayed: Mapping[str, Swayed] = field(default_factory=dict)


class _Odds(NamedTuple):
    tried: Tried
    better: float
    best: float
    worth_adding: bool


def chosen(tried: Sequence[Tried]) -> Tried | None:
    return next((one.tried for one in _odds(tried) if one.worth_adding), None)


def ranked(tried: Sequence[Tried]) -> list[Proposal]:
    return [_proposal(odds, FALSE_GAIN / len(tried)) for odds in _odds(tried)]


def gain(sample: Sample, verdicts: Sequence[Verdict], before: Sequence[Verdict]) -> float:
    """In kappa, with no bounds."""
    new, old = (_kappas(sample, said, np.ones((len(sample.items), 1)))[0] for said in (verdicts, before))
    return float(new - old)


def errors(verdicts: Sequence[Verdict]) -> int:
    return sum(verdict.error is not None for verdict in verdicts)


def tokens(verdicts: Sequence[Verdict]) -> float:
    return fmean(verdict.tokens_in + verdict.tokens_out for verdict in verdicts)


def _odds(tried: Sequence[Tried]) -> list[_Odds]:
    """Those that are worth adding come first; then the most likely best, a draw going to the cheaper."""
    if not tried:
        return []
    gains = _gains(tried).round(9)
    merits = gains + np.array([[one.worth] for one in tried])
    odds = []
    for one, gain, merit in zip(tried, gains, merits, strict=True):
        safe = merit.mean() > 0 and np.maximum(-merit, 0).mean() <= MOST_LOSS
        wanted = one.asked_for and gain.mean() > -ASKED_FOR
        best = (merit >= merits.max(axis=0)) & (merit > 0)
        odds.append(_Odds(one, float((gain > 0).mean()), float(best.mean()), bool(safe or wanted)))
    return sorted(odds, key=lambda one: (not one.worth_adding, -one.best, tokens(one.tried.verdicts)))


def _proposal(odds: _Odds, alpha: float) -> Proposal:
    one = odds.tried
    gain = kappa_gain(one.sample, one.verdicts, one.before, alpha)
    changes, escalated = list(_changes(one)), [each.escalated for each in one.verdicts]
    return Proposal(
        name=one.name,
        config=one.config,
        diff=one.diff,
        n=len(one.verdicts),
        kappa=kappa(one.sample, one.verdicts),
        gain=gain,
        better=gain is not None and gain.low > 0,
        chance_better=odds.better,
        chance_best=odds.best,
        worth_adding=odds.worth_adding,
        errors=errors(one.verdicts),
        tokens=tokens(one.verdicts),
        cost=one.cost,
        escalated=None if set(escalated) == {None} else fmean(map(bool, escalated)),
        swayed=dict(one.swayed),
        fixed=[change for change in changes if change.after == change.gold],
        broken=[change for change in changes if change.before == change.gold],
    )


def _gains(tried: Sequence[Tried]) -> Floats:
    """Proposals x draws. A draw weighs the groups at random, and alike for every proposal (the Bayesian bootstrap)."""
    rows, _ = numbered([item.group for one in tried for item in (one.more[0] if one.more else one.sample).items])
    weights = np.random.default_rng(0).exponential(size=(len(rows), DRAWS))

    def kappas(sample: Sample, verdicts: Sequence[Verdict]) -> Floats:
        return _kappas(sample, verdicts, weights[[rows[item.group] for item in sample.items]])

    gains = []
    for one in tried:
        new, old = kappas(one.sample, one.verdicts), kappas(one.sample, one.before)
        # More items show how lucky the starting judge was on these. A proposal shares that luck by its slope.
        luck = old - kappas(*one.more) if one.more else 0
        slope = np.clip(np.cov(new, old, bias=True)[0, 1] / old.var(), 0, 1) if old.var() > 1e-12 else 1
        gains.append(new - old + (1 - slope) * luck)
    return np.array(gains)


def _kappas(sample: Sample, verdicts: Sequence[Verdict], weights: Floats) -> Floats:
    scored = score(sample)
    features = scored.levels.kappa_features(*scored.rows(scored.of_judge(verdicts)).T)
    with np.errstate(all="ignore"):
        return np.nan_to_num(scored.levels.kappa(features @ weights[scored.positions]))


def _changes(tried: Tried) -> Iterator[ChangedItem]:
    sample = tried.sample
    judged = sample.kind.judged(sample.fields)
    rest = [name for name in sample.fields if name not in judged]
    for item, gold, old, new in zip(sample.items, sample.gold, tried.before, tried.verdicts, strict=True):
        if old.label != new.label:
            context, text = _preview(item.fields, rest), _preview(item.fields, judged)
            yield ChangedItem(id=item.id, gold=gold, before=old.label, after=new.label, context=context, text=text)


def _preview(fields: Fields, names: Sequence[str]) -> str:
    return " / ".join(as_text(fields[name])[: PREVIEW // len(names)] for name in names)
