import pytest

from judgecal import Workspace
from judgecal.errors import BadInput

PAIRS = [{"id": str(i), "input": f"Q{i}", "option_a": "better", "option_b": "worse"} for i in range(30)]


@pytest.fixture
def space(tmp_path):
    space = Workspace(tmp_path)
    space.new("pairs", "pairwise", labelling={"overlap": 1})
    space.import_file("pairs", PAIRS)
    return space


def label_all(desk, choose):
    while card := desk.next():
        desk.answer(card, choose(card))


def test_a_side_bias_shows_and_its_conflicts_are_settled_with_the_originals_kept(space):
    label_all(space.desk("pairs", "reads"), lambda x: "option_a" if x.fields["option_a"] == "better" else "option_b")
    label_all(space.desk("pairs", "leans"), lambda card: "option_a")
    team = space.team("pairs")
    assert {one.name: one.favours_a_side for one in team.annotators} == {"leans": True, "reads": False}
    assert team.agreement.n == 30
    assert team.warnings
    swapped = {row["id"] for row in space.label_rows("pairs") if row["label"] == "option_b"}
    assert {conflict.item for conflict in team.conflicts} == swapped

    space.correct("pairs", item := team.conflicts[0].item, "option_b", "settles")
    settled = space.team("pairs").conflicts[0]
    assert (settled.item, settled.ruling.answer, len(settled.opinions)) == (item, "option_b", 2)


def test_an_annotators_counts_are_their_own_as_they_saw_them(space):
    label_all(space.desk("pairs", "one"), lambda card: "tie")
    label_all(desk := space.desk("pairs", "two"), lambda card: "option_a")
    assert desk.counts() == {"option_a": 30}


def test_rubrics_share_items_by_id_and_text(space):
    for name, rows in {"same": PAIRS, "other": [row | {"option_b": "else"} for row in PAIRS]}.items():
        space.new(name, "pairwise")
        space.import_file(name, rows)
    (space.root / "rubrics" / "broken.yaml").write_text("kind: nonsense")
    assert space.sharing_items("pairs") == ["same"]


def test_a_ticket_outlasts_a_restart_but_not_a_change_of_its_item(space):
    card = space.desk("pairs", "one").next()
    assert Workspace(space.root).desk("pairs", "one").redeem(card.ticket) == card
    space.undo_import("pairs")
    space.import_file("pairs", [row | {"input": "Another"} for row in PAIRS])
    with pytest.raises(BadInput, match="replaced"):
        space.desk("pairs", "one").redeem(card.ticket)
