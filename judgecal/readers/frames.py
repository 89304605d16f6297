"""Data frames and Parquet files."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judgecal.errors import BadInput
from judgecal.readers.columns import Columns
from judgecal.readers.documents import records
from judgecal.readers.grid import column_names
from judgecal.readers.table import Numbered, Table

if TYPE_CHECKING:
    import pandas as pd


def read_frame(frame: "pd.DataFrame", origin: Table) -> Iterator[Numbered]:
    """Rows are numbered from 0, as `iloc` does. A named index is a column."""
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = column_names(map(str, frame.columns))
    cells = [cells_of(frame.iloc[:, position]) for position in range(len(names))]
    return records(enumerate(dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)), origin)


def cells_of(column: "pd.Series[Any]") -> list[Any]:
    if column.dtype.kind == "f" and column.hasnans:  # one gap turns a column of whole numbers into floats
        column = column.convert_dtypes()
    return [None if gap else cell for cell, gap in zip(column.tolist(), column.isna().tolist(), strict=True)]


def read_parquet(path: Path, origin: Table, options: Columns) -> Iterator[Numbered]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            batches = file.iter_batches(1000, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            yield from records(enumerate(rows, 1), origin)
    except pa.ArrowException as error:
        raise BadInput(f"{origin.name} cannot be read as Parquet: {error}") from None
