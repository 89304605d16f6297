"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from judgecal.errors import BadInput
from judgecal.readers import limits
from judgecal.readers.columns import Columns
from judgecal.readers.table import Numbered, Table
from judgecal.readers.text import lines_of
from judgecal.readers.values import listing, plain, quoted
from judgecal.traces import messages

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


def read_json_lines(path: Path, origin: Table, options: Columns) -> Iterator[Numbered]:
    origin.unit = "line"
    lines = enumerate(lines_of(path, origin, options), 1)
    return records(((n, value) for n, line in lines for value in _values(line, origin, n)), origin)


def read_json(path: Path, origin: Table, options: Columns) -> Iterator[Numbered]:
    origin.unit = "record"
    values = list(_values("".join(lines_of(path, origin, options, limits.FILE_BYTES)), origin, 1))
    return records(enumerate(_list_in(values[0], origin) if len(values) == 1 else values, 1), origin)


def records(values: Iterable[tuple[int, Any]], origin: Table) -> Iterator[Numbered]:
    """Rows of plain values, from records of any source."""
    for number, value in values:
        try:
            row = plain(value)
            if isinstance(row, list) and messages(row):
                row = {"messages": row}
            if not isinstance(row, dict):
                raise ValueError(f'{quoted(row)} is not an object such as {{"input": ..., "output": ...}}')
        except ValueError as error:
            raise BadInput(f"{origin.name}, {origin.unit} {number}: {error}.") from None
        yield number, row


def _values(text: str, origin: Table, first_line: int) -> Iterator[Any]:
    """Each JSON value in the text, one after another."""
    end = 0
    try:
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = _DECODER.raw_decode(text, start)
            yield value
    except json.JSONDecodeError as error:
        line = first_line + text.count("\n", 0, min(error.pos, len(text) - 1))
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise BadInput(f"{origin.name}, line {line}: this is not valid JSON ({cause}).") from None
    except RecursionError:
        raise BadInput(f"{origin.name}, line {first_line}: {limits.DEEP_CELL}.") from None
    except ValueError:
        raise BadInput(f"{origin.name}, line {first_line}: a number has thousands of digits. Quote it.") from None


def _list_in(document: Any, origin: Table) -> list[Any]:
    """The records of a document: the document itself, or the one list that it wraps."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [key for key, value in document.items() if _is_records(value)]
    if len(lists) > 1:
        raise BadInput(f"{origin.name} holds several lists ({listing(lists)}). Save the one to read by itself.")
    return document[lists[0]] if lists else [document]


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict) and not messages(value)
