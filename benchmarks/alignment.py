"""A real model from a plain rubric, through `align`, to the gate, on NQ301 (ehsk/OpenQA-eval).

python -m benchmarks.alignment ANSWERS.csv --workspace DIR

The table has the columns id, input, reference, output and human. The plan is the constants here, and does not depend on
any verdict. Every reply is saved, so a second run in the same workspace goes on from where the first stopped.
"""

import argparse
import csv
import sys
from pathlib import Path
from random import Random

from judgecal import Workspace
from judgecal.calibration.agreement import kappa, kappa_gain
from judgecal.calibration.alignment.choosing import errors
from judgecal.calibration.alignment.result import OF_A_MODEL, Alignment
from judgecal.labelling.pool import split_of
from judgecal.reports.alignment import print_alignment
from judgecal.reports.wording import figure
from judgecal.verdicts import thresholded
from judgecal.workspace.entrants import Runnable
from judgecal.workspace.samples import sample_of

RUBRIC, JUDGE = "same-meaning", "small"
DEV_LABELS, DEV_UNLABELLED, TEST_LABELS, BUDGET = 40, 30, 100, 600
THRESHOLD = " + threshold"
SETTINGS = {"logprobs": True, "chat_template_kwargs": {"enable_thinking": False}}


def chosen(answers: Path) -> list[dict[str, str]]:
    """One answer each to a seeded choice of questions, which tells more for each call than whole groups do."""
    with answers.open(encoding="utf-8", newline="") as file:
        rows = [
            {key: row[key] for key in ("id", "input", "reference", "output", "human")} for row in csv.DictReader(file)
        ]
    Random(0).shuffle(rows)
    rows = [row | {"group": row["id"]} for row in {row["input"]: row for row in rows}.values()]
    dev, test = ([row for row in rows if split_of(row["group"]) == split] for split in ("dev", "test"))
    unlabelled = [row | {"human": ""} for row in dev[DEV_LABELS:][:DEV_UNLABELLED]]
    return dev[:DEV_LABELS] + unlabelled + test[:TEST_LABELS]


def progress(task: str, done: int, total: int, last: list[object] = []) -> None:  # noqa: B006
    if last != (now := [task.partition(" · ")[0], done // 10]):
        last[:] = now
        print(f"{now[0]}: {done}/{total}", file=sys.stderr, flush=True)


def compare_on_test(space: Workspace, found: Alignment) -> None:
    """Beside the plain judge: the proposal that was added, the hardened one, and the rewritten instructions."""
    dataset = space.dataset(RUBRIC)
    test = sample_of(dataset, "test", {item: dataset.gold.answers[item] for item in dataset.pool.test})
    configs = {"plain": dataset.rubric.judges[JUDGE]}
    for one in found.proposals:
        added = found.added and one is found.proposals[0]
        if added or one.swayed or one.name.removesuffix(THRESHOLD) == "instructions":
            configs[one.name] = one.config
    said = {}
    for name, config in configs.items():
        said[name] = Runnable.declared(dataset, name, config).verdicts(test.items, progress)
        if name.endswith(THRESHOLD):  # the same replies, at even odds
            said[name.removesuffix(THRESHOLD)] = [thresholded(test.kind, one, 0.5) for one in said[name]]
    print(f"\n| test, {len(test.items)} answers | kappa | gain | errors |\n|---|---|---|---|")
    for name, verdicts in said.items():
        gain = "" if name == "plain" else figure(kappa_gain(test, verdicts, said["plain"]))
        print(f"| {name} | {figure(kappa(test, verdicts))} | {gain} | {errors(verdicts)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--model", default="local:HuggingFaceTB/SmolLM3-3B")
    options = parser.parse_args()

    space = Workspace(options.workspace)
    if RUBRIC not in space.names():
        space.new(RUBRIC, starter=RUBRIC, judges={JUDGE: {"model": options.model, "settings": SETTINGS}})
        space.import_file(RUBRIC, chosen(options.answers), human="human", group="group", random_sample=True)
    found = space.align(RUBRIC, JUDGE, budget=BUDGET, methods=OF_A_MODEL, progress=progress)
    print_alignment(found)
    for one in found.proposals:
        print(f"\n{one.name}: swayed {one.swayed}\n{one.diff}", flush=True)

    # The one judge that meets the gate was chosen before any test label was read.
    print(space.approve(RUBRIC, found.added or JUDGE, progress=progress), flush=True)
    compare_on_test(space, found)


if __name__ == "__main__":
    main()
