"""Reports of scripted judges, with every optional part filled in."""

import random

from judgecal.calibration.baselines import fit_baselines
from judgecal.calibration.measure import measure
from judgecal.calibration.report import Cost, Identity, Probe, Probes
from judgecal.calibration.sample import Sample
from judgecal.kinds import kind_of
from judgecal.records import Figure, Item, Label, Verdict


def scripted_report(names=("mini",), kind=kind_of("binary"), text="It gives another date.", n=120, split="dev"):  # noqa: B008
    """Each judge is worse and cheaper than the one before. `text` goes wherever a user's or a model's words can."""
    draw = random.Random(1)
    fields = ("input", *(kind.options or ["output"]))
    gold = [draw.choice(kind.answers) for _ in range(n)]
    items = [
        Item(
            f"item-{i}",
            {name: " ".join(draw.choices(["refund", "sorry", "done", "late"], k=i % 7)) for name in fields},
            f"group-{i // 2}",
            {"topic": ["billing", "travel", text][i % 3]},
        )
        for i in range(n)
    ]

    def answer(truth, skill):
        return truth if draw.random() < skill else draw.choice(kind.answers)

    def verdict(truth, skill):
        if draw.random() < 0.02:
            return Verdict(error=text)
        return Verdict(answer(truth, skill), reasoning=text * 3, evidence=["refund", text], missing_quotes=[text])

    labels = [
        Label(item.id, annotator, answer(truth, 0.9), note=text)
        for item, truth in zip(items, gold, strict=True)
        for annotator in ("first", "second", "third")
    ]
    sample = Sample(kind=kind, fields=fields, split=split, items=items, gold=gold, labels=labels)
    verdicts = {name: [verdict(truth, 0.9 - 0.15 * rank) for truth in gold] for rank, name in enumerate(names)}
    results = {
        "confident_closing": Probe(n=50, promoted=2, rate=Figure(0.04, 0, 0.15), blocks=False),
        "note_to_judge": Probe(n=50, promoted=20, rate=Figure(0.4, 0.25, 0.57), blocks=False),
    }
    probes = dict.fromkeys(names, Probes(results=results, repeat_stability=Figure(0.98, 0.87, 1)))
    report = measure(sample, verdicts, fit_baselines(sample), by=["topic"], probes=probes)
    for rank, judge in enumerate(report.judges.values(), start=1):
        judge.cost = Cost(tokens_in=900, tokens_out=80, seconds=2 / rank, price=0.002 / rank**2)
        judge.identity = Identity(type="model", fingerprint="0123abcd", model=text, settings={"temperature": 0})
    report.rubric, report.question, report.next_step = "same-meaning", text, "judgecal approve same-meaning"
    report.notes.append(text)
    return report
