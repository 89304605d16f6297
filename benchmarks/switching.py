"""How many new labels it takes to replace an approved judge with one that is as good.

    python -m benchmarks.switching [--runs 1000] [--table FILE.csv JUDGE JUDGE]...

The old judge is labelled until the gate approves it on agreement and recall. The new one then gets every look from
that one on, at the first place in the ledger, and for comparison at the second. With `--table`, the items are drawn
from a table of real verdicts (columns `human` and the two judges, each with its `_swapped` for pairs), and each judge
replaces the other in turn.
"""

import argparse
import csv
from collections.abc import Callable
from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks.gate import BINARY, PAIRS, Cell, first_approval, passing
from benchmarks.worlds import Judge, Queue, World
from judgecal.calibration.looks import LAST_LOOK, LOOKS
from judgecal.calibration.scoring import places
from judgecal.rubric import Gate

Draw = Callable[[np.random.Generator], Queue]


def made_up(kappa: float, alike: float) -> Draw:
    """On a share of the items the new judge says what the old one said. On the rest it errs on its own."""
    world = World(BINARY, passing(0.5), (Judge(kappa),) * 2)

    def draw(rng: np.random.Generator) -> Queue:
        queue = world.queue(rng)
        queue.said[1] = np.where(rng.random(LAST_LOOK) < alike, *queue.said)
        return queue

    return draw


def resampled(path: str, *judges: str) -> Draw:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    kind = PAIRS if "option_a" in rows[0] else BINARY
    answers = {"Yes": "pass", "No": "fail"} | {level: level for level in kind.levels}

    def column(name: str) -> np.ndarray:
        said = [[answers.get(row[key]) for key in (name, f"{name}_swapped") if key in row] for row in rows]
        return places(kind, [None if None in orders else kind.combine(orders) for orders in said])

    gold, *said = map(column, ["human", *judges])

    def draw(rng: np.random.Generator) -> Queue:
        drawn, each = rng.integers(len(rows), size=LAST_LOOK), np.arange(LAST_LOOK)
        return Queue(kind, gold[drawn], [one[drawn] for one in said], each, 0 * each, np.array([LAST_LOOK]), ())

    return draw


def new_labels(queue: Queue, seed: int) -> tuple[float, ...]:
    """At the first place and at the second. Empty if the old judge is never approved."""

    def approval(judge: int, place: int, first: float) -> float:
        said = [queue.said[judge]] * place
        cell = Cell("", World(queue.kind, (), (Judge(0),) * place), Gate())
        looks = np.zeros((place, len(LOOKS)), dtype=bool)
        looks[-1] = np.array(LOOKS) >= first
        return first_approval(cell, Queue(**vars(queue) | {"said": said}), looks, seed)

    if np.isinf(there := approval(0, 1, 0)):
        return ()
    return tuple(min(approval(1, place, there), LAST_LOOK) - there for place in (1, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--table", nargs=3, action="append", default=[])
    options = parser.parse_args()
    swaps = [(path, *pair) for path, *judges in options.table for pair in permutations(judges)]
    draws = {f"{old} to {new}": resampled(path, old, new) for path, old, new in swaps} or {
        f"kappa {kappa}, {name}": made_up(kappa, alike)
        for kappa in (0.7, 0.85)
        for name, alike in {"mistakes of its own": 0, "half of them shared": 0.5}.items()
    }
    print("| swap | no new labels | mean new labels | at the second place: none | mean |\n|---|---|---|---|---|")
    for name, draw in draws.items():
        rng = np.random.default_rng(0)
        more = np.array([found for run in range(options.runs) if (found := new_labels(draw(rng), run))])
        figures = [text for place in more.T for text in (f"{(place == 0).mean():.0%}", f"{place.mean():.0f}")]
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
