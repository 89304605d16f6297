import json
import re
import shlex
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from judgecal.cli.columns import column_options
from judgecal.errors import BadInput
from judgecal.kinds import kind_of
from judgecal.readers import Columns, read_intake, read_table
from judgecal.records import Label
from judgecal.traces import as_text

EXPORTS = Path(__file__).parent / "exports"
MANUAL = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text()
RECIPES = re.findall(r"^judgecal import quiz (.*)", MANUAL.replace("\\\n", ""), re.MULTILINE)


def take(source, **options):
    source = EXPORTS / source if isinstance(source, str) else source
    return read_intake(source, Columns(**options), kind_of("binary"), ["input", "output"])


def sample(name):
    return json.loads((EXPORTS / name).read_text())


def verdicts(intake, judge):
    return [verdict.label for verdict in intake.verdicts[judge].values()]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.split()[0])
def test_the_recipes_in_the_manual(recipe, monkeypatch):
    app, intakes = typer.Typer(), []

    @app.command()
    @column_options()
    def read(file: Path, columns: Columns) -> None:
        intakes.append(read_intake(file, columns, kind_of("binary"), ["input", "output"]))

    monkeypatch.chdir(EXPORTS)
    CliRunner().invoke(app, shlex.split(recipe), catch_exceptions=False)
    [intake] = intakes
    asked = {item.id: (item.fields["input"], item.fields["output"]) for item in intake.items}
    assert len(asked) == 3
    # In every sample, people passed the first answer, failed the second and did not finish the third.
    assert {(*asked[label.item], label.answer) for label in intake.labels} == {
        ("What is 2+2?", "4", "pass"),
        ("Capital of Peru?", "Quito", "fail"),
    }
    assert all(list(recorded.values())[1].label == "pass" for recorded in intake.verdicts.values())


def test_label_studio():
    tasks = sample("label-studio.json")
    tasks[0]["annotations"][0]["completed_by"] = {"id": 1, "email": "one@example.com"}
    intake = take(tasks, judge="grader")
    assert intake.labels == [
        Label("1", "one@example.com", "pass"),
        Label("1", "2", "pass"),
        Label("2", "1", "fail", note="It is Lima."),
    ]
    assert verdicts(intake, "grader") == ["pass"] * 3
    assert intake.items[0].metadata == {"topic": "quiz"}


def test_label_studio_pairs():
    result = [{"from_name": "better", "type": "pairwise", "value": {"selected": "right"}}]
    task = {"id": 1, "data": {"input": "q", "option_a": "a", "option_b": "b"}, "annotations": [{"result": result}]}
    assert [label.answer for label in read_intake([task], Columns(), "pairwise").labels] == ["option_b"]


def test_of_several_questions_none_is_taken_unasked():
    tasks = sample("label-studio.json")
    tasks[0]["annotations"][0]["result"].append({"from_name": "rude", "value": {"choices": ["No"]}})
    intake = take(tasks)
    assert not intake.labels and any('"human.correct", "human.rude"' in sentence for sentence in intake.understood)
    assert take(tasks, human="rude").labels == [Label("1", "1", "fail")]


def test_a_judges_verdicts_do_not_pass_for_peoples_labels():
    with pytest.raises(BadInput, match="holds a judge's verdicts"):
        take("argilla.json", human="judge.correct")


def test_a_table_that_only_looks_like_an_export():
    with pytest.raises(BadInput, match="rename one of them"):
        read_table([{"data": "text", "annotations": "none"}])


def test_both_forms_of_argilla_agree_and_hold_no_draft():
    nested, flat = take("argilla.json"), take("argilla-flat.json")
    assert nested.labels == flat.labels
    assert [(label.item, label.annotator[-1]) for label in flat.labels] == [("r0", "1"), ("r1", "1"), ("r0", "2")]


