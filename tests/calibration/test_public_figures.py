"""Real judges' verdicts on LLMBar, NQ301 and Topical-Chat, against figures that were worked out elsewhere."""

import csv

from pytest import approx

from judgecal.calibration.measure import measure
from judgecal.calibration.sample import Sample
from judgecal.records import Item, Label, Verdict
from judgecal.verdicts import combined
from tests.calibration.samples import BINARY, PAIRS, SCALE


def read(path, kind):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    answer = {str(level): level for level in kind.levels} | {"Yes": "pass", "No": "fail"}
    annotators = [name for name in rows[0] if name.startswith("annotator")]
    sample = Sample(
        kind=kind,
        fields=["input"],
        split="all",
        items=[Item(row["id"], row, row["input"], row) for row in rows],
        gold=[answer[row["human"]] for row in rows],
        labels=[Label(row["id"], name, answer[row[name]]) for row in rows for name in annotators if row[name]],
    )

    def verdict(row, column):
        score = float(row[f"{column}_score"]) if f"{column}_score" in row else None
        return Verdict(answer[row[column]], score=score) if row[column] in answer else Verdict(error="unusable")

    def verdicts(name):
        columns = [column for column in (name, f"{name}_swapped") if column in rows[0]]
        return [combined(kind, [verdict(row, column) for column in columns]) for row in rows]

    return lambda *names, **options: measure(sample, {name: verdicts(name) for name in names}, {}, **options)


def test_llmbar(shared):
    kappas = {"gpt4": 0.6898, "gpt4_metrics": 0.7447, "palm2": 0.3956}
    kappas |= {"falcon": 0.1289, "llama2": -0.1212, "chatgpt": -0.2014}
    judges = read(shared / "data/llmbar/pairs.csv", PAIRS)(*kappas, by=["subset"]).judges
    assert {name: one.kappa.value for name, one in judges.items()} == approx(kappas, abs=5e-5)
    assert [one.decision for one in judges.values()] == ["approved"] * 2 + ["needs_labels"] + ["rejected"] * 3
    assert (judges["palm2"].errors, judges["llama2"].errors) == (4, 2)
    gpt4 = judges["gpt4"]
    assert (gpt4.kappa.low, gpt4.kappa.high) == approx((0.61, 0.76), abs=0.01)
    assert (gpt4.pairwise_accuracy.value, gpt4.position_consistency) == approx((0.8449, 0.9284), abs=5e-5)
    published = {"natural": 0.9550, "neighbor": 0.7873, "gptinst": 0.8641, "gptout": 0.7766, "manual": 0.8043}
    by_subset = {name: one.pairwise_accuracy.value for name, one in gpt4.slices["subset"].items()}
    assert by_subset == approx(published, abs=5e-5)


def test_nq301(shared):
    found = read(shared / "data/nq301/answers.csv", BINARY)("gpt4", "davinci", "bem")
    assert [one.kappa.value for one in found.judges.values()] == approx([0.6917, 0.6743, 0.6156], abs=5e-5)
    assert [(one.decision, one.errors) for one in found.judges.values()] == [("approved", n) for n in (2, 0, 0)]
    assert found.judges["bem"].pairwise_accuracy.value == approx(0.8513, abs=5e-5)
    assert (found.humans.pairs[0].kappa.value, found.humans.alpha.value) == approx((0.7341, 0.7304), abs=5e-5)


def test_topical_chat(shared):
    found = read(shared / "data/topical-chat/replies.csv", SCALE)("unieval")
    kappa = found.judges["unieval"].kappa
    assert (found.groups, kappa.value) == (60, approx(0.3417, abs=5e-5))
    assert (kappa.low, kappa.high) == approx((0.27, 0.41), abs=0.02)
    assert found.judges["unieval"].decision != "approved"
