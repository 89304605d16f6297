"""The order in which a stratified test set is labelled."""

import random
from collections.abc import Mapping, Sequence
from math import sqrt

BLOCK = 25


def interleave(strata: Mapping[str, Sequence[str]], seed: int) -> list[str]:
    """Every id once, so that each block of 25 takes from a stratum in proportion to the root of its size.

    That spends more labels on rare verdicts than a plain shuffle would. Every stratum is in the first block, and
    each block is shuffled, so that an item's position says nothing of its verdict.
    """
    rng = random.Random(seed)
    turns: list[tuple[float, str]] = []
    for name in sorted(strata):
        ids = sorted(strata[name])
        rng.shuffle(ids)
        turns += [(served / sqrt(len(ids)), id) for served, id in enumerate(ids)]
    order = [id for _, id in sorted(turns, key=lambda turn: turn[0])]
    blocks = [order[start : start + BLOCK] for start in range(0, len(order), BLOCK)]
    for block in blocks:
        rng.shuffle(block)
    return [id for block in blocks for id in block]