@pytest.mark.parametrize("scores", ["langfuse-scores.jsonl", "langfuse-scores-v3.jsonl"])
def test_langfuse(scores):
    twice = json.dumps(json.dumps([{"role": "user", "content": "Hi"}]))
    traces = [{"id": f"t{i}", "input": twice, "output": '"Hello"', "sessionId": "s", "userId": "end"} for i in range(3)]
    intake = take(traces, labels=EXPORTS / scores, judge="correct")
    assert [as_text(value) for value in intake.items[0].fields.values()] == ["[user] Hi", "Hello"]
    assert intake.labels == [Label("t0", "u1", "pass"), Label("t1", "u1", "fail", note="It is Lima.")]
    assert verdicts(intake, "correct") == ["pass", "pass", "fail"]
    assert intake.grouping == "column:sessionId"


def test_the_latest_langfuse_score_of_the_trace_itself_counts():
    score = {"traceId": "t", "name": "ok", "source": "ANNOTATION", "authorUserName": "u"}
    scores = [
        score | {"value": 0, "timestamp": "2026-05-02"},
        score | {"value": 1, "timestamp": "2026-05-01"},
        score | {"value": 1, "timestamp": "2026-05-03", "observationId": "step"},
    ]
    intake = take([{"id": "t", "input": "q", "output": "a"}], labels=scores)
    assert (intake.labels, intake.unknown_ids) == ([Label("t", "u", "fail")], ["step"])


def test_promptfoo_errors_are_not_fails():
    rows = read_table(EXPORTS / "promptfoo.json").rows
    assert [row["label"] for row in rows] == ["pass", "pass", "fail", "fail", None, None]
    assert (rows[0]["case"], len({row["case"] for row in rows}), rows[4]["error"]) == ("refund", 3, "grader is down")
    assert verdicts(take("promptfoo.json", judge="mentions"), "mentions")[::2] == ["pass", "fail", "pass"]


def test_a_promptfoo_rating_is_kept_apart_from_the_verdict():
    results = sample("promptfoo.json")["results"]["results"]
    results[0]["success"] = results[0]["gradingResult"]["pass"] = False
    rating = {"pass": False, "comment": "Too slow", "assertion": {"type": "human"}}
    results[0]["gradingResult"]["componentResults"].append(rating)
    intake = take(results, judge="promptfoo")
    assert intake.labels == [Label(results[0]["id"], "rating", "fail", note="Too slow")]
    assert verdicts(intake, "promptfoo")[0] == "pass"


def test_an_inspect_log():
    intake = take("inspect.json", judge="includes")
    items = {item.id: item for item in intake.items}
    assert {id: item.group for id, item in items.items()} == {"1": "1", "2": "2", "1#2": "1", "2#2": "2"}
    assert intake.labels == [Label("1", "reviewer-1", "fail")]
    assert [intake.verdicts["includes"][id].label for id in "12"] == ["pass", "fail"]
    assert '[assistant calls add] {"x": 2, "y": 2}\n[result of add] 4' in as_text(items["1"].metadata["messages"])


def test_an_eval_file_needs_inspect(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai.log", None)
    with pytest.raises(BadInput, match="inspect log convert"):
        read_table(saved("", "a.eval"))


def turn(role, text):
    return {"role": role, "content": text}


@pytest.mark.parametrize(
    "pair",
    [
        lambda q: {"prompt": q, "chosen": "good", "rejected": "bad"},
        lambda q: {
            side: f"\n\nHuman: {q}\n\nAssistant: {text}" for side, text in [("chosen", "good"), ("rejected", "bad")]
        },
        lambda q: {
            side: [turn("user", q), turn("assistant", text)] for side, text in [("chosen", "good"), ("rejected", "bad")]
        },
        lambda q: {
            "input": {"messages": [turn("user", q)]},
            "preferred_output": [turn("assistant", "good")],
            "non_preferred_output": [turn("assistant", "bad")],
        },
    ],
)
def test_the_winner_of_a_preference_pair_is_on_either_side(pair):
    intake = read_intake([pair(f"Question {i}") for i in range(200)], Columns(), "pairwise")
    for item, label in zip(intake.items, intake.labels, strict=True):
        assert as_text(item.fields[label.answer]) in ("good", "[assistant] good")
        assert "Question" in as_text(item.fields["input"]) and not item.metadata
    assert 70 < sum(label.answer == "option_a" for label in intake.labels) < 130
