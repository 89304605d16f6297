"""Samples and verdicts made from plain lists of answers."""

import numpy as np

from judgecal.calibration.measure import measure
from judgecal.calibration.sample import Baseline, Sample
from judgecal.kinds import kind_of
from judgecal.records import Item, Verdict

BINARY, PAIRS = kind_of("binary"), kind_of("pairwise")
SCALE, CHOICE = kind_of("scale", range(1, 6)), kind_of("choice", ["billing", "bug", "other"])


def sample(gold, kind=BINARY, *, groups=None, metadata=None, lengths=None, split="all", **rest):
    """Item i has the id str(i)."""
    items = [
        Item(
            str(i),
            dict(zip(kind.options or ["output"], ["x" * n for n in (lengths[i] if lengths else (1, 1))], strict=False)),
            str(i if groups is None else groups[i]),
            metadata[i] if metadata else {},
        )
        for i in range(len(gold))
    ]
    return Sample(kind=kind, fields=["output"], split=split, items=items, gold=list(gold), **rest)


def verdicts(answers):
    """None is an error."""
    return [
        one if isinstance(one, Verdict) else Verdict(one, None if one is not None else "no reply") for one in answers
    ]


def table(*counts):
    """Gold and answers from the counts of fail/fail, fail/pass, pass/fail and pass/pass."""
    cells = [(gold, said) for gold in BINARY.levels for said in BINARY.levels]
    rows = [cell for cell, count in zip(cells, counts, strict=True) for _ in range(count)]
    return [gold for gold, _ in rows], [said for _, said in rows]


def noisy(kind, n, knows, seed=0):
    """Gold, and a judge that knows this share of it and guesses the rest."""
    rng = np.random.default_rng(seed)
    golds = [level for level in kind.levels if level != kind.undecided]
    gold = [golds[i] for i in rng.integers(len(golds), size=n)]
    return gold, [one if rng.random() < knows else kind.levels[rng.integers(len(kind.levels))] for one in gold]


def report(gold, said, kind=BINARY, *, baselines=None, options=None, **described):
    """The report on one judge, named "j"."""
    rivals = {name: Baseline(answers=answers) for name, answers in (baselines or {}).items()}
    return measure(sample(gold, kind, **described), {"j": verdicts(said)}, rivals, **(options or {}))


def judged(*arguments, **keywords):
    return report(*arguments, **keywords).judges["j"]
