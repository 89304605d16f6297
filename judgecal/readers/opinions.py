"""People's labels and judges' recorded verdicts, from the columns that hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from msgspec.structs import replace

from judgecal.errors import BadInput
from judgecal.kinds import Kind
from judgecal.readers.columns import Columns, listed, paired
from judgecal.readers.spellings import ERROR, Spellings, is_whole
from judgecal.readers.table import Row, Table
from judgecal.readers.values import as_name, as_number, folded, is_blank, quoted, unpacked
from judgecal.records import Answer, Label, Source, Verdict
from judgecal.verdicts import combined

_ANNOTATOR_COLUMNS = ("annotator", "annotator_id", "rater", "rater_id", "labeler", "labeller", "reviewer")
Ids = Sequence[str | None]
"""The item of each row of a table, or None for a row that is left out."""


@dataclass(frozen=True)
class LabelColumn:
    name: str
    table: Table
    key: str
    source: Source
    settled: bool = False
    annotator: str | None = None
    note: str | None = None
    row_source: str | None = None

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.key, self.annotator, self.note, self.row_source) if key]

    def cells(self) -> Iterator[Any]:
        return (value for row in self.table.rows for _, value in self._opinions(row))

    def read(self, ids: Ids, spellings: Spellings) -> list[Label]:
        found: dict[tuple[str, str], tuple[int, Label]] = {}
        for index, (item, row) in enumerate(zip(ids, self.table.rows, strict=True)):
            for annotator, value in self._opinions(row) if item else ():
                if item and (answer := self._answer(index, annotator, value, spellings)) is not None:
                    label = Label(item, annotator, answer, self._source(row), self._note(row, annotator), self.settled)
                    first, earlier = found.setdefault((item, annotator), (index, label))
                    if earlier.answer != answer:
                        raise _conflict(self.table, first, index, self.key, item)
        return [label for _, label in found.values()]

    def _opinions(self, row: Row) -> list[tuple[str, Any]]:
        """A cell holds one answer, a list of them, or an object with one for each annotator."""
        cell = unpacked(row[self.key])
        if isinstance(cell, dict):
            return list(cell.items())
        if isinstance(cell, list):
            return [(f"{self.name}.{position}", value) for position, value in enumerate(cell)]
        return [(as_name(row[self.annotator]) if self.annotator else self.name, cell)]

    def _answer(self, index: int, annotator: str, value: Any, spellings: Spellings) -> Answer | None:
        answer = meaning_at(self.table, index, self.key, value, spellings)
        if answer == ERROR:
            place = self.table.place(index, self.key)
            raise BadInput(
                f"{place}: {quoted(value)} is no label. Empty the cell, or name a judge's column with --judge."
            )
        if answer is not None and not annotator:
            raise BadInput(f"{self.table.place(index, self.annotator)}: it is empty, so the label has no annotator.")
        return answer

    def _source(self, row: Row) -> Source:
        stated: Any = folded(as_name(row[self.row_source])) if self.row_source else ""
        return stated or self.source

    def _note(self, row: Row, annotator: str) -> str:
        note = row[self.note] if self.note else None
        note = note.get(annotator) if isinstance(note, dict) else note
        return note if isinstance(note, str) else as_name(note)


@dataclass(frozen=True)
class JudgeColumn:
    name: str
    table: Table
    orders: tuple[str, ...]
    score: str | None = None

    @property
    def keys(self) -> list[str]:
        return [*self.orders, *([self.score] if self.score else [])]

    def cells(self) -> Iterator[Any]:
        return (row[key] for row in self.table.rows for key in self.orders)

    def read(self, ids: Ids, spellings: Spellings) -> dict[str, Verdict]:
        if len(self.orders) > 1 and not spellings.kind.options:
            raise BadInput(
                f"--judge {quoted(self.name)}: only pairs have a swapped order. Give each judge its own --judge."
            )
        verdicts: dict[str, Verdict] = {}
        rows: dict[str, int] = {}
        for index, item in enumerate(ids):
            if item:
                verdict, earlier = self._verdict(index, spellings), verdicts.get(item)
                if earlier is None or earlier.error:
                    verdicts[item], rows[item] = verdict, index
                elif not verdict.error and verdict.label != earlier.label:
                    raise _conflict(self.table, rows[item], index, self.orders[0], item)
        return verdicts

    def _verdict(self, index: int, spellings: Spellings) -> Verdict:
        verdict = combined(spellings.kind, [self._reply(index, key, spellings) for key in self.orders])
        if not self.score or verdict.error or is_blank(cell := self.table.rows[index][self.score]):
            return verdict
        if (score := as_number(cell)) is None:
            raise BadInput(f"{self.table.place(index, self.score)}: {quoted(cell)} is not a number.")
        return replace(verdict, score=score)

    def _reply(self, index: int, key: str, spellings: Spellings) -> Verdict:
        cell = self.table.rows[index][key]
        if not spellings.knows(cell) and _off_scale(cell, spellings.kind):
            return Verdict(error=f"{as_name(cell)} is not on the scale")
        answer = spellings.read_cell(self.table, index, key)
        return Verdict(error="no verdict was recorded") if answer is None else Verdict(label=answer)


def meaning_at(table: Table, index: int, key: str, value: Any, spellings: Spellings) -> Answer | None:
    try:
        return spellings.meaning(value)
    except BadInput as error:
        raise BadInput(f"{table.place(index, key)}: {error}") from None


def _off_scale(cell: Any, kind: Kind) -> bool:
    return isinstance(kind.answers[0], int) and is_whole(cell)


def _conflict(table: Table, first: int, second: int, key: str, item: str) -> BadInput:
    return BadInput(
        f"{table.place(second, key)}: item {quoted(item)} already has another answer, in {table.unit} "
        f"{table.number(first)}. Keep one, or name the column that says who gave each with --annotator."
    )


def label_columns(tables: Sequence[Table], columns: Columns) -> list[LabelColumn]:
    humans = list(dict.fromkeys(listed(columns.human)))
    if (columns.annotator or columns.note) and not (humans or columns.gold):
        raise BadInput("--annotator and --note describe labels. Name the column that holds those with --human.")
    if columns.annotator and len(humans) != 1:
        raise BadInput("--annotator is for a table with a row for each label, and so takes one --human column.")
    found = [_label_column(tables, columns, name, long=len(humans) == 1) for name in humans]
    return found + [_label_column(tables, columns, name, settled=True) for name in listed(columns.gold)]


def _label_column(
    tables: Sequence[Table], columns: Columns, name: str, long: bool = False, settled: bool = False
) -> LabelColumn:
    table, key = _locate(tables, name, "human")
    annotator = None
    if long:
        usual = (found for usual in _ANNOTATOR_COLUMNS if (found := table.find(usual)) and found != key)
        annotator = table.column(columns.annotator) if columns.annotator else next(usual, None)
    note = table.column(columns.note) if columns.note else table.find("note") if annotator else None
    source = _source_column(table) if annotator and columns.source == "human" else None
    return LabelColumn(name.strip(), table, key, columns.source, settled, annotator, note, source)


def _source_column(table: Table) -> str | None:
    """The one that `judgecal labels` writes, so that a model's labels do not come back as people's."""
    key = table.find("source")
    return key if key and {folded(as_name(row[key])) for row in table.rows} <= {"", *get_args(Source)} else None


def judge_columns(tables: Sequence[Table], columns: Columns) -> list[JudgeColumn]:
    scores = {folded(judge): name for judge, name in paired(columns.score, "--score COL=SCORE_COL").items()}
    found = []
    for option in dict.fromkeys(listed(columns.judge)):
        name, *swapped = [option] if any(table.find(option) for table in tables) else option.split(",", 1)
        table, key = _locate(tables, name, "judge")
        score = scores.pop(folded(name), None)
        found.append(
            JudgeColumn(name.strip(), table, (key, *map(table.column, swapped)), score and table.column(score))
        )
    if scores:
        raise BadInput(f"--score names {quoted(next(iter(scores)))}, which no --judge does.")
    return found


def _locate(tables: Sequence[Table], name: str, role: str) -> tuple[Table, str]:
    """A second file comes first. In another tool's export, a question's name finds that role's answers to it."""
    for table in reversed(tables):
        if key := (table.tool and table.find(f"{role}.{name}")) or table.find(name):
            return table, key
    return tables[-1], tables[-1].column(name)
