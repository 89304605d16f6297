"""Tables written in the format that a file's name asks for."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from judgecal.errors import BadInput
from judgecal.files import replacing
from judgecal.readers.delimited import shielded
from judgecal.readers.table import Row

EXCEL_CELL = 32_767
_CUT = " [... cut here: a spreadsheet's cell holds no more]"


def write_table(
    path: str | Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *, cut_long_cells: bool = False
) -> None:
    """Write all of the rows or none. A key that a row lacks is an empty cell."""
    path = Path(path)
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise BadInput(f"{path}: judgecal writes files that end in {', '.join(_WRITERS)}.")
    cells = ({column: row.get(column) for column in columns} for row in rows)
    with replacing(path) as draft:
        write(draft, columns, cells)


def _text(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple | dict | bool) else value


def _write_delimited(path: Path, columns: Sequence[str], rows: Iterator[Row], separator: str) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(shielded, columns))
        writer.writerows([shielded(x) if isinstance(x, str) else _text(x) for x in row.values()] for row in rows)


def _write_json_lines(path: Path, columns: Sequence[str], rows: Iterator[Row]) -> None:
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


_WRITERS: dict[str, Callable[[Path, Sequence[str], Iterator[Row]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
}
