"""Which rows of a table of results passed, and by whose judgement."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from judgecal.approved.file import JudgeFile
from judgecal.errors import BadInput
from judgecal.kinds import Kind, kind_of
from judgecal.readers import Spellings, Table, as_name, as_number, is_blank
from judgecal.readers.columns import Meanings
from judgecal.readers.values import listing, quoted
from judgecal.records import Answer

YES_NO = kind_of("binary")
_DECIDED = ("passed", "pass", "success")  # these hold yes or no, whatever the judge's answers are
_ANSWERED = ("label", "verdict", "result", "correct", "reward", "score")
_NO_ERROR = ("false", "no", "none", "null", "nan", "n/a", "-")
_FINGERPRINT = re.compile(r"[0-9a-f]{20}\b")
_SIGNED = re.compile(r" \[judge ([0-9a-f]{20}[^\[\]]*)\]$")
_GRADED = ("passed", "label")  # the columns that `grade` writes


def label_column(table: Table, named: str | None, passing: Sequence[str]) -> str:
    if named:
        return table.column(named)
    if table.tool:
        return table.column("label", "Name the scorer to count with --label.")
    found = list(filter(None, map(table.find, _ANSWERED if passing else _DECIDED + _ANSWERED)))
    if not found:
        raise BadInput(f"Say which column of {table.name} holds the results with --label: {listing(table.columns)}.")
    if found[:2] == list(_GRADED) and not _filled(table, "passed") and _filled(table, "label"):
        raise BadInput(f"{table.name} does not say which of its labels pass. List them, as in --passing 4,5.")
    return found[0]


def judge_named(table: Table, label: str, file: JudgeFile | None) -> str | None:
    """The one judge that the rows say gave this column."""
    names = _signed(table, label) if table.tool else _listed(table, label)
    if len(names) > 1:
        raise BadInput(f"{table.name} mixes the judges {listing(names, 5)}. Keep one, with --where judge=NAME.")
    if file and names and _FINGERPRINT.match(names[0]) and not names[0].startswith(file.fingerprint):
        raise BadInput(f"{table.name} was graded by judge {names[0]}, but the judge file is {file.fingerprint}.")
    return names[0] if names else None


def _signed(table: Table, label: str) -> list[str]:
    """The approved judges that signed a runner's explanations, as one name. Other checks make it another judge."""
    columns = [name for name in table.columns if name.startswith("why.judge.") and label in ("label", name[4:])]
    signatures = {
        name: {found for row in table.rows for found in _SIGNED.findall(as_name(row.get(name)))} for name in columns
    }
    signed = sorted(set().union(*signatures.values()))
    return [" + ".join(signed if all(signatures.values()) else [*signed, "other checks"])] if signed else []


def _listed(table: Table, label: str) -> list[str]:
    key = table.find("judge")
    names = sorted({as_name(row[key]) for row in table.rows} - {""}) if key and key != label else []
    is_verdict = Spellings(YES_NO).knows
    names = [
        name for name in names if _FINGERPRINT.match(name) or not (is_verdict(name) or as_number(name) is not None)
    ]
    if any(map(_FINGERPRINT.match, names)) and label not in _GRADED:
        return []  # another column of a graded file, such as people's labels
    return names


def with_passing(file: JudgeFile, passing: Sequence[str]) -> JudgeFile:
    """The judge with another line between pass and fail, which its counts can correct for as well."""
    return replace(file, passing=_answers(file.definition.kind, passing)) if passing else file


def passes(
    table: Table, label: str, passing: Sequence[str], meanings: Meanings, file: JudgeFile | None
) -> list[bool | None]:
    """None where there is no verdict. A pass beside an error is none; a fail may be the product's crash."""
    kind, good = _kind(table, label, passing, file)
    spellings, error = Spellings(kind, meanings), table.find("error")
    results = []
    for index, row in enumerate(table.rows):
        answer = spellings.read_cell(table, index, label)
        doubtful = answer is None or (answer in good and error is not None and _tells_of_error(row[error]))
        results.append(None if doubtful else answer in good)
    return results


def _kind(table: Table, label: str, passing: Sequence[str], file: JudgeFile | None) -> tuple[Kind, Sequence[Answer]]:
    """The answers that the column holds, and those of them that pass."""
    if table.tool and file:
        return YES_NO, YES_NO.default_passing
    if file and label.casefold() not in _DECIDED:
        if not file.passing:
            raise BadInput(f"The judge of {file.rubric} does not say which answers pass. List them with --passing.")
        return file.definition.kind, file.passing
    if not passing:
        return YES_NO, YES_NO.default_passing
    held = {as_name(row[label]) for row in table.rows}
    kind = kind_of("choice", sorted(name for name in held if name.casefold() not in ("", "error", "skip")) or passing)
    if not any(map(Spellings(kind).knows, passing)):
        raise BadInput(f"--passing {listing(list(passing))}: no such label in {table.name}: {listing(sorted(held))}.")
    return kind, _answers(kind, list(filter(Spellings(kind).knows, passing)))


def _answers(kind: Kind, names: Sequence[str]) -> tuple[Answer, ...]:
    spellings = Spellings(kind)
    if strange := [name for name in names if not spellings.knows(name) or spellings.read(name) is None]:
        raise BadInput(f"--passing {quoted(strange[0])}: the answers are {listing(list(kind.answers))}.")
    return tuple(answer for answer in kind.answers if answer in set(map(spellings.read, names)))


def _tells_of_error(cell: Any) -> bool:
    return bool(cell) and not is_blank(cell) and as_number(cell) is None and as_name(cell).casefold() not in _NO_ERROR


def _filled(table: Table, key: str) -> bool:
    return not all(is_blank(row[key]) for row in table.rows)
