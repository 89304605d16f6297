import pandas as pd
import pytest

from judgecal import BadInput
from judgecal.api.runs import score
from tests import scenes
from tests.endpoint import scripted
from tests.judge_files import judge_file


def rows(labels, **same):
    return [{"id": f"c{n}", "label": label} | same for n, label in enumerate(labels)]


def graded(file, labels):
    passed = [label in file.passing if label and file.passing else None for label in labels]
    return [row | {"passed": ok} for row, ok in zip(rows(labels, judge=file.fingerprint), passed, strict=True)]


def test_tau_benchs_published_figures(shared, command):
    done = command("score", shared / "data/tau-bench/airline.jsonl", "--label", "reward", "--case", "task", "--json")
    assert {k: round(rate["value"], 3) for k, rate in done.json["pass_k"].items()} == {
        "1": 0.420, "2": 0.273, "3": 0.220, "4": 0.200,
    }  # fmt: skip


def test_pass_k_is_over_cases():
    trials = {"a": [1, 1, 1], "b": [1, 1, 0], "c": [0, 0, 0], "d": [1] * 9}
    found = score([{"task": task, "trial": n, "reward": r} for task in trials for n, r in enumerate(trials[task])])
    assert [rate.value for rate in found.pass_k.values()] == pytest.approx([2 / 3, 7 / 12, 1 / 2])
    assert (found.n, found.cases, found.failing) == (18, 4, ["b", "c"])


def test_repeating_the_same_results_adds_no_certainty():
    once = rows(["pass"] * 15 + ["fail"] * 5)
    assert score(once * 10).pass_rate == score(once).pass_rate


def test_errors_are_outside_the_rate_and_too_many_exit_4():
    few = score(rows(["yes", "no"] * 19 + [None, "error"]))
    assert (few.n, few.errors, few.pass_rate.value, few.exit_code) == (40, 2, 0.5, 0)
    assert score(rows(["pass"] * 9 + [None])).exit_code == 4
    none = score(rows([None, None]))
    assert (none.pass_rate, none.pass_k, none.exit_code) == (None, {}, 4)


def test_a_pass_beside_an_error_is_no_pass():
    found = score(rows(["pass", "fail"], error="timed out") + rows(["pass"], error=False, id="x"))
    assert (found.errors, found.pass_rate.value) == (1, 0.5)


def test_weights_topics_and_critical_cases():
    frame = pd.DataFrame(
        {"ok": [True, False, True], "w": [3, 1, 0], "Topic": ["x", "y", None], "must": ["", "yes", "no"]}
    )
    found = score(frame, label="ok", weight="w", critical="must")
    assert found.pass_rate.value == pytest.approx(0.75)
    assert list(found.slices["Topic"]) == ["(none)", "y", "x"]
    assert (found.exit_code, found.critical_failing) == (1, ["row 1"])


def test_an_approval_alone_gives_no_rate_by_people(tmp_path):
    file = judge_file()
    run, path = graded(file, ["pass"] * 680 + ["fail"] * 320), file.write(tmp_path)
    found = score(run, judge_file=path)
    assert found.corrected_pass_rate is None
    assert 40 < found.labels_for_margin["10"] < 100 < found.labels_for_margin["5"] < 400
    assert score(run[::20]).labels_for_margin["5"] is None
    with pytest.raises(BadInput, match="was graded by judge"):
        score(run, judge_file=judge_file("scale").write(tmp_path))


def test_a_scale_passes_at_whichever_line_is_asked_for(tmp_path):
    file = judge_file("scale")
    run, path = graded(file, [1] * 20 + [2] * 30 + [3] * 50), file.write(tmp_path)
    usual, strict = score(run, judge_file=path), score(run, judge_file=path, passing="3")
    assert (usual.pass_rate.value, strict.pass_rate.value) == (0.8, 0.5)
    assert score(run, passing="2,3").pass_rate == usual.pass_rate


def test_pairs_have_a_win_rate_in_which_a_tie_is_a_half(tmp_path):
    file = judge_file("pairwise")
    run = graded(file, ["option_a", "tie", "option_b", "option_b"])
    assert score(run, judge_file=file.write(tmp_path), passing="a,tie").pass_rate.value == 0.5
    assert (score(run).measure, score(run).pass_rate.value) == ("Win rate", 0.375)


