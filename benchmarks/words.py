"""The bag-of-words judge on agent traces, beside a scikit-learn pipeline: how well it ranks them, and how fast.

python -m benchmarks.words TRACES.jsonl

Each line holds `id`, `task`, `messages` and a `reward` of 0 or 1, as for the runs of sierra-research/tau-bench.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import judgecal
from judgecal.calibration.baselines import fit_baselines
from judgecal.calibration.sample import Sample
from judgecal.kinds import kind_of
from judgecal.records import Fields, Item
from judgecal.traces import as_text


def rate(grade: Callable[[Fields], object], items: Sequence[Item]) -> float:
    """Traces graded one at a time, as a runner does, in a second of CPU."""
    started = time.process_time()
    for item in [*items] * 5:
        grade(item.fields)
    return 5 * len(items) / (time.process_time() - started)


def exported(path: Path) -> tuple[judgecal.ApprovedJudge, int]:
    """The baseline, through the gate and back from its file. The bar is 0, since only its speed is wanted here."""
    with tempfile.TemporaryDirectory() as folder:
        space, judges = judgecal.Workspace(folder), {"mini": None, "words": {"baseline": "bag_of_words"}}
        space.new("done", starter="task-done", judges=judges, gate={"min_kappa": 0})
        space.import_file("done", path, field="trace=messages", gold="reward", source="outcome", random_sample=True)
        space.approve("done")
        file = space.approved("done").write(folder)
        return judgecal.load(file), file.stat().st_size


def main(path: Path) -> None:
    runs = [json.loads(line) for line in path.read_bytes().splitlines()]
    items = [Item(run["id"], {"trace": run["messages"]}, run["task"]) for run in runs]
    rewards = [int(run["reward"]) for run in runs]
    kind, gold = kind_of("binary"), ["pass" if reward else "fail" for reward in rewards]

    scores = fit_baselines(Sample(kind=kind, fields=["trace"], split="all", items=items, gold=gold))[
        "bag_of_words"
    ].scores
    judge, size = exported(path)
    ours = rate(lambda fields: judge.grade(**fields), items)

    texts, tasks = [as_text(run["messages"]) for run in runs], [run["task"] for run in runs]
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(class_weight="balanced"))
    margins = cross_val_predict(pipeline, texts, rewards, groups=tasks, cv=GroupKFold(10), method="decision_function")
    pipeline.fit(texts, rewards)
    theirs = rate(lambda fields: pipeline.predict([as_text(fields["trace"])]), items)

    print(f"{len(items)} traces; the exported judge takes {size / 1000:.0f} KB\n")
    print("| | AUROC, grouped by task | traces a second | ratio |\n|---|---|---|---|")
    print(f"| judgecal, with reasons | {roc_auc_score(rewards, scores):.3f} | {ours:,.0f} | {ours / theirs:.1f} |")
    print(f"| scikit-learn pipeline | {roc_auc_score(rewards, margins):.3f} | {theirs:,.0f} | 1.0 |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
