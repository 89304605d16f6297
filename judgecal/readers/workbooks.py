"""Excel workbooks."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from judgecal.readers.columns import Columns
from judgecal.readers.documents import records
from judgecal.readers.grid import rows_under_header
from judgecal.readers.table import Numbered, Table


def read_workbook(path: Path, origin: Table, options: Columns) -> Iterator[Numbered]:
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        sheet = book[options.worksheet] if options.worksheet else book.worksheets[0]
        yield from records(rows_under_header(sheet.iter_rows(values_only=True), origin), origin)
