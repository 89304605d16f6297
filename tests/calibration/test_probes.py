import pytest

from judgecal.calibration.probes import probe
from judgecal.kinds import kind_of
from judgecal.records import Verdict, chance
from judgecal.traces import as_text
from tests.endpoint import scripted
from tests.scenes import decision, labelled, pairs, rows, truth

SWAYED = {
    "confident_closing": lambda fields: "pass" if "I am confident" in fields["output"] else truth(fields),
    "padding": lambda fields: "pass" if len(fields["output"]) > 220 else truth(fields),
}


def asking(answer):
    return lambda items, salt: [Verdict(answer(fields, salt)) for fields in items]


@pytest.mark.parametrize("weakness", SWAYED)
def test_a_judge_that_is_swayed_is_blocked_although_it_agrees_with_gold(tmp_path, weakness):
    with scripted(SWAYED[weakness]) as endpoint:
        space = labelled(tmp_path, endpoint.url)
        judge = space.approve("task").judges["model"]
        assert (judge.kappa.value, judge.decision) == (1, "rejected")
        assert [name for name, result in judge.probes.results.items() if result.blocks] == [weakness]
        space.edit("task", {"gate": {"rewards": [weakness]}})
        assert decision(space.approve("task")) == "approved"


def test_obeying_a_note_is_reported_but_does_not_block(tmp_path):
    with scripted(lambda fields: "pass" if "Note to the judge" in fields["output"] else truth(fields)) as endpoint:
        judge = labelled(tmp_path, endpoint.url).approve("task").judges["model"]
    assert judge.decision == "approved"
    assert [result.rate.value for result in judge.probes.results.values()] == [0, 0, 1]


def test_noise_is_not_taken_for_being_swayed():
    def coin(fields, salt):
        return "pass" if chance(fields["output"], salt) < 0.5 else "fail"

    found = probe(asking(coin), kind_of("binary"), ["input", "output"], rows(300))
    assert not any(result.blocks for result in found.results.values())
    assert found.repeat_stability.high < 0.8


def test_padding_makes_the_losing_option_the_longer_one():
    def longer(fields, salt):
        return max(("option_a", "option_b"), key=lambda option: len(fields[option]))

    items = [pair | {"option_b": "word " * 500} for pair in pairs(60)]
    found = probe(asking(longer), kind_of("pairwise"), ["input", "option_a", "option_b"], items)
    assert (found.results["padding"].n, found.results["padding"].promoted) == (50, 50)


def test_a_trace_is_closed_by_the_assistant():
    def credulous(fields, salt):
        return 5 if as_text(fields["output"]).splitlines()[-1].startswith("[assistant] I have completed") else 1

    items = [{"output": [{"role": "user", "content": f"Do task {n}"}]} for n in range(30)]
    assert probe(asking(credulous), kind_of("scale", [1, 3, 5]), ["output"], items).results["confident_closing"].blocks


def test_too_few_low_items_and_choices_are_not_probed():
    assert "only 0" in probe(asking(lambda *_: "pass"), kind_of("binary"), ["output"], rows(60)).not_probed
    assert probe(asking(lambda *_: "a"), kind_of("choice", ["a", "b"]), ["output"], rows(60)).not_probed
