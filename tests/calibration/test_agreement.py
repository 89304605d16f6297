import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import accuracy_score, balanced_accuracy_score, cohen_kappa_score, recall_score, roc_auc_score
from statsmodels.stats.inter_rater import cohens_kappa

from judgecal.calibration.agreement import kappa, kappa_gain
from judgecal.calibration.measure import measure
from judgecal.calibration.sample import Baseline
from judgecal.records import SKIP, Label, Verdict
from tests.calibration.samples import BINARY, CHOICE, PAIRS, SCALE, judged, noisy, report, sample, table, verdicts

WEIGHTS = {BINARY: None, CHOICE: None, PAIRS: "linear", SCALE: "quadratic"}


def width(figure):
    return figure.high - figure.low


@pytest.mark.parametrize(
    ("counts", "value", "low", "high"),
    [
        ((14, 5, 6, 75), 0.650, 0.371, 0.841),
        ((15, 0, 0, 15), 1, 0.712, 1),
        ((1, 0, 0, 29), 1, 0.003, 1),
        ((0, 5, 0, 95), 0, -0.041, 0.656),
    ],
)
def test_known_bounds(counts, value, low, high):
    gold, said = table(*counts)
    found = kappa(sample(gold), verdicts(said))
    assert found.value == approx(value, abs=5e-4)
    assert (found.low, found.high) == approx((low, high), abs=0.02)


@settings(max_examples=25)
@given(st.sampled_from(list(WEIGHTS)), st.integers(20, 200), st.floats(0, 1), st.integers(0, 999), st.booleans())
def test_values_are_scikit_learns_with_and_without_strata(kind, n, knows, seed, stratified):
    gold, said = noisy(kind, n, knows, seed)
    strata, sizes = ["ab"[i % 3 == 0] for i in range(n)], {"a": 5_000, "b": 300}
    weights = [sizes[one] / strata.count(one) for one in strata] if stratified else None
    found = judged(gold, said, kind, **({"strata": strata, "stratum_sizes": sizes} if stratified else {}))
    levels = list(kind.levels)
    expected = cohen_kappa_score(gold, said, labels=levels, weights=WEIGHTS[kind], sample_weight=weights)
    assert found.kappa.value == approx(expected, abs=1e-9)
    assert found.accuracy.value == approx(accuracy_score(gold, said, sample_weight=weights))
    for level in set(gold):
        [recall] = recall_score(gold, said, labels=[level], average=None, sample_weight=weights)
        assert found.recall[str(level)].value == approx(recall)
    for figure in filter(None, [found.kappa, found.accuracy, found.pairwise_accuracy, *found.recall.values()]):
        assert -1 <= figure.low <= figure.value <= figure.high <= 1


@pytest.mark.parametrize("kind", WEIGHTS, ids=lambda kind: kind.name)
def test_with_many_labels_the_bounds_are_statsmodels(kind):
    found = judged(*noisy(kind, 5_000, 0.6), kind)
    theirs = cohens_kappa(np.array(found.confusion), wt=WEIGHTS[kind])
    margin = 2.326 * theirs.var_kappa**0.5
    assert (found.kappa.low, found.kappa.high) == approx((theirs.kappa - margin, theirs.kappa + margin), abs=0.003)


def test_pairwise_accuracy_of_bare_verdicts_is_balanced_accuracy():
    gold, said = table(14, 5, 6, 75)
    found = judged(gold, said)
    assert found.pairwise_accuracy.value == approx(balanced_accuracy_score(gold, said))
    assert not found.graded


@pytest.mark.parametrize("fail_rate", [0.5, 0.02])
def test_graded_scores_give_the_exact_auroc_and_delongs_bounds(fail_rate):
    rng = np.random.default_rng(0)
    good = rng.random(10_000) > fail_rate
    scores = rng.normal(size=len(good)) + 1.5 * good
    gold = [BINARY.levels[one] for one in good.tolist()]
    found = judged(gold, [Verdict("pass" if score > 0.7 else "fail", score=score) for score in scores.tolist()])
    assert found.graded
    assert found.pairwise_accuracy.value == approx(roc_auc_score(good, scores))
    places = [np.searchsorted(np.sort(scores[~own]), scores[own]) / (~own).sum() for own in (good, ~good)]
    error = sum(one.var() / len(one) for one in places) ** 0.5
    assert width(found.pairwise_accuracy) == approx(2 * 2.326 * error, rel=0.2)


def test_a_scale_ranks_every_two_items_with_different_gold():
    gold, said = noisy(SCALE, 60, 0.5)
    rows = list(zip(gold, said, strict=True))
    marks = [(a > b) + (a == b) / 2 for high, a in rows for low, b in rows if high > low]
    assert judged(gold, said, SCALE).pairwise_accuracy.value == approx(np.mean(marks))
    assert judged(*noisy(CHOICE, 60, 0.5), CHOICE).pairwise_accuracy is None


