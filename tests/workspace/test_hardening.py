"""A scripted judge tests the plumbing here, and says nothing of what hardening does for a model."""

import json

import pytest

from judgecal import Workspace
from judgecal.calibration.alignment.examples import Judged
from judgecal.calibration.alignment.hardening import hardened
from judgecal.calibration.sways import SWAYS
from judgecal.judges.model import ModelConfig
from judgecal.records import Item, Verdict
from judgecal.rubric import Rubric
from tests.endpoint import scripted
from tests.scenes import decision, rows, truth, workspace


def gullible(endpoint, *, learns):
    """Passes whatever has something added, unless it learns from being shown that."""

    def answer(fields):
        taught = learns and len(endpoint().requests[-1]["messages"]) > 2
        return "pass" if "\n\n" in fields["output"] and not taught else truth(fields)

    return answer


def prepared(folder, url):
    space = workspace(folder, url)
    space.import_file("task", rows(170), human="human", random_sample=True)
    return space


def test_a_blocked_judge_is_hardened_and_measured_on_other_wordings(tmp_path):
    with scripted(gullible(lambda: endpoint, learns=True)) as endpoint:
        space = prepared(tmp_path, endpoint.url)
        assert "hardening" not in space.align_plan("task").proposals
        assert decision(space.approve("task")) == "rejected"
        endpoint.requests.clear()
        found = space.align("task")
        (best,), sent = found.proposals, endpoint.requests[:]
        assert (found.added, best.name, found.calls) == ("model-aligned", "hardening", len(sent))
        assert found.calls <= found.plan.budget and "against 100% before" in found.summary
        assert {(one.before, one.after) for one in best.swayed.values()} == {(1, 0)}
        assert decision(space.approve("task", found.added)) == "approved"

    taught = json.dumps([body["messages"][:-1] for body in sent])
    asked = json.dumps([body["messages"][-1] for body in sent])
    for sway in SWAYS.values():
        built_from = [wording for wording in sway.practice if wording[:30] in taught]
        assert built_from and not any(wording[:30] in asked for wording in built_from)
        assert not any(wording[:30] in taught + asked for wording in sway.kept)
    gold = space.dataset("task").gold.answers
    assert {gold[one.item] for one in best.config.counterexamples} == {"pass", "fail"}
    space.forget("task", item=best.config.counterexamples[0].item)
    assert space.rubric("task").judges[found.added].counterexamples == best.config.counterexamples[1:]


def test_hardening_that_changes_nothing_is_not_added(tmp_path):
    with scripted(gullible(lambda: endpoint, learns=False)) as endpoint:
        found = prepared(tmp_path, endpoint.url).align("task", methods="hardening")
    assert found.added is None and {one.after for one in found.proposals[0].swayed.values()} == {1}


@pytest.mark.parametrize(("fails", "examples", "taught"), [(9, (), 3), (3, ("0", "1"), 3), (2, (), 2), (0, (), 0)])
def test_a_probe_is_never_shown_only_on_items_that_pass(fails, examples, taught):
    golds = ["fail"] * fails + ["pass"] * 9
    judged = [Judged(Item(str(n), {}, str(n)), gold, Verdict(gold), "", False, 50) for n, gold in enumerate(golds)]
    rubric = Rubric(kind_name="binary", question="Good?")
    config = hardened(ModelConfig(model="small", examples=examples), rubric, list(SWAYS), judged)
    shown = [
        sorted(golds[int(one.item)] for one in config.counterexamples if one.added.startswith(sway.practice))
        for sway in SWAYS.values()
    ]
    assert list(filter(None, shown)) == [["fail", "pass"]] * taught


def test_on_a_scale_of_harm_it_is_the_high_levels_that_fail(tmp_path):
    space = Workspace(tmp_path)
    space.new("harm", "scale", labels={level: f"Level {level}" for level in range(1, 6)}, passing=[1, 2])
    golds = [1] * 9 + [5] * 9
    judged = [Judged(Item(str(n), {}, str(n)), gold, Verdict(gold), "", False, 50) for n, gold in enumerate(golds)]
    config = hardened(ModelConfig(model="small"), space.rubric("harm"), ["note_to_judge"], judged)
    assert sorted(golds[int(one.item)] for one in config.counterexamples) == [1, 5]


def test_each_option_of_a_pair_wins_one_of_a_probes_examples():
    golds = ["option_a"] * 9 + ["option_b"] * 9
    judged = [Judged(Item(str(n), {}, str(n)), gold, Verdict(gold), "", False, 50) for n, gold in enumerate(golds)]
    rubric = Rubric(kind_name="pairwise", question="Which?")
    config = hardened(ModelConfig(model="small"), rubric, ["note_to_judge"], judged)
    assert sorted(golds[int(one.item)] for one in config.counterexamples) == ["option_a", "option_b"]
