"""How well `align` chooses, by simulation: how often it adds a better judge, and what it loses when there is none.

python -m benchmarks.choosing [--runs N]
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean, stdev

from scipy.special import expit, logit, ndtr, ndtri

from judgecal.calibration.alignment.choosing import Tried, chosen
from judgecal.calibration.alignment.parts import divide
from judgecal.calibration.alignment.rewrite import Rewrite
from judgecal.calibration.alignment.search import Search
from judgecal.calibration.sample import Sample
from judgecal.judges.model import ModelConfig
from judgecal.records import Fields, Item, Verdict
from judgecal.rubric import JudgeConfig, Rubric

RUBRIC = Rubric(kind_name="binary", question="Is the output true?")
START = ModelConfig(model="simulated")
PROMPTS = ("threshold", "examples", "instructions")


@dataclass
class World:
    """Judges that see the truth through noise, half of which a group shares. Each prompt has noise of its own."""

    seed: int
    start: float  # kappa
    changed: float

    def ask(self, name: str, config: ModelConfig, items: Sequence[Fields], salt: str = "") -> list[Verdict]:
        prompt, skill = f"{self.seed} {config.instructions} {config.examples}", self._skill(config)
        signals = [
            (skill if item["output"] == "pass" else -skill)
            + sum(Random(prompt + each).gauss() for each in item["input"]) / 2**0.5
            for item in items
        ]
        return [Verdict("pass" if signal > 0 else "fail", score=float(expit(signal))) for signal in signals]

    def rewrite(self, message: str) -> Rewrite:
        return Rewrite(instructions="Look closely.")

    def true_kappa(self, config: JudgeConfig) -> float:
        """Half of the items pass, so it is the sum of the two recalls, less one."""
        assert isinstance(config, ModelConfig)
        skill, cut = self._skill(config), logit(0.5 if config.threshold is None else config.threshold)
        return float(ndtr(skill - cut) + ndtr(skill + cut) - 1)

    def _skill(self, config: ModelConfig) -> float:
        return float(ndtri((1 + (self.changed if config.instructions or config.examples else self.start)) / 2))


def tried(world: World, labels: int, group_size: int, *, shuffled: bool = False) -> list[Tried]:
    random = Random(world.seed)
    gold = random.choices(["pass", "fail"], k=labels)
    names = [(f"i{n}", f"g{n // group_size}") for n in range(labels)]
    items = [Item(name[0], {"input": name, "output": truth}, name[1]) for name, truth in zip(names, gold, strict=True)]
    if shuffled:
        random.shuffle(gold)
    dev = Sample(kind=RUBRIC.kind, fields=RUBRIC.fields, split="dev", items=items, gold=gold)
    return Search(RUBRIC, START, divide(dev, PROMPTS, budget=10**6), world).run()


def change(world: World, labels: int, group_size: int) -> float:
    """In true kappa, from the judge that `align` adds. It is 0 if none is."""
    added = chosen(tried(world, labels, group_size))
    return world.true_kappa(added.config) - world.true_kappa(START) if added else 0.0


def cell(changes: list[float]) -> str:
    error = stdev(changes) / len(changes) ** 0.5
    return f"{fmean(one > 1e-9 for one in changes):.0%}; {fmean(changes):+.3f} ± {error:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--labels", type=int, action="append", help="over 30, there are four to a group")
    options = parser.parse_args()
    sizes = [(labels, 1 if labels <= 30 else 4) for labels in options.labels or [30]]
    print("Each cell: how often a better judge is added; the mean change in true kappa, and its standard error.\n")
    print(f"| kappa, and with changed prompts | {' | '.join(f'{n} labels, {size} to a group' for n, size in sizes)} |")
    print("|---" * (1 + len(sizes)) + "|")
    for start, changed in [(0.3, 0.6), (0.5, 0.5), (0.5, 0.4), (0.5, 0.3)]:
        runs = [[change(World(seed, start, changed), *size) for seed in range(options.runs)] for size in sizes]
        print(f"| {start} to {changed} | {' | '.join(map(cell, runs))} |", flush=True)


if __name__ == "__main__":
    main()
