"""The time that kappa's bounds take, beside scipy's bootstrap over scikit-learn's kappa.

python -m benchmarks.bounds
"""

from collections.abc import Callable
from time import process_time

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score

from benchmarks.gate import BINARY, MOSTLY_HIGH, SCALE, passing
from judgecal.calibration.agreement import kappa
from judgecal.calibration.looks import ALPHA
from judgecal.calibration.sample import Sample
from judgecal.kinds import Kind
from judgecal.records import Item, Verdict

CASES = [
    ("pass/fail", BINARY, passing(0.8), None, 100),
    ("pass/fail", BINARY, passing(0.8), None, 500),
    ("scale of 5", SCALE, MOSTLY_HIGH, "quadratic", 500),
]


def timed(work: Callable[[], tuple[float, float]], repeats: int) -> tuple[float, str]:
    """The median CPU seconds, and the bounds."""
    seconds = []
    for _ in range(repeats):
        start = process_time()
        low, high = work()
        seconds.append(process_time() - start)
    return float(np.median(seconds)), f"{low:.2f} to {high:.2f}"


def compare(kind: Kind, shares: tuple[float, ...], weights: str | None, n: int) -> str:
    rng = np.random.default_rng(n)
    gold, guesses = rng.choice(len(shares), (2, n), p=shares)
    said = np.where(rng.random(n) < 0.65, gold, guesses)
    items = [Item(str(number), {}, str(number)) for number in range(n)]
    sample = Sample(kind=kind, fields=[], split="all", items=items, gold=[kind.levels[one] for one in gold])
    verdicts = [Verdict(kind.levels[one]) for one in said]

    def ours() -> tuple[float, float]:
        figure = kappa(sample, verdicts)
        return figure.low, figure.high

    def theirs() -> tuple[float, float]:
        def statistic(one: np.ndarray, other: np.ndarray) -> float:
            return cohen_kappa_score(one, other, weights=weights)

        options = {"paired": True, "method": "percentile", "confidence_level": 1 - 2 * ALPHA, "random_state": 0}
        return bootstrap((gold, said), statistic, **options).confidence_interval

    (quick, our_bounds), (slow, their_bounds) = timed(ours, 9), timed(theirs, 1)
    return f"{n} | {quick * 1000:.0f} ms | {slow:.1f} s | {slow / quick:.0f}x | {our_bounds} | {their_bounds}"


def main() -> None:
    print("| rubric | labels | judgecal, 20,000 draws | scipy, 9,999 resamples | faster by | its bounds | scipy's |")
    print("|---|---|---|---|---|---|---|")
    for name, *case in CASES:
        print(f"| {name} | {compare(*case)} |", flush=True)


if __name__ == "__main__":
    main()
