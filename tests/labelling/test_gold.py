import pytest

from judgecal.kinds import kind_of
from judgecal.labelling.gold import settle
from judgecal.records import Label

BINARY, SCALE = kind_of("binary"), kind_of("scale", [1, 2, 3, 4, 5])


def said(*answers, **details):
    return [Label("item", f"rater {n}", answer, **details) for n, answer in enumerate(answers)]


@pytest.mark.parametrize(
    ("kind", "labels", "gold"),
    [
        (BINARY, [], None),
        (BINARY, said("fail", "pass", "pass"), "pass"),
        (BINARY, said("fail", "pass"), "fail"),
        (BINARY, said("skip", "skip", "pass"), "pass"),
        (BINARY, said("skip"), "skip"),
        (BINARY, said("pass", "pass") + said("fail", settled=True), "fail"),
        (BINARY, said("pass", "pass", source="model", settled=True) + said("fail"), "fail"),
        (SCALE, said(5, 1, 1, 4, 2), 2),
        (SCALE, said(4, 2), 4),
        (SCALE, said(1, 4, 2, 5), 4),
    ],
)
def test_gold_is_the_ruling_or_the_majority_with_draws_to_the_earliest(kind, labels, gold):
    assert settle(kind, labels) == gold
