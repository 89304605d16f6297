"""How often the gate approves a judge that it should not, and how many labels a good one needs.

    python -m benchmarks.gate [--runs 2000] [--only TEXT] [--every-look]

Every approval counted here comes from `judgecal.calibration.gate.rule`. A run takes all 19 looks and carries on
after a rejection, as the most persistent user would. To save time, bounds use a tenth of the draws, and a look whose
point estimate is far too low to be approved is passed over; `--every-look` checks that this changes nothing.
"""

import argparse
from dataclasses import dataclass, replace
from statistics import NormalDist
from zlib import crc32

import numpy as np

from benchmarks.worlds import Judge, Queue, World
from judgecal.calibration.agreement import gain, table_figures
from judgecal.calibration.gate import RIVALS, rule
from judgecal.calibration.looks import FIRST_LOOK, LAST_LOOK, LOOK_STEP, alpha_for
from judgecal.calibration.scoring import NO_ANSWER
from judgecal.kinds import kind_of
from judgecal.rubric import Gate
from judgecal.stats.bounds import Confidence

LOOKS = np.arange(FIRST_LOOK, LAST_LOOK + 1, LOOK_STEP)
HOPELESS = 1.25  # standard errors short of where an approval is expected

BINARY, PAIRS = kind_of("binary"), kind_of("pairwise")
SCALE, CHOICE = kind_of("scale", range(1, 6)), kind_of("choice", "abcd")
LENIENT, HARSH = (0, 1), (1, 0)


@dataclass(frozen=True)
class Cell:
    name: str
    world: World
    gate: Gate
    baselines: int = 0
    """The world's last judges are baselines. The others are versions, tried in turn on the same labels."""
    tied: bool = False
    """Whether the hard condition is the baseline, not the bar."""

    @property
    def versions(self) -> int:
        return len(self.world.judges) - self.baselines


def at_the_bar(name, kind, shares, guesses=None, *, bar=0.4, versions=1, **design) -> Cell:
    """With no baseline to beat and no least recall, so that kappa alone has to stop the judge."""
    world = World(kind, shares, (Judge(bar, guesses),) * versions, **design)
    return Cell(name, world, Gate(min_kappa=bar, min_recall=0))


def at_the_baseline(name, kind, shares, guesses=None, **design) -> Cell:
    world = World(kind, shares, (Judge(0.6, guesses), Judge(0.6)), **design)
    return Cell(name, world, Gate(min_kappa=0, min_recall=0), baselines=1, tied=True)


def good(name, pass_rate, guesses=None, *, baselines_fail=0.2) -> Cell:
    """A judge of kappa 0.7 under the default gate, with two baselines that only guess.

    judgecal's baselines weigh the classes equally, so with nothing to learn they fail a fifth of the items or so
    even where failures are rare. Ones that seldom say "fail" are harder to be sure of beating.
    """
    guesser = Judge(1e-9, passing(min(pass_rate, 1 - baselines_fail)))
    return Cell(name, World(BINARY, passing(pass_rate), (Judge(0.7, guesses), guesser, guesser)), Gate(), baselines=2)


def stratified(cell: Cell) -> Cell:
    return replace(cell, world=replace(cell.world, stratified=True))


def passing(rate: float) -> tuple[float, float]:
    return 1 - rate, rate


WITH_TIES, MOSTLY_HIGH, UNEVEN = (0.5, 0.1, 0.4), (0.05, 0.1, 0.2, 0.35, 0.3), (0.55, 0.25, 0.15, 0.05)
UNDESERVING = [
    at_the_bar("pass/fail, 50% pass", BINARY, passing(0.5)),
    at_the_bar("pass/fail, 80% pass, lenient", BINARY, passing(0.8), LENIENT),
    at_the_bar("pass/fail, 95% pass", BINARY, passing(0.95)),
    at_the_bar("pass/fail, 50% pass, bar 0.8", BINARY, passing(0.5), bar=0.8),
    at_the_bar("pairs, with ties", PAIRS, WITH_TIES, (0.3, 0.5, 0.2)),
    at_the_bar("scale of 5", SCALE, MOSTLY_HIGH),
    at_the_bar("choice of 4", CHOICE, UNEVEN),
    at_the_bar("80% pass, 100 groups", BINARY, passing(0.8), groups=100),
    at_the_bar("50% pass, 15 groups", BINARY, passing(0.5), groups=15),
    at_the_bar("95% pass, 40 groups", BINARY, passing(0.95), groups=40),
    at_the_bar("scale of 5, 40 groups", SCALE, MOSTLY_HIGH, groups=40),
    at_the_bar("95% pass, strata", BINARY, passing(0.95), stratified=True),
    at_the_bar("80% pass, strata, lenient", BINARY, passing(0.8), LENIENT, stratified=True),
    at_the_bar("95% pass, strata, harsh", BINARY, passing(0.95), HARSH, stratified=True),
    at_the_bar("pairs, strata", PAIRS, WITH_TIES, (0.3, 0.5, 0.2), stratified=True),
    at_the_bar("80% pass, strata, 100 groups", BINARY, passing(0.8), stratified=True, groups=100),
    at_the_bar("95% pass, strata, 40 groups", BINARY, passing(0.95), stratified=True, groups=40),
    at_the_bar("80% pass, hardest 10% skipped", BINARY, passing(0.8), hard=0.1),
    at_the_bar("50% pass, hardest 2% skipped, bar 0.8", BINARY, passing(0.5), hard=0.02, bar=0.8),
    at_the_bar("80% pass, five versions", BINARY, passing(0.8), versions=5),
    at_the_bar("pairs, five versions", PAIRS, WITH_TIES, (0.3, 0.5, 0.2), versions=5),
    at_the_bar("scale of 5, five versions", SCALE, MOSTLY_HIGH, versions=5),
    at_the_baseline("baseline: 50% pass", BINARY, passing(0.5)),
    at_the_baseline("baseline: 95% pass, strata", BINARY, passing(0.95), stratified=True),
    at_the_baseline("baseline: 80% pass, strata, 100 groups", BINARY, passing(0.8), stratified=True, groups=100),
    at_the_baseline("baseline: choice of 4, 40 groups", CHOICE, UNEVEN, groups=40),
]
DESERVING = [
    good("50% pass", 0.5),
    good("80% pass", 0.8),
    good("95% pass", 0.95),
    good("95% pass, lenient", 0.95, LENIENT),
    good("95% pass, baselines that seldom say fail", 0.95, baselines_fail=0.05),
]


