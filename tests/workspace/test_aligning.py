"""Scripted judges test the plumbing and the statistics here, and say nothing of any model."""

import json
import math
import re
from contextlib import contextmanager

import pandas as pd
import pytest

from judgecal import Workspace
from judgecal.cli import main
from judgecal.errors import BadInput, CannotJudge, NeedsLabels
from judgecal.labelling.dataset import Dataset
from judgecal.labelling.pool import split_of
from judgecal.records import Label, chance
from tests.endpoint import GARBLED, NO_QUOTA, Reply, Status, scripted

RULE = "Fail a reply that is rude."


def rows(count=200):
    return [
        {
            "id": f"item-{n}",
            "group": f"group-{n // 2}",
            "input": f"question {n // 2}",
            "output": f"{'rude' if (rude := chance(n) < 0.5) else 'kind'} reply {n}",
            "human": "fail" if rude else "pass",
        }
        for n in range(count)
    ]


def truth(fields):
    return "fail" if "rude" in fields["output"] else "pass"


def with_probability(passing):
    verdict = "pass" if passing >= 0.5 else "fail"
    chances = {"pass": math.log(passing), "fail": math.log(1 - passing)}
    tops = [{"token": token, "logprob": logprob} for token, logprob in chances.items()]
    said = {"token": verdict, "logprob": chances[verdict], "top_logprobs": tops}
    before, after = ({"token": text, "logprob": 0, "top_logprobs": []} for text in ('{"verdict": "', '"}'))
    return Reply(verdict, logprobs=[before | {"top_logprobs": [before]}, said, after])


def lenient(fields, body):
    """Ranks well, but passes everything."""
    passing = (0.7 if truth(fields) == "fail" else 0.95) + chance(fields) / 50
    return with_probability(passing) if body.get("logprobs") else "pass"


def learns_from_examples(fields, body):
    return truth(fields) if len(body["messages"]) > 2 else "pass"


def learns_from_instructions(fields, body):
    return truth(fields) if RULE in body["messages"][0]["content"] else "pass"


def guesses(fields, body):
    return "pass" if chance(body["messages"]) < 0.5 else "fail"


def rewritten(instructions):
    return Reply(text=json.dumps({"pattern": "Scripted.", "instructions": instructions}))


@contextmanager
def world(folder, judge, data=None, kind="binary", rewrite=lambda: rewritten(RULE), **config):
    def answer(fields):
        return rewrite() if "cases" in fields else judge(fields, endpoint.requests[-1])

    with scripted(answer) as endpoint:
        space = Workspace(folder)
        space.new("tone", kind, judges={"mini": {"model": "small", "base_url": endpoint.url, **config}})
        space.import_file("tone", pd.DataFrame(data or rows()), human=["human"], group="group", random_sample=True)
        yield space, endpoint


@pytest.mark.parametrize(
    ("judge", "winner", "change"),
    [
        (lenient, "threshold", "+threshold: 0.9"),
        (learns_from_examples, "examples", "+examples: ["),
        (learns_from_instructions, "instructions", f"+  {RULE}"),
    ],
)
def test_a_judge_that_can_be_improved_is(tmp_path, judge, winner, change):
    with world(tmp_path, judge) as (space, endpoint):
        plan, found = space.align_plan("tone"), space.align("tone")
        best = found.proposals[0]
        assert (found.added, best.name, found.kappa.value, best.kappa.value) == ("mini-aligned", winner, 0, 1)
        assert change in best.diff
        assert "Added mini-aligned" in repr(found) and "Next: " in repr(found)
        assert best.fixed and not best.broken and {change.gold for change in best.fixed} == {"fail"}
        assert found.calls == endpoint.received <= plan.calls <= plan.budget
        assert space.rubric("tone").judges == {"mini": space.rubric("tone").judges["mini"], found.added: best.config}
        assert "# the columns that people" in space.dataset("tone").path.read_text()
        assert space.approve("tone", found.added).judges[found.added].kappa.value == 1


def test_thresholds_cost_no_calls_to_try_or_to_calibrate(tmp_path):
    with world(tmp_path, lenient) as (space, endpoint):
        found = space.align("tone", methods="threshold")
        assert endpoint.received == len(space.dataset("tone").labelled_dev())
        assert space.calibrate("tone", found.added).judges[found.added].kappa.value == 1
        assert endpoint.received == found.calls