def test_grade_then_score_in_a_workspace_that_has_a_broken_rubric(command, tmp_path):
    with scripted(scenes.right(0.95)) as endpoint:
        scenes.labelled(tmp_path, endpoint.url).approve("task")
        pd.DataFrame(scenes.rows(60, start=1000)).to_csv("new.csv", index=False)
        summary = command("grade", "task", "new.csv", "--out", "run.csv", "--json").json
    exported = command("export", "task", "--to", "pytest", "--out", "evals", "--json").json
    (tmp_path / "rubrics/broken.yaml").write_text("kind: [")
    found = command("score", "run.csv", "--json").json
    assert found["pass_rate"]["value"] == pytest.approx(summary["pass_rate"]["value"])
    assert sorted(found["slices"]["topic"]) == ["a", "b", "c"]
    assert (found["judge"], found["corrected_pass_rate"]) == (exported["judge"], None)
    assert "judgecal sample task ITEMS --graded run.csv" in found["correction"]


@pytest.mark.parametrize(("key", "options"), [("task_id", {}), ("input", {}), ("user", {"group": "user"})])
def test_cases_of_one_group_count_for_less(key, options):
    run = [row | {key: f"g{n // 10}"} for n, row in enumerate(rows(["pass"] * 120 + ["fail"] * 80))]
    found, once = score(run, **options), score(run[::10])
    assert found.groups == 20
    assert found.pass_rate.low <= once.pass_rate.low < score(run, group="id").pass_rate.low - 0.1


def test_of_several_labels_the_first_is_the_result_and_the_rest_are_shown(command):
    pd.DataFrame({"a": [1, 1, 1, 0], "b": [0, 0, 0, 1]}).to_csv("run.csv")
    found = command("score", "run.csv", "--label", "a", "--label", "b", "--json").json
    assert (found["pass_rate"]["value"], found["other_judges"]["b"]["value"]) == (0.75, 0.25)


def test_variants_of_a_case_are_not_its_trials():
    run = [{"id": case, "variant": variant, "passed": case % 2} for case in range(9) for variant in "abc"]
    found = score(run, by="variant")
    assert list(found.pass_k) == list(score(run).pass_k) == ["1"]
    assert "judgecal.rank" in found.notes[-1]
    assert list(score(pd.DataFrame(run).rename(columns={"variant": "trial"}), by="trial").pass_k) == ["1", "2", "3"]


def test_an_outcome_is_given_for_each_verdict():
    sold = [n % 10 < (4 if n < 500 else 1) for n in range(1000)]
    frame = pd.DataFrame({"passed": [True] * 500 + [False] * 500, "sold": sold, "paid": [x * 25.5 for x in sold]})
    found = score(pd.concat([frame, pd.DataFrame({"passed": [True]})]), outcome="sold")
    assert [mean.value for mean in found.outcome.values()] == pytest.approx([0.4, 0.1])
    assert 0.24 < found.outcome_gap.low < 0.3
    assert "4 times" in str(found)
    assert score(frame, outcome="paid").outcome["pass"].value == pytest.approx(10.2)


def test_the_options_for_tables_are_keywords_too():
    run = rows(["good"], topic="a") + rows(["bad"], topic="b", id="other")
    assert score(run, where="topic=a", map={"good": "pass"}).pass_rate.value == 1


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([{"id": 1, "outcome": "pass"}], {}, "label="),
        (rows(["pass", "maybe"]), {}, 'row 1, column "label": "maybe"'),
        (rows([1, 1], passed=None), {}, "passing="),
        (rows([1, 2]), {"passing": "5"}, "no such label"),
        (rows(["pass"], w="heavy"), {"weight": "w"}, "not a number"),
        (rows(["pass"], w=0), {"weight": "w"}, "every weight"),
        (rows(["pass"], critical="high"), {}, "not yes, no or empty"),
        (rows([1, 4, 5]), {}, "holds levels"),
        (rows(["pass"]), {"label": 3}, "name of a column"),
        (rows(["pass"], a=1, b=0), {"human": ["a", "b"]}, "one column"),
        (rows(["pass"]), {"lable": "label"}, "Did you mean 'label'"),
        (rows(["pass"]), {"human": "label"}, "holds the verdicts"),
        (rows(["pass"], sold="soon"), {"outcome": "sold"}, "not a number"),
        (rows(["fail"], success=True), {}, "passes every row"),
        (rows(["pass"], id=""), {}, "is empty"),
        (rows(["pass"]), {"by": "team"}, 'no column "team"'),
        (rows(["pass"] * 501), {"by": "id"}, "over the limit"),
        (rows(["pass"], judge="a" * 20) + rows(["pass"], judge="b" * 20), {}, "mixes the judges"),
    ],
)
def test_bad_input_is_refused(table, options, message):
    with pytest.raises(BadInput, match=message):
        score(table, **options)