@dataclass(frozen=True)
class Outcome:
    labels: np.ndarray
    """For each run, the labels at the first approval, or infinity."""
    by_point_estimate: np.ndarray
    """For each run, whether the point estimate was ever good enough."""

    @property
    def approved(self) -> float:
        return float(np.isfinite(self.labels).mean())

    @property
    def median(self) -> float:
        return float(np.quantile(self.labels, 0.5, method="higher"))


def simulate(cell: Cell, runs: int, *, every_look: bool = False) -> Outcome:
    rng = np.random.default_rng(crc32(cell.name.encode()))
    queues = [cell.world.queue(rng) for _ in range(runs)]
    kappas = np.array([_point_estimates(cell.world, queue) for queue in queues])  # runs x judges x looks
    margins = kappas[:, : cell.versions] - (kappas[:, -1:] if cell.tied else cell.gate.min_kappa)
    expected = np.array([NormalDist().inv_cdf(1 - alpha_for(nth + 1)) for nth in range(cell.versions)])
    hopeful = every_look | (margins > (expected[:, None] - HOPELESS) * np.nanstd(margins, axis=0))
    labels = [_first_approval(cell, queue, hopeful[run], run) for run, queue in enumerate(queues)]
    return Outcome(np.array(labels), (margins > 0 if cell.tied else margins >= 0).any(axis=(1, 2)))


def _point_estimates(world: World, queue: Queue) -> list[np.ndarray]:
    """Each judge's kappa at each look, weighted by stratum, with skipped items dropped."""
    levels, blocks = len(world.kind.levels), np.arange(LAST_LOOK) // LOOK_STEP
    estimates = []
    for said in queue.said:
        counts = np.zeros((LAST_LOOK // LOOK_STEP, len(queue.sizes), levels, levels))
        np.add.at(counts, (blocks, queue.strata, queue.gold, said), queue.gold != NO_ANSWER)
        tables = counts.cumsum(axis=0)[LOOKS // LOOK_STEP - 1]
        weights = queue.sizes / np.maximum(tables.sum(axis=(2, 3)), 1)
        estimates.append(world.kappa(np.einsum("lh,lhij->lij", weights, tables)))
    return estimates


def _first_approval(cell: Cell, queue: Queue, hopeful: np.ndarray, seed: int) -> float:
    for look, version in np.argwhere(hopeful.T):
        scored, answers = queue.head(LOOKS[look])
        judge, baselines = answers[version], dict(zip(RIVALS, answers[cell.versions :], strict=False))
        confidence = Confidence(alpha_for(version + 1), tail_draws=10, min_draws=2_000, seed=seed)
        # The gate would work out this same bound. Asking for it first saves the other conditions' draws.
        hardest = (
            gain(scored, judge, answers[-1], confidence)
            if cell.tied
            else table_figures(scored, judge, confidence).kappa
        )
        if hardest is None or hardest.low < cell.gate.min_kappa:
            continue
        if rule(scored, judge, baselines, cell.gate, confidence).decision == "approved":
            return float(LOOKS[look])
    return np.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--only", default="", help="the cells whose name holds this text")
    parser.add_argument("--every-look", action="store_true")
    options = parser.parse_args()

    def run(cell: Cell) -> Outcome:
        return simulate(cell, options.runs, every_look=options.every_look)

    error = 2 * (0.05 * 0.95 / options.runs) ** 0.5
    print(f"{options.runs:,} runs a cell. A true rate of 5% would show as 5% ± {error:.1%}.\n")
    print("| judge exactly at the bar, or as good as the baseline | gate approves | point estimate approves |")
    print("|---|---|---|")
    for cell in UNDESERVING:
        if options.only in cell.name:
            outcome = run(cell)
            print(f"| {cell.name} | {outcome.approved:.1%} | {outcome.by_point_estimate.mean():.0%} |", flush=True)
    print("\n| judge of kappa 0.7 | median labels, uniform | stratified | approved by 500, uniform | stratified |")
    print("|---|---|---|---|---|")
    for cell in DESERVING:
        if options.only in cell.name:
            outcomes = [run(cell), run(stratified(cell))]
            figures = [f"{one.median:.0f}" for one in outcomes] + [f"{one.approved:.0%}" for one in outcomes]
            print(f"| {cell.name} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