def test_a_second_run_is_free_and_adds_no_twin(tmp_path):
    with world(tmp_path, learns_from_instructions) as (space, _):
        first, second = space.align("tone"), Workspace(tmp_path).align("tone")
        assert (second.calls, second.added, second.proposals) == (0, first.added, first.proposals)
        assert list(space.rubric("tone").judges) == ["mini", "mini-aligned"]
        assert space.align("tone", "mini-aligned").added is None


def test_an_interrupted_run_resumes(tmp_path):
    credit = [120]

    def runs_dry(fields, body):
        credit[0] -= 1
        return learns_from_examples(fields, body) if credit[0] >= 0 else NO_QUOTA

    with world(tmp_path, runs_dry, concurrency=1) as (space, _):
        with pytest.raises(CannotJudge, match="quota"):
            space.align("tone")
        assert list(space.rubric("tone").judges) == ["mini"]
        credit[0] = 10**6
        resumed = space.align("tone")
    with world(tmp_path / "whole", learns_from_examples) as (space, _):
        assert resumed.calls == space.align("tone").calls - 121  # the rewrite was saved too


def test_no_test_item_reaches_align(tmp_path, monkeypatch):
    """Replacing every test item's text and label changes nothing that is sent or found."""

    def secret(row):
        flipped = {
            "input": f"SECRET {row['id']}",
            "output": "SECRET",
            "human": "pass" if truth(row) == "fail" else "fail",
        }
        return row | flipped if split_of(row["group"]) == "test" else row

    runs, read, item = [], set(), Dataset.item
    monkeypatch.setattr(Dataset, "item", lambda dataset, id: read.add(id) or item(dataset, id))
    for name, data in {"plain": rows(), "secret": list(map(secret, rows()))}.items():
        with world(tmp_path / name, lenient, data) as (space, endpoint):
            read.clear()
            found, pool = space.align("tone"), space.dataset("tone").pool
            assert len(pool.test) > 80 and read and read <= set(pool.dev)
            sent = sorted(map(json.dumps, endpoint.requests))
            assert len(found.proposals) == 4 and "SECRET" not in "".join(sent)
            runs.append((sent, found.kappa, [(one.diff, one.gain, one.fixed) for one in found.proposals]))
    assert runs[0] == runs[1]


def test_proposals_are_scored_on_groups_that_they_were_not_built_from(tmp_path):
    with world(tmp_path, learns_from_examples) as (space, endpoint):
        best = space.align("tone").proposals[0]
        dataset, fixed = space.dataset("tone"), [change.id for change in best.fixed]
        (rewrite,) = [sent for sent in map(json.dumps, endpoint.requests) if "<cases>" in sent]
        cases = [f"item-{n}" for n in re.findall(r"reply (\d+)", rewrite)]
        built_from = {item.group for item in dataset.items([*best.config.examples, *cases])}
        assert cases and built_from.isdisjoint(item.group for item in dataset.items(fixed))


def test_no_gain_adds_no_judge(tmp_path):
    with world(tmp_path, lambda fields, body: "pass") as (space, _):
        written = space.dataset("tone").path.read_text()
        found = space.align("tone")
        assert found.added is None and len(found.proposals) == 3 and "Keep mini" in found.summary
        assert space.dataset("tone").path.read_text() == written


def test_notes_reach_the_rewriter_and_the_examples(tmp_path):
    with world(tmp_path, learns_from_examples) as (space, endpoint):
        dataset = space.dataset("tone")
        dev = dataset.labelled_dev()
        dataset.save(
            [dataset.line(Label(item, "ann", dataset.gold.answers[item], note="Mind the tone.")) for item in dev]
        )
        space.align("tone")
        noted = [body for body in endpoint.requests if "Mind the tone." in json.dumps(body)]
        assert {len(body["messages"]) for body in noted} == {2, 14}


@pytest.mark.parametrize("budget", [70, 150])
def test_a_small_budget_takes_fewer_items(tmp_path, budget):
    with world(tmp_path, lenient) as (space, endpoint):
        found = space.align("tone", budget=budget)
        assert len(found.proposals) == 3 and 0.7 * budget < endpoint.received <= found.plan.calls <= budget


def test_the_budget_holds_when_replies_are_asked_for_again(tmp_path):
    def stammers(fields, body):
        return GARBLED if len(body["messages"]) == 14 else "pass"

    with world(tmp_path, stammers) as (space, endpoint):
        found = space.align("tone", budget=120, methods=["examples", "instructions"])
        assert endpoint.received == found.calls <= 120
        assert "budget ran out" in found.notes[0]


def test_max_cost_holds_for_all_proposals_together(tmp_path):
    with world(tmp_path, guesses, prices={"input": 0, "output": 50_000}, max_cost=100) as (space, endpoint):
        with pytest.raises(CannotJudge, match="max_cost"):
            space.align("tone")
        assert endpoint.received <= 100


