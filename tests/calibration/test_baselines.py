import json
import random
from dataclasses import replace
from operator import eq

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from judgecal.calibration.baselines import fit_baselines
from judgecal.calibration.sample import Sample
from judgecal.kinds import kind_of
from judgecal.records import SKIP, Item

BINARY, PAIRWISE = kind_of("binary"), kind_of("pairwise")
SCALE, CHOICE = kind_of("scale", [1, 2, 3]), kind_of("choice", ["bug", "billing", "other"])
FILLER = [f"w{n}" for n in range(40)]


def sample_of(kind, outputs, gold, groups=None, **more):
    fields = kind.options or ("output",)
    rows = outputs if kind.options else [[output] for output in outputs]
    items = [
        Item(f"i{n}", dict(zip(fields, row, strict=True)), groups[n] if groups else f"g{n}")
        for n, row in enumerate(rows)
    ]
    return Sample(kind=kind, fields=fields, split="all", items=items, gold=gold, **more)


def accuracy(sample, name="bag_of_words"):
    answers = fit_baselines(sample)[name].answers
    return sum(map(eq, answers, sample.gold)) / len(answers)


def with_cues(cues, gold, join=" "):
    draw = random.Random(0)
    return [join.join([*draw.sample(FILLER, 4), cues[answer]]) for answer in gold]


@pytest.mark.parametrize("kind", [BINARY, SCALE, CHOICE])
def test_a_giveaway_word_is_learnt_and_named(kind):
    cues = dict(zip(kind.levels, ["sorry", "maybe", "done"], strict=False))
    gold = list(kind.levels) * 40
    sample = sample_of(kind, with_cues(cues, gold), gold)
    assert accuracy(sample) > 0.9
    assert fit_baselines(sample)["bag_of_words"].words[str(kind.levels[0])][0] == "sorry"


def test_a_rare_class_is_still_found():
    gold = ["pass"] * 190 + ["fail"] * 10
    found = fit_baselines(sample_of(BINARY, with_cues({"pass": "", "fail": "sorry"}, gold), gold))
    assert found["bag_of_words"].answers[-10:].count("fail") >= 9
    assert set(found["majority"].answers) == {"pass"}


@pytest.mark.parametrize(("good", "bad"), [("已经完成", "非常抱歉"), ("できました", "すみません"), ("สำเร็จ", "ขอโทษ")])
def test_text_without_spaces(good, bad):
    draw, gold = random.Random(0), ["pass", "fail"] * 30
    noise = ["".join(chr(0x4E00 + draw.randrange(300)) for _ in range(6)) for _ in gold]
    outputs = [
        text + (good if answer == "pass" else bad) + text[::-1] for text, answer in zip(noise, gold, strict=True)
    ]
    assert accuracy(sample_of(BINARY, outputs, gold)) > 0.9


def test_a_tool_call_differs_from_a_mention_of_the_tool():
    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "refund", "arguments": "{}"}}]}
    gold = ["pass", "fail"] * 20
    sample = sample_of(BINARY, [[call], [{"role": "assistant", "content": "refund"}]] * 20, gold)
    assert accuracy(sample) == 1
    assert fit_baselines(sample)["bag_of_words"].words["pass"] == ["refund (call)"]


def test_groups_do_not_leak():
    draw = random.Random(0)
    truth = {f"task{n}": draw.choice(BINARY.levels) for n in range(60)}
    groups = list(truth) * 5
    gold = [truth[group] for group in groups]
    assert accuracy(sample_of(BINARY, groups, gold)) > 0.95
    grouped = sample_of(BINARY, groups, gold, groups)
    assert accuracy(grouped) < 0.65
    twins = [(Item(f"twin{n}", item.fields, item.group), gold[n]) for n, item in enumerate(grouped.items)]
    assert accuracy(replace(grouped, training=twins)) < 0.65


def test_it_learns_from_the_training_items_too():
    gold = ["pass", "fail"] * 30
    whole = sample_of(BINARY, with_cues({"pass": "done", "fail": "sorry"}, gold), gold)
    training = list(zip(whole.items, gold, strict=True))[2:]
    sample = replace(whole, items=whole.items[:2], gold=gold[:2], training=training)
    assert accuracy(sample) == 1
    assert fit_baselines(sample)["bag_of_words"].trained_on == 60


