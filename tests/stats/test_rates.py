from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import corrected as simulation
from judgecal.stats import rates


@given(st.integers(0, 300), st.integers(0, 300))
def test_single_trials_get_wilsons_interval(passes, fails):
    values = np.array([1.0] * passes + [0.0] * fails + [1.0])
    figure, worth = rates.over_cases(values, np.ones(len(values)))
    wilson = stats.binomtest(passes + 1, len(values)).proportion_ci(method="wilson")
    assert (figure.low, figure.high, worth) == pytest.approx((wilson.low, wilson.high, len(values)))


@pytest.mark.parametrize(("cases", "trials", "weighted"), [(10, 8, False), (50, 4, False), (100, 1, True)])
def test_intervals_over_cases_cover(cases, trials, weighted):
    rng, held = np.random.default_rng(0), 0
    for _ in range(1000):
        values = rng.binomial(trials, rng.beta(1.6, 0.4, cases)) / trials
        figure, _ = rates.over_cases(values, rng.lognormal(size=cases) if weighted else np.ones(cases))
        held += figure.low <= 0.8 <= figure.high
    assert held >= 930


@given(st.integers(1, 8), st.integers(0, 12), st.integers(0, 12))
def test_all_of_k_is_a_ratio_of_combinations(k, passes, fails):
    trials = max(passes + fails, k)
    assert rates.all_of(k, np.array([passes]), np.array([trials])) == pytest.approx(comb(passes, k) / comb(trials, k))


def test_the_change_has_the_paired_t_interval():
    changes = np.random.default_rng(0).choice([-1, -0.5, 0, 0, 1], 40)
    figure = rates.mean_change(changes, np.ones(40))
    assert (figure.low, figure.high) == pytest.approx(stats.ttest_1samp(changes, 0).confidence_interval())


@pytest.mark.parametrize("n", range(1, 13))
def test_one_more_broken_case_never_clears_a_regression(n):
    worse = [rates.mean_change(-1.0 * (np.arange(n) < broken), np.ones(n), 0.0015).high < 0 for broken in range(n + 1)]
    assert worse == sorted(worse)
    assert worse[-1] == (n >= 6)


def test_no_change_in_a_few_cases_is_no_proof_of_none():
    assert rates.mean_change(np.zeros(10), np.ones(10)).low < -0.25


def test_the_corrected_rate_undoes_the_judges_mistakes():
    figure = rates.corrected(0.7 * 0.9 + 0.3 * 0.2, 1000, [[[80, 20], [10, 90]]], [200])
    assert figure.value == pytest.approx(0.7)
    assert 0.55 < figure.low < 0.7 < figure.high < 0.85


def test_strata_are_weighted_back_to_the_pool():
    pool, by_verdict = [[[160, 80], [40, 720]]], [[[40, 0], [10, 0]], [[0, 5], [0, 45]], [[0, 0], [0, 0]]]
    weighted = rates.corrected(0.75, 500, by_verdict, [200, 800, 3])
    assert weighted.value == pytest.approx(rates.corrected(0.75, 500, pool, [1000]).value)


@pytest.mark.parametrize("table", [[[0, 0], [5, 95]], [[10, 40], [10, 40]], [[0, 50], [0, 50]], [[0, 0], [0, 0]]])
def test_there_is_no_correction_by_a_judge_that_tells_nothing(table):
    assert rates.corrected(0.8, 100, [table], [100]) is None


@pytest.mark.parametrize("stratified", [False, True])
def test_the_corrected_interval_covers(stratified, monkeypatch):
    monkeypatch.setattr(rates, "DRAWS", 1000)
    held = np.array(list(simulation.trials(simulation.ours, simulation.JUDGES[1], stratified, 100, 300)))[..., 0]
    assert held.mean(axis=0).min() >= 0.93