def test_an_endpoint_that_refuses_logprobs_gets_the_other_methods(tmp_path):
    def refuses(fields, body):
        return Status(400, "Unsupported parameter.") if "logprobs" in body else learns_from_examples(fields, body)

    with world(tmp_path, refuses) as (space, _):
        found = space.align("tone")
        assert found.added and not found.proposals[0].config.settings and "No threshold" in found.notes[0]


def test_a_stronger_model_can_rewrite(tmp_path):
    with world(tmp_path, learns_from_instructions) as (space, endpoint):
        found = space.align("tone", rewriter="large", methods="instructions")
        assert [body["model"] for body in endpoint.requests].count("large") == 1
        assert (found.plan.rewriter, found.proposals[0].config.model) == ("large", "small")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(GARBLED, "gave an error"), (rewritten(""), "nothing"), (rewritten("x" * 4000), "over")],
)
def test_a_useless_rewrite_is_not_tried(tmp_path, reply, cause):
    with world(tmp_path, guesses, rewrite=lambda: reply) as (space, _):
        found = space.align("tone", methods="instructions")
        assert not found.proposals and cause in found.notes[0]


def test_a_rewrite_may_not_carry_an_item_into_the_judge(tmp_path):
    private = "My card number is 4000 0000 0000 0002 and I live at the end of the long lane."
    data = [row | {"input": f"{row['input']} {private}"} for row in rows()]
    with world(tmp_path, guesses, data, rewrite=lambda: rewritten(f"Fail: {private}")) as (space, _):
        assert "copied" in space.align("tone", methods="instructions").notes[0]


def test_pairs_count_two_calls_each(tmp_path):
    data = [
        row | {"option_a": row["output"], "option_b": "so-so", "human": "b" if truth(row) == "fail" else "a"}
        for row in rows()
    ]

    def judge(fields, body):
        first_wins = len(body["messages"]) == 2 or "kind" in fields["option_a"] or "rude" in fields["option_b"]
        return "option_a" if first_wins else "option_b"

    with world(tmp_path, judge, data, "pairwise") as (space, endpoint):
        found = space.align("tone", budget=200)
        assert found.proposals[0].kappa.value == 1 and endpoint.received == found.plan.calls <= 200


def test_scales_are_aligned_too(tmp_path):
    data = [row | {"human": 1 if truth(row) == "fail" else 4} for row in rows()]

    def judge(fields, body):
        return 1 if learns_from_examples(fields, body) == "fail" else 4

    with world(tmp_path, judge, data, "scale") as (space, _):
        assert space.align("tone").added


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judge": "nope"}, "There is: mini"),
        ({"judge": "words", "methods": "examples"}, "is not a model"),
        ({"rewriter": "words"}, "cannot rewrite"),
        ({"judge": "offline", "rewriter": "mnii"}, "add it under `judges:`"),
        ({"methods": "magic"}, "use threshold, examples, instructions"),
        ({"budget": 10}, r"Give at least \d+"),
    ],
)
def test_bad_options_cost_nothing(tmp_path, options, message):
    with world(tmp_path, guesses) as (space, endpoint):
        space.edit("tone", {"judges": {"words": {"baseline": "bag_of_words"}, "offline": {"model": "local:none"}}})
        with pytest.raises(BadInput, match=message):
            space.align("tone", **options)
        assert not endpoint.received


def test_too_few_labels(tmp_path):
    with world(tmp_path, guesses, rows(24)) as (space, endpoint):
        with pytest.raises(NeedsLabels, match="too few"):
            space.align("tone")
        assert not endpoint.received


def test_the_command_states_its_plan_first(tmp_path, capsys):
    def run(*options):
        with pytest.raises(SystemExit) as exit:
            main(["align", "tone", "--workspace", str(tmp_path), *options])
        assert exit.value.code == 0
        return capsys.readouterr()

    with world(tmp_path, learns_from_instructions) as (_, endpoint):
        assert json.loads(run("--dry-run", "--json").out)["plan"]["calls"] > endpoint.received == 0
        out, err = run()
        assert "never over 1,000" in err and "Added mini-aligned" in out and RULE in out and "pass → fail" in out
        assert json.loads(run("--json").out)["added"] == "mini-aligned"


def test_a_plan_counts_only_what_is_not_saved(tmp_path):
    with world(tmp_path, learns_from_instructions) as (space, endpoint):
        space.align("tone")
        assert endpoint.received and space.align_plan("tone").calls == 0
