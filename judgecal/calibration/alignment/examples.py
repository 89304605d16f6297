"""Which labelled items have the most to teach a judge: as few-shot examples, or as cases for a rewriter."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from judgecal.calibration.review import labels_by_item
from judgecal.calibration.sample import Sample
from judgecal.judges.prompt import item_message
from judgecal.records import SKIP, Answer, Item, Verdict, chance

EXAMPLES = 6
EXAMPLES_LENGTH = 12_000  # characters in all, since every later call pays for them


class Judged(NamedTuple):
    item: Item
    gold: Answer
    verdict: Verdict
    note: str
    contested: bool  # people differ on it
    length: int

    @property
    def mistaken(self) -> bool:
        return self.verdict.label != self.gold


def most_telling(sample: Sample, verdicts: Sequence[Verdict]) -> list[Judged]:
    """The most telling first: where people agree, the judge does not, and someone wrote down why."""
    labels, found = labels_by_item(sample), []
    for item, gold, verdict in zip(sample.items, sample.gold, verdicts, strict=True):
        own = labels.get(item.id, ())
        note = "\n".join(dict.fromkeys(label.note for label in own if label.note and label.answer == gold))
        contested = any(label.answer not in (gold, SKIP) and label.source != "model" for label in own)
        found.append(Judged(item, gold, verdict, note, contested, len(item_message(sample.fields, item.fields) + note)))
    return sorted(found, key=lambda one: (one.contested, not one.mistaken, not one.note))


def choose_examples(ranked: Sequence[Judged]) -> tuple[str, ...]:
    """Ids, in an order that holds no pattern to copy. Half of the items are left over, to fit a threshold on."""
    wanted = min(max(EXAMPLES, len({one.gold for one in ranked})), len(ranked) // 2)
    return tuple(sorted((one.item.id for one in varied(ranked, wanted, EXAMPLES_LENGTH)), key=chance))


def varied(
    ranked: Sequence[Judged], wanted: int, room: int, by: Callable[[Judged], object] = attrgetter("gold")
) -> list[Judged]:
    """The best that fit, one to a group. Answers take turns: mistakes tend to share one, and would teach only that."""
    chosen: list[Judged] = []
    left = [one for one in ranked if one.length <= room / 2]
    while left and len(chosen) < wanted:
        taken = list(map(by, chosen))
        chosen.append(best := min(left, key=lambda one: taken.count(by(one))))
        room -= best.length
        left = [one for one in left if one.item.group != best.item.group and one.length <= room]
    return chosen