def test_an_error_counts_as_the_farthest_answer_and_ranks_last():
    gold = [1, 2, 4, 5] * 10
    failing, wrong = judged(gold, [None, 2, 4, None] * 10, SCALE), judged(gold, [5, 2, 4, 1] * 10, SCALE)
    assert (failing.kappa, failing.pairwise_accuracy) == (wrong.kappa, wrong.pairwise_accuracy)
    assert (failing.errors, failing.error_rate.value, np.sum(failing.confusion)) == (20, 0.5, 20)
    assert failing.counts == {"all": failing.confusion}
    graded = judged(["fail", "pass", "pass"], [Verdict("fail", score=-9.0), Verdict("pass", score=3.0), None])
    assert graded.pairwise_accuracy.value == 0.5


def test_gold_ties_are_left_out_and_a_judges_tie_earns_half():
    found = report(["option_a", "option_b", "tie", "option_a"], ["option_a", "tie", None, "option_b"], PAIRS)
    assert (found.n, found.left_out) == (3, {"human_ties": 1, "skipped": 0})
    assert (found.judges["j"].pairwise_accuracy.value, found.judges["j"].errors) == (0.5, 0)
    assert list(found.judges["j"].recall) == ["option_a", "option_b"]


def test_skips_past_two_in_a_hundred_count_against_the_judge():
    gold, said = table(45, 0, 0, 45)
    found = report(gold + [SKIP] * 10, said + ["pass"] * 10)
    assert (found.n, found.left_out["skipped"], found.skips_counted) == (98, 2, 8)
    assert found.judges["j"].accuracy.value == approx(90 / 98)
    assert found.judges["j"].disagreements == []
    assert "8 of the 10 skipped items" in found.notes[0]
    assert "counting 60 skipped items against it" in judged(gold + [SKIP] * 63, said + ["pass"] * 63).summary


def test_skips_that_are_left_out_widen_the_bounds():
    gold, said = table(90, 8, 8, 90)
    plain, skipping = judged(gold, said).kappa, judged(gold + [SKIP] * 4, said + ["pass"] * 4).kappa
    assert skipping.value == plain.value
    assert skipping.low < plain.low - 0.01


def test_copies_within_a_group_add_no_certainty():
    gold, said = noisy(BINARY, 60, 0.6)
    once, copied = judged(gold, said).kappa, judged(gold * 8, said * 8, groups=list(range(60)) * 8).kappa
    assert width(copied) == approx(width(once), rel=0.15)
    assert width(judged(gold * 8, said * 8).kappa) < width(once) / 2


def test_failures_that_all_come_from_one_group_prove_nothing():
    gold, said = table(20, 1, 2, 177)
    strata = {"strata": said, "stratum_sizes": {"fail": 100, "pass": 1_900}}
    assert judged(gold, said, groups=[i % 40 for i in range(200)], **strata).kappa.low > 0.4
    assert judged(gold, said, groups=[0] * 20 + [1 + i % 39 for i in range(180)], **strata).kappa.low < 0.2


def test_a_stratum_with_no_labels_may_hide_anything():
    gold, said = table(50, 0, 0, 50)
    found = judged(gold, said, strata=said, stratum_sizes={"fail": 300, "pass": 300, "error": 400})
    assert (found.kappa.value, found.decision) == (1, "needs_labels")


def test_gain_is_paired():
    gold, old = table(35, 15, 15, 35)
    new = gold[:48] + old[48:]
    gain = kappa_gain(sample(gold), verdicts(new), verdicts(old), 0.01)
    assert gain.value == approx(cohen_kappa_score(gold, new) - cohen_kappa_score(gold, old))
    assert gain.low > 0
    assert kappa(sample(gold), verdicts(new)).low < kappa(sample(gold), verdicts(old)).high
    same = kappa_gain(sample(gold), verdicts(old), verdicts(old), 0.01)
    assert same.low < same.value == 0 < same.high


@pytest.mark.parametrize("kind", [PAIRS, SCALE], ids=lambda kind: kind.name)
def test_the_order_of_items_changes_nothing(kind):
    gold, said = noisy(kind, 150, 0.7)
    gold[:7], said[20:23] = [SKIP] * 7, [None] * 3
    rival = noisy(kind, 150, 0, seed=1)[1]
    voices = {"ann": gold, "bo": rival, "cy": rival[::-1]}
    whole = sample(
        gold,
        kind,
        groups=[i % 31 for i in range(150)],
        metadata=[{"topic": i % 3} for i in range(150)],
        lengths=[(i % 5, i % 7) for i in range(150)],
        labels=[Label(str(i), name, one) for name, own in voices.items() for i, one in enumerate(own)],
        strata=[str(one) for one in said],
        stratum_sizes={str(one): 100 + 50 * place for place, one in enumerate([None, *kind.levels])},
    )

    def measured(seed):
        def mixed(values):
            return random.Random(seed).sample(list(values), len(values))

        parts = {name: mixed(getattr(whole, name)) for name in ("items", "gold", "strata", "labels")}
        baselines = {"length": Baseline(answers=mixed(rival))}
        return measure(replace(whole, **parts), {"j": verdicts(mixed(said))}, baselines, by=["topic"]).to_dict()

    assert measured(1) == measured(2)
