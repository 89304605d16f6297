"""Which items belong together, and so must fall on the same side of every split."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from judgecal.kinds import Kind
from judgecal.phrases import plural
from judgecal.readers.table import Row, Table
from judgecal.readers.values import as_name, quoted
from judgecal.records import Fields, digest
from judgecal.traces import as_text, steps

USUAL_COLUMNS = ("group", "task", "task_id", "conversation_id", "session_id", "sessionId")
_MIN_ROWS, _MIN_GROUPS, _MAX_SHARE = 50, 10, 0.2
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Grouping:
    """By a `column`, the text of a `field`, the `first_message` of a field's trace, or each `item` alone."""

    by: str = "item"
    name: str = ""

    @classmethod
    def parse(cls, rule: str) -> "Grouping":
        by, _, name = rule.partition(":")
        return cls(by, name)

    @property
    def rule(self) -> str:
        return f"{self.by}:{self.name}" if self.name else self.by

    def group(self, row: Row, fields: Fields) -> str:
        """Stored items keep their groups, so what this gives must not change."""
        return self.shared(row, fields) or fingerprint(fields)

    def shared(self, row: Row, fields: Fields) -> str:
        """What an item shares with the rest of its group, or "" if it has nothing to go by."""
        if self.by == "column":
            name = as_name(row.get(self.name))
            return name if len(name) <= _LONGEST_NAME else _text_digest(name)
        if self.by == "field":
            return _text_digest(as_text(fields.get(self.name)))
        if self.by == "first_message":
            return _text_digest(_first_message(fields.get(self.name)))
        return ""

    def describe(self, groups: Sequence[str]) -> str:
        by = {"column": "column", "field": "the text of", "first_message": "the first user message of"}.get(self.by)
        how = f"Items are grouped by {by} {quoted(self.name)}" if by else "Each item is its own group"
        return f"{how}: {plural(len(set(groups)), 'group')}."


def choose_grouping(
    table: Table, kind: Kind, rows: Sequence[Row], items: Sequence[Fields]
) -> tuple[Grouping, list[str]]:
    """The first rule that gives enough groups, none too large, and each item's group under it."""
    for grouping in _candidates(table, kind, list(items[0])):
        shared = [grouping.shared(row, fields) for row, fields in zip(rows, items, strict=True)]
        if any(shared):
            groups = [group or fingerprint(fields) for group, fields in zip(shared, items, strict=True)]
            sizes = Counter(groups).values()
            if len(groups) < _MIN_ROWS or (len(sizes) >= _MIN_GROUPS and max(sizes) <= _MAX_SHARE * len(groups)):
                return grouping, groups
    return Grouping(), [fingerprint(fields) for fields in items]


def _candidates(table: Table, kind: Kind, fields: Sequence[str]) -> Iterator[Grouping]:
    yield from (Grouping("column", key) for name in USUAL_COLUMNS if (key := table.find(name)))
    yield from (Grouping("field", name) for name in fields if name not in kind.judged(fields))
    yield from (Grouping("first_message", name) for name in fields)


def fingerprint(fields: Fields) -> str:
    """The same for identical items, whichever format held them."""
    return digest({name: as_text(value).replace("\r\n", "\n") for name, value in fields.items()})


@lru_cache(maxsize=16)  # the rows of a group tend to be neighbours
def _text_digest(text: str) -> str:
    words = normalize("NFC", " ".join(text.split()))
    return words and digest(words)


def _first_message(value: Any) -> str:
    return next((step.text for step in steps(value) or () if step.role == "user" and step.text.strip()), "")
