"""An approved judge over a pandas or Dask frame."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from judgecal.approved.judge import COLUMNS, ApprovedJudge
from judgecal.errors import BadInput, CannotJudge
from judgecal.judges.calls.faults import unjudged
from judgecal.judges.judge import Memory
from judgecal.readers.frames import cells_of
from judgecal.readers.values import listing
from judgecal.records import Fields, Verdict


def grade_frame(frame: Any, judge: ApprovedJudge, cache: str | Path | None) -> Any:
    if lacking := [name for name in judge.fields if list(frame.columns).count(name) != 1]:
        raise BadInput(f"The frame needs one column called {lacking[0]}. It has {listing(list(frame.columns))}.")
    frame = frame[list(judge.fields)]
    if hasattr(frame, "map_partitions"):
        return frame.map_partitions(grade_frame, judge, cache, meta=_as_frame(judge, [], frame._meta.index))
    rows = zip(*(cells_of(frame[name]) for name in judge.fields), strict=True)
    items = [judge.checked(dict(zip(judge.fields, row, strict=True))) for row in rows]
    if cache is None:
        return _as_frame(judge, list(_verdicts(judge, items, {})), frame.index)
    with judge.cache(Path(cache)) as memory:
        return _as_frame(judge, list(_verdicts(judge, items, memory)), frame.index)


def _verdicts(judge: ApprovedJudge, items: Sequence[Fields], memory: Memory) -> Iterator[Verdict]:
    """If the endpoint gives out, the rows that are left say so, and those that finished are not thrown away."""
    done = 0
    try:
        for verdict in judge.judge.grade_all(items, memory, keep_going=True):
            done += 1
            yield verdict
    except CannotJudge as fault:
        for fields in items[done:]:
            yield judge.judge.recall(fields, memory) or unjudged(fault)


def _as_frame(judge: ApprovedJudge, verdicts: Sequence[Verdict], index: "pd.Index[Any]") -> pd.DataFrame:
    rows = list(map(judge.row, verdicts))
    return pd.DataFrame(rows, index, list(COLUMNS), dtype=object).astype({"passed": "boolean"})
