"""Keeping only the rows that `--where` asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from judgecal.errors import BadInput
from judgecal.readers.columns import Names, listed
from judgecal.readers.table import Table
from judgecal.readers.values import as_name, folded, quoted


@dataclass(frozen=True)
class Condition:
    column: str
    value: str
    equal: bool

    def keep(self, table: Table) -> Table:
        key, value = table.find(self.column) or "", folded(self.value)
        kept = [i for i, row in enumerate(table.rows) if (folded(as_name(row.get(key))) == value) == self.equal]
        return replace(table, rows=[table.rows[i] for i in kept], numbers=[table.number(i) for i in kept])


def conditions(where: Names) -> list[Condition]:
    if strange := [option for option in listed(where) if "=" not in option]:
        raise BadInput(f"--where {quoted(strange[0])} has no =. Write COL=VALUE, COL!=VALUE, or COL= for empty.")
    parts = [option.split("=", 1) for option in listed(where)]
    return [Condition(left.removesuffix("!"), value, not left.endswith("!")) for left, value in parts]


def filtered(tables: Sequence[Table], where: Names) -> list[Table]:
    """The rows of each table that meet every condition."""
    for condition in conditions(where):
        tables = [replace(condition, column=table.column(condition.column)).keep(table) for table in tables]
        if empty := [table for table in tables if not table.rows]:
            raise BadInput(f"{empty[0].name} has no row left after the filter on column {quoted(condition.column)}.")
    return list(tables)
