"""Keeping only the rows that `--where` asks for."""

from collections.abc import Sequence
from dataclasses import replace

from judgecal.errors import BadInput
from judgecal.readers.table import Table
from judgecal.readers.values import as_name, folded, quoted


def filtered(tables: Sequence[Table], conditions: Sequence[str]) -> list[Table]:
    """Each condition holds in every table that has its column."""
    for condition in conditions:
        left, equals, wanted = condition.partition("=")
        if not equals:
            raise BadInput(f"--where {quoted(condition)} has no =. Write COL=VALUE, COL!=VALUE, or COL= for empty.")
        name = left.removesuffix("!")
        keys = [table.find(name) for table in tables]
        if not any(keys):
            tables[0].column(name)
        tables = [
            _keep(table, key, wanted, equal=name == left) if key else table
            for table, key in zip(tables, keys, strict=True)
        ]
        if empty := [table for table in tables if not table.rows]:
            raise BadInput(f"{empty[0].name} has no row left after --where {quoted(condition)}.")
    return list(tables)


def _keep(table: Table, key: str, wanted: str, equal: bool) -> Table:
    kept = [i for i, row in enumerate(table.rows) if (folded(as_name(row[key])) == folded(wanted)) == equal]
    return replace(table, rows=[table.rows[i] for i in kept], numbers=[table.number(i) for i in kept])