def test_the_words_shown_give_no_test_label_away():
    gold = ["pass", "fail"] * 20
    test = sample_of(BINARY, ["secret", "hidden"] * 20, gold)
    dev = [(Item(f"dev{n}", {"output": ["done", "sorry"][n % 2]}, f"dev{n}"), answer) for n, answer in enumerate(gold)]
    found = fit_baselines(replace(test, split="test", training=dev))["bag_of_words"]
    assert (found.answers, found.words) == (gold, {"pass": ["done"], "fail": ["sorry"]})


def test_skips_and_ties_are_answered_but_teach_nothing():
    pairs = [("done", "sorry sorry"), ("sorry sorry", "done")] * 10 + [("done", "sorry sorry")] * 40
    found = fit_baselines(sample_of(PAIRWISE, pairs, ["option_a", "option_b"] * 10 + ["tie", SKIP] * 20))
    for name in ("bag_of_words", "length"):
        assert found[name].answers[20:] == ["option_a"] * 40
        assert found[name].trained_on == 20
    assert found["length"].description == "the shorter option wins"


def test_a_pair_is_answered_by_its_content_and_never_by_its_side():
    pairs = [("done", "sorry")] * 20 + [("sorry", "done"), ("same", "same")]
    found = fit_baselines(sample_of(PAIRWISE, pairs, ["option_a"] * 20 + [SKIP] * 2))
    assert found["bag_of_words"].answers[-2:] == found["length"].answers[-2:] == ["option_b", "tie"]


@pytest.mark.parametrize(
    ("kind", "lengths"),
    [
        (BINARY, {"fail": 10, "pass": 50}),
        (BINARY, {"fail": 50, "pass": 10}),
        (SCALE, {1: 90, 2: 50, 3: 10}),
        (CHOICE, {"bug": 50, "billing": 90, "other": 10}),
    ],
)
def test_length_learns_its_direction_and_its_cuts(kind, lengths):
    gold = [kind.levels[0]] * 80 + list(kind.levels) * 10
    sample = sample_of(kind, ["x" * (lengths[answer] + n % 9) for n, answer in enumerate(gold)], gold)
    assert accuracy(sample, "length") == 1
    if kind is BINARY:
        assert roc_auc_score([answer == "pass" for answer in gold], fit_baselines(sample)["length"].scores) == 1


def test_the_majority_is_the_pools_when_the_sample_is_stratified():
    gold = ["fail"] * 6 + ["pass"] * 4
    sample = sample_of(BINARY, ["x"] * 10, gold, strata=gold, stratum_sizes={"fail": 50, "pass": 950})
    assert set(fit_baselines(sample)["majority"].answers) == {"pass"}


@st.composite
def small_samples(draw):
    kind = draw(st.sampled_from([BINARY, PAIRWISE, SCALE, CHOICE]))
    text = st.sampled_from(["", " ", "a", "a b", "b c!", "完成", "\ud800", None, {"a": 1}]) | st.text(max_size=5)
    output = st.tuples(text, text) if kind.options else text
    rows = draw(
        st.lists(st.tuples(output, st.sampled_from([*kind.answers, SKIP]), st.sampled_from("pqrs")), max_size=9)
    )
    return sample_of(kind, *([row[place] for row in rows] for place in range(3)))


@pytest.mark.filterwarnings("error")
@given(small_samples(), st.randoms(use_true_random=False))
def test_any_sample_is_answered_the_same_in_any_order(sample, draw):
    order = draw.sample(range(len(sample.items)), len(sample.items))
    shuffled = replace(sample, items=[sample.items[n] for n in order], gold=[sample.gold[n] for n in order])
    for one, other in zip(fit_baselines(sample).values(), fit_baselines(shuffled).values(), strict=True):
        assert set(one.answers) <= set(sample.kind.levels)
        assert [one.answers[n] for n in order] == other.answers
        assert one.scores is other.scores is None or [one.scores[n] for n in order] == other.scores


def test_on_tau_bench_words_rank_runs_by_their_reward(shared):
    runs = list(map(json.loads, (shared / "data/tau-bench/airline.jsonl").read_text().splitlines()))
    gold = ["pass" if run["reward"] else "fail" for run in runs]
    sample = sample_of(BINARY, [run["messages"] for run in runs], gold, [run["task"] for run in runs])
    assert roc_auc_score([run["reward"] for run in runs], fit_baselines(sample)["bag_of_words"].scores) >= 0.75
