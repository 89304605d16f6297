"""Kappa on untouched test labels, before and after `align`, with a real model on NQ301 (ehsk/OpenQA-eval).

python -m benchmarks.alignment ANSWERS.csv --workspace DIR

The table has the columns id, input, reference, output and human. A second run in the same workspace resumes.
"""

import argparse
import sys
from pathlib import Path
from random import Random

from judgecal import Workspace
from judgecal.calibration.agreement import kappa, kappa_gain
from judgecal.calibration.sample import Sample
from judgecal.labelling.study import Study
from judgecal.reports.wording import figure
from judgecal.workspace.candidates import Runnable
from judgecal.workspace.samples import sample_of

RUBRIC, JUDGE = "same-meaning", "small"


def untouched(study: Study, questions: int) -> Sample:
    """One answer each to a seeded choice of test questions, which tells more for each call than whole groups do."""
    items = study.items(sorted(study.pool.test))
    Random(0).shuffle(items)
    chosen = list({item.group: item.id for item in items}.items())
    drawn = Random(0).sample(chosen, min(questions, len(chosen)))
    return sample_of(study, "test", {item: study.gold.answers[item] for _, item in drawn})


def progress(task: str, done: int, total: int) -> None:
    if done % 10 == 0 or done == total:
        print(f"{task}: {done}/{total}", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--model", default="local:HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--budget", type=int, default=560)
    parser.add_argument("--test-questions", type=int, default=180)
    options = parser.parse_args()

    space = Workspace(options.workspace)
    if RUBRIC not in space.names():
        space.new(RUBRIC, starter=RUBRIC, judges={"mini": None, JUDGE: {"model": options.model}})
    space.import_file(RUBRIC, options.answers, human=["human"], group="input", random_sample=True)
    found = space.align(RUBRIC, JUDGE, budget=options.budget, progress=progress)
    plan = found.plan
    print(f"Dev: built from {plan.build_items}, scored on {plan.held_out_items} in {plan.held_out_groups} groups.")
    print(found.summary, *found.notes, sep="\n", end="\n\n")
    print("| held-out dev | kappa | gain | fixed | broken | errors |\n|---|---|---|---|---|---|")
    print(f"| as it is | {figure(found.kappa)} | | | | {found.errors} |")
    for one in found.proposals:
        counts = f"{len(one.fixed)} | {len(one.broken)} | {one.errors}"
        print(f"| {one.name} | {figure(one.kappa)} | {figure(one.gain)} | {counts} |", flush=True)
    if not found.proposals:
        return

    # The one proposal that meets the test labels was chosen before any of them was read.
    study, best = space.study(RUBRIC), found.proposals[0]
    print(f"\n```diff\n{best.diff}\n```", flush=True)
    test = untouched(study, options.test_questions)
    before, after = (
        Runnable.declared(study, name, config).verdicts(test.items, progress)
        for name, config in [(JUDGE, study.rubric.judges[JUDGE]), (best.name, best.config)]
    )
    print(f"\n| test, {len(test.items)} answers | kappa | errors |\n|---|---|---|")
    for name, verdicts in {"before": before, "after" if found.added else "closest, not added": after}.items():
        print(f"| {name} | {figure(kappa(test, verdicts))} | {sum(bool(one.error) for one in verdicts)} |")
    print(f"| gain | {figure(kappa_gain(test, after, before))} | |")


if __name__ == "__main__":
    main()
