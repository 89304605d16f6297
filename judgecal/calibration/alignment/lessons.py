"""Which labelled items have the most to teach a judge: as few-shot examples, or as cases for a rewriter."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.calibration.review import labels_by_item
from judgecal.calibration.sample import Sample
from judgecal.judges.prompt import item_message
from judgecal.records import SKIP, Answer, Item, Verdict, chance

EXAMPLES = 6
EXAMPLES_LENGTH = 12_000  # characters in all, since every later call pays for them


class Lesson(NamedTuple):
    item: Item
    gold: Answer
    verdict: Verdict
    note: str
    contested: bool  # people differ on it
    length: int

    @property
    def mistaken(self) -> bool:
        return self.verdict.label != self.gold


def lessons(sample: Sample, verdicts: Sequence[Verdict]) -> list[Lesson]:
    """The most telling first: where people agree, the judge does not, and someone wrote down why."""
    labels, found = labels_by_item(sample), []
    for item, gold, verdict in zip(sample.items, sample.gold, verdicts, strict=True):
        own = labels.get(item.id, ())
        note = "\n".join(dict.fromkeys(label.note for label in own if label.note and label.answer == gold))
        contested = any(label.answer not in (gold, SKIP) and label.source != "model" for label in own)
        found.append(Lesson(item, gold, verdict, note, contested, len(item_message(sample.fields, item.fields) + note)))
    return sorted(found, key=lambda one: (one.contested, not one.mistaken, not one.note))


def choose_examples(ranked: Sequence[Lesson]) -> tuple[str, ...]:
    """Ids, in an order that holds no pattern to copy. Half of the items are left over, to fit a threshold on."""
    wanted = min(max(EXAMPLES, len({lesson.gold for lesson in ranked})), len(ranked) // 2)
    return tuple(sorted((lesson.item.id for lesson in varied(ranked, wanted, EXAMPLES_LENGTH)), key=chance))


def varied(ranked: Sequence[Lesson], wanted: int, room: int) -> list[Lesson]:
    """The best that fit, one to a group. Answers take turns: mistakes tend to share one, and would teach only that."""
    chosen: list[Lesson] = []
    left = [lesson for lesson in ranked if lesson.length <= room / 2]
    while left and len(chosen) < wanted:
        golds = [lesson.gold for lesson in chosen]
        chosen.append(best := min(left, key=lambda lesson: golds.count(lesson.gold)))
        room -= best.length
        left = [lesson for lesson in left if lesson.item.group != best.item.group and lesson.length <= room]
    return chosen
