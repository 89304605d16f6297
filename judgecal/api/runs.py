"""`score` and `compare`, over files or data frames."""

from functools import cache
from pathlib import Path
from typing import Any

from judgecal.approved.file import read_judge_file
from judgecal.readers import TableSource
from judgecal.suites.comparison import compare_runs
from judgecal.suites.reading import RunColumns, read_run
from judgecal.suites.results import Comparison, Score
from judgecal.suites.run import Run
from judgecal.suites.summary import score_run
from judgecal.workspace import Workspace


def score(
    results: TableSource, *, judge_file: str | Path | None = None, workspace: str | Path = ".", **columns: Any
) -> Score:
    """The pass rates of one run. `columns` are those of RunColumns: label, case, by, critical, weight and passing.

    The corrected rate comes from `judge_file`, or else from the workspace's judge that the rows name.
    """
    [run] = _runs([results], judge_file, workspace, RunColumns(**columns))
    return score_run(run)


def compare(
    old: TableSource,
    new: TableSource,
    *,
    judge_file: str | Path | None = None,
    workspace: str | Path = ".",
    **columns: Any,
) -> Comparison:
    """What changed between two runs by one judge. The options are those of `score`."""
    return compare_runs(*_runs([old, new], judge_file, workspace, RunColumns(**columns)))


def _runs(
    sources: "list[TableSource]", judge_file: str | Path | None, workspace: str | Path, columns: RunColumns
) -> list[Run]:
    file = read_judge_file(Path(judge_file)) if judge_file else None
    find_judge = cache(lambda fingerprint: Workspace(workspace).approved_by_fingerprint(fingerprint))
    return [read_run(source, columns, file, find_judge) for source in sources]
