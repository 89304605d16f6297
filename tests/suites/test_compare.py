import pandas as pd
import pytest

from benchmarks.regressions import SYSTEMS, alarms
from judgecal import BadInput
from judgecal.api.runs import compare


def run(passes, n=200, **same):
    """Ten topics; `passes` is given each case's number."""
    return [{"id": f"c{i}", "topic": f"t{i % 10}", "passed": passes(i)} | same for i in range(n)]


def test_a_gain_overall_that_breaks_one_topic_exits_1_and_names_it(command):
    pd.DataFrame(run(lambda i: i < 120)).to_csv("old.csv")
    pd.DataFrame(run(lambda i: i % 10 != 3)).to_csv("new.csv")
    done = command("compare", "old.csv", "new.csv", "--json")
    assert done.code == 1
    assert done.json["difference"]["value"] == pytest.approx(0.3)
    assert done.json["difference"]["low"] > 0
    assert [topic for topic, change in done.json["slices"]["topic"].items() if change["worse"]] == ["t3"]
    assert [len(done.json[key]) for key in ("fixed", "broken", "still_failing")] == [72, 12, 8]
    assert 'The topic "t3" is worse' in command("compare", "old.csv", "new.csv").out


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_unchanged_noisy_system_seldom_exits_1(system):
    assert alarms(system, per_topic=20, trials=1, loss=0, runs=200) <= 0.05


def test_a_drop_spread_over_every_topic_is_caught_in_the_whole():
    found = compare(run(lambda i: True), run(lambda i: i >= 10))
    assert (found.exit_code, found.worse) == (1, True)
    assert not any(change.worse for change in found.slices["topic"].values())


def test_order_does_not_matter_and_one_flip_is_noise():
    found = compare(run(lambda i: i > 50), run(lambda i: i > 51)[::-1])
    assert (found.exit_code, found.broken, found.fixed) == (0, ["c51"], [])


@pytest.mark.parametrize(("now", "exit_code"), [(True, 0), (False, 1), (None, 4), ("gone", 1)])
def test_a_critical_case_must_pass_whatever_the_total(now, exit_code):
    old = [row | {"critical": row["id"] == "c0"} for row in run(lambda i: i < 100)]
    new = [row for row in run(lambda i: i > 0 or now) if row["passed"] != "gone"]
    assert compare(old, new).exit_code == exit_code


def test_errors_are_not_compared_and_cannot_hide_a_regression():
    old = run(lambda i: True)
    one = compare(old, run(lambda i: i > 0 or None))
    assert (one.exit_code, one.n, one.broken) == (0, 199, [])
    assert compare(old, run(lambda i: i > 20 or None)).exit_code == 4
    small_topic = [row | {"topic": "rare", "passed": None} for row in old[:6]]
    assert compare(old, small_topic + old[6:]).reasons == ["Mostly without a verdict: rare."]


def test_cases_that_come_go_or_move():
    new = [row | {"topic": "moved"} if row["topic"] == "t0" else row for row in run(lambda i: i % 10 != 0, 210)[1:]]
    found = compare(run(lambda i: True), new)
    assert (found.removed, len(found.added)) == (["c0"], 10)
    assert found.slices["topic"]["moved"].worse


def test_weights_and_trials_enter_the_difference():
    old = [{"id": case, "passed": True, "w": w} for case, w in [("a", 3), ("a", 3), ("b", 1)]]
    found = compare(old, [old[0] | {"passed": False}, *old[1:]], weight="w")
    assert (found.difference.value, found.broken) == (pytest.approx(-0.5 * 3 / 4), ["a"])


def test_topics_too_small_to_fail_are_said():
    assert any("Too few cases" in note for note in compare(run(bool, 30), run(bool, 30)).notes)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (run(bool, judge="a" * 20), run(bool, judge="b" * 20), "different judges"),
        (run(bool, judge="gpt-4o"), run(bool, judge="gpt-5"), "different judges"),
        (run(bool), run(bool, 60), "only 60 of"),
        ([{"passed": True}], [{"passed": True}], "no ids"),
        (run(bool, 1, id="item-0123456789abcdef"), run(bool, 1, id="item-0123456789abcdef"), "no ids"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(old, new, message):
    with pytest.raises(BadInput, match=message):
        compare(old, new)
