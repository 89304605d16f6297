"""Any table of results as a run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from judgecal.approved.file import JudgeFile
from judgecal.errors import BadInput
from judgecal.readers import Columns, Spellings, Table, TableSource, as_name, as_number, read_table
from judgecal.readers.columns import Names, listed
from judgecal.readers.filters import filtered
from judgecal.readers.values import quoted
from judgecal.suites.passes import YES_NO, judge_named, label_column, passes, with_passing
from judgecal.suites.run import Run, Trial

FindJudge = Callable[[str], JudgeFile | None]

MAX_TOPICS = 500
NO_TOPIC = "(none)"
MAX_REASON = 500  # characters
_CASES = ("case", "case_id", "id")
_REPEATED_CASES = ("case", "case_id", "task", "task_id", "id")
_TOPICS = ("topic", "category")
_REASONS = ("error", "reasoning", "reason", "explanation")
_HASHED_ID = re.compile(r"item-[0-9a-f]{16}(-\d+)?")  # what `grade` gives a row that has none


@dataclass(frozen=True, kw_only=True)
class RunColumns:
    """The options of `score` and `compare`. A column that is not named is looked for under its usual names."""

    label: str | None = None
    case: str | None = None
    by: Names = ()
    critical: str | None = None
    weight: str | None = None
    passing: Names = ()
    """The labels that pass; every other one fails."""
    table: Columns = field(default_factory=Columns)
    """Of these, `map`, `where`, `worksheet` and `encoding` are used."""


def read_run(
    source: TableSource,
    columns: RunColumns | None = None,
    file: JudgeFile | None = None,
    find_judge: FindJudge | None = None,
) -> Run:
    """`file` is the judge that graded the run. Without it, `find_judge` is asked for the one that the rows name."""
    columns = columns or RunColumns()
    [table] = filtered([read_table(source, columns.table)], columns.table.where)
    passing = [answer.strip() for option in listed(columns.passing) for answer in str(option).split(",")]
    label = label_column(table, columns.label, passing)
    case = _column(table, columns.case, _REPEATED_CASES if table.find("trial") else _CASES)
    judge = judge_named(table, label, file)
    file = file or (find_judge(judge) if find_judge and judge else None)
    file = with_passing(file, passing) if file else None
    trials = map(
        Trial,
        _cases(table, case),
        passes(table, label, passing, columns.table.map, file),
        _weights(table, columns.weight),
        _critical(table, _column(table, columns.critical, ["critical"])),
        _reasons(table),
    )
    cases = f"cases from {quoted(case)}" if case else "each row is a case"
    return Run(
        name=table.name,
        trials=list(trials),
        topics=_topics(table, listed(columns.by)),
        judge=judge,
        file=file,
        named=case is not None and not _HASHED_ID.fullmatch(as_name(table.rows[0][case])),
        reading=f"Results are from the column {quoted(label)}; {cases}.",
    )


def _column(table: Table, named: str | None, usual: Sequence[str]) -> str | None:
    return table.column(named) if named else next(filter(None, map(table.find, usual)), None)


def _cases(table: Table, key: str | None) -> list[str]:
    if key is None:
        return [f"{table.unit} {table.number(index)}" for index in range(len(table.rows))]
    names = [as_name(row[key]) for row in table.rows]
    if "" in names:
        raise BadInput(f"{table.place(names.index(''), key)} is empty. Fill it, or name another column with --case.")
    return names


def _weights(table: Table, named: str | None) -> list[float]:
    if named is None:
        return [1.0] * len(table.rows)
    key = table.column(named)
    weights = [-1 if (number := as_number(row[key])) is None else number for row in table.rows]
    if min(weights) < 0:
        index = weights.index(min(weights))
        raise BadInput(f"{table.place(index, key)}: {quoted(table.rows[index][key])} is not a number of 0 or more.")
    if not (heaviest := max(weights)):
        raise BadInput(f"{table.name}: every weight in {quoted(key)} is 0.")
    return [weight / heaviest for weight in weights]


def _critical(table: Table, key: str | None) -> list[bool]:
    if key is None:
        return [False] * len(table.rows)
    spellings = Spellings(YES_NO, {"critical": "pass", "x": "pass"})
    for index, row in enumerate(table.rows):
        if not spellings.knows(row[key]):
            raise BadInput(f"{table.place(index, key)}: {quoted(row[key])} is not yes, no or empty. Is it critical?")
    return [spellings.read(row[key]) == "pass" for row in table.rows]


def _reasons(table: Table) -> list[str]:
    keys = list(filter(None, map(table.find, _REASONS)))
    return [
        next((row[key][:MAX_REASON] for key in keys if row[key] and isinstance(row[key], str)), "")
        for row in table.rows
    ]


def _topics(table: Table, named: Sequence[str]) -> dict[str, list[str]]:
    topics = {}
    for key in map(table.column, named) if named else filter(None, map(table.find, _TOPICS)):
        values = [as_name(row[key]) or NO_TOPIC for row in table.rows]
        if (count := len(set(values))) <= MAX_TOPICS:
            topics[key] = values
        elif named:
            raise BadInput(f"--by {quoted(key)} has {count:,} values in {table.name}, over the limit of {MAX_TOPICS}.")
    return topics
