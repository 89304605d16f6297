"""One annotator labelling one rubric, blind."""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from msgspec import Struct

from judgecal.errors import BadInput
from judgecal.labelling.serving import is_swapped, on_screens, shown_fields, upcoming
from judgecal.labelling.study import Study
from judgecal.records import SKIP, Answer, Fields, Label, Split
from judgecal.store.lines import LabelLine, Showing, new_token, now


class Card(Struct, frozen=True):
    """One showing of an item. A pair's sides, and `earlier`, are as this annotator sees them."""

    token: str
    item: str
    fields: Fields
    shown_at: datetime
    wording: str
    guidance: str
    earlier: Answer | None = None  # the annotator's own label, when going back
    earlier_note: str = ""


class Desk:
    def __init__(self, study: Study, annotator: str) -> None:
        self.study, self.annotator = study, annotator_name(annotator)

    def next(self, split: Split | None = None, first: Iterable[str] = ()) -> Card | None:
        """The item to label now. Until it is answered, a reload or a second tab gets the same one and token."""
        with self.study.changing() as study:
            study.freeze_queue()
            showing = on_screens(study).get(self.annotator)
            if showing and self._still_wanted(showing, split):
                return self._card(showing)
            item = next(upcoming(study, self.annotator, split, first), None)
            return None if item is None else self.show(item)

    def show(self, item: str) -> Card:
        """Put one item on the screen, to correct its label or to answer it along with another rubric's."""
        with self.study.changing() as study:
            card = self._card(showing := Showing(new_token(), item, self.annotator, now()))
            study.store.showings.append([showing], sync=False)
            return card

    def answer(self, card: Card, answer: Answer, note: str = "") -> bool:
        """Put the label on the disk. Only the first answer to a card counts; later ones return False."""
        with self.study.changing() as study:
            if card.token in study.gold.served:
                return False
            check_answer(study, answer)
            study.item(card.item)
            line = study.line(
                Label(card.item, self.annotator, self._turned(card.item, answer), note=note.strip()),
                token=card.token,
                wording=card.wording,
                guidance=card.guidance,
                served=True,
                swapped=is_swapped(study, self.annotator, card.item),
                seconds=round((now() - card.shown_at).total_seconds(), 1),
            )
            study.save([line])
            return True

    def undo(self, token: str) -> Card | None:
        """Take back one of this annotator's labels and show its item again. A second undo of it does nothing."""
        with self.study.changing() as study:
            line = study.gold.served.get(token)
            if line is None or line.annotator != self.annotator or line not in study.gold.standing(line.item):
                return None
            study.save([study.line(Label(line.item, self.annotator, line.answer), undoes=token)])
            return self.show(line.item)

    def recent(self, most: int = 20) -> list[LabelLine]:
        """This annotator's current labels, the latest first, with answers named the stored way."""
        with self.study.store.thread_lock:
            gold = self.study.refresh().gold
            own = (line for line in reversed(gold.served.values()) if line.annotator == self.annotator)
            return list(islice((line for line in own if line in gold.labels.get(line.item, ())), most))

    def _still_wanted(self, showing: Showing, split: Split | None) -> bool:
        pool = self.study.pool
        return showing.item in pool.lines and split in (None, pool.part(showing.item))

    def _card(self, showing: Showing) -> Card:
        study, item = self.study, showing.item
        fields = shown_fields(study, self.annotator, item)
        labels = study.gold.labels.get(item, [])
        own = next((label for label in labels if label.annotator == self.annotator and not label.settled), None)
        earlier = (self._turned(item, own.answer), own.note) if own else (None, "")
        return Card(
            showing.token, item, fields, showing.at, study.rubric.wording, study.rubric.guidance_version, *earlier
        )

    def _turned(self, item: str, answer: Answer) -> Answer:
        """From the stored way to the way shown, or back."""
        return self.study.rubric.kind.mirror(answer) if is_swapped(self.study, self.annotator, item) else answer


def annotator_name(name: str) -> str:
    if not (name := " ".join(name.split())):
        raise BadInput("An annotator needs a name.")
    return name


def check_answer(study: Study, answer: Answer) -> None:
    if answer not in (answers := (*study.rubric.kind.answers, SKIP)):
        raise BadInput(f'{answer!r} is no answer to rubric "{study.name}": use {", ".join(map(str, answers))}.')
