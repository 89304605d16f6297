"""A score or a comparison for the terminal, for a pull request, and as a page."""

import re
from collections.abc import Iterable, Iterator, Sequence

from judgecal.reports.console import bullets, heading, plain, say, table
from judgecal.reports.pages import render
from judgecal.reports.runs import Grid, counts, outline
from judgecal.reports.wording import shortened
from judgecal.suites.results import Case, Comparison, Score

_STYLES = {"good": "bold green", "bad": "bold red", "warn": "bold yellow", "": "bold"}
_MARKS = {"good": "✅ ", "bad": "❌ ", "warn": "⚠️ ", "": ""}
_MARKDOWN_ROWS = 30  # GitHub takes 65,536 characters in a comment


def print_result(result: Score | Comparison) -> None:
    found = outline(result)
    say(found.subject, "dim")
    say(found.headline, _STYLES[found.tone])
    for reason in found.reasons:
        say(f"  {reason}")
    say()
    say(bullets(found.figures, gap=2))
    for grid in found.grids:
        say(heading(grid.title, grid.caption))
        rows = [[plain(cell, "red" * (place in grid.alarms)) for cell in row] for place, row in enumerate(grid.rows)]
        say(table(grid.headers, rows))
    for title, cases in found.lists.items():
        say(heading(title, _some_of(cases, 5)))
        say(bullets([(shortened(case.id, 52), shortened(case.reason, 64)) for case in cases[:5]], gap=2))
    say()
    for note in found.notes:
        say(note, "dim")


def as_html(result: Score | Comparison, *, fragment: bool = False) -> str:
    """A page that needs nothing else, with a map of the cases by topic."""
    return render("runs.html", fragment=fragment, found=outline(result), counts=counts, some_of=_some_of)


def as_markdown(result: Score | Comparison) -> str:
    return "\n\n".join(filter(None, _blocks(result))) + "\n"


def _blocks(result: Score | Comparison) -> Iterator[str]:
    found = outline(result)
    yield f"### {_MARKS[found.tone]}{_text(found.headline)}"
    yield _items(map(_text, found.reasons[:_MARKDOWN_ROWS]))
    yield _text(found.subject)
    yield _items(f"**{name}:** {_text(value)}" for name, value in found.figures)
    for grid in found.grids:
        yield _table(grid)
        hidden = len(grid.rows) - _MARKDOWN_ROWS
        yield grid.caption + f" {hidden} better slices are not shown." * (hidden > 0)
    for title, cases in found.lists.items():
        yield f"<details><summary>{title}: {_some_of(cases, _MARKDOWN_ROWS)}</summary>"
        yield _items(
            ": ".join(filter(None, [_text(shortened(case.id, 80)), _text(shortened(case.reason, 160))]))
            for case in cases[:_MARKDOWN_ROWS]
        )
        yield "</details>"
    yield f"<sub>{_text(' '.join(found.notes))}</sub>"


def _table(grid: Grid) -> str:
    rows = [
        [f"**{_text(cell)}**" if place in grid.alarms else _text(cell) for cell in row]
        for place, row in enumerate(grid.rows[:_MARKDOWN_ROWS])
    ]
    rule = ["---"] + ["--:"] * (len(grid.headers) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in (list(map(_text, grid.headers)), rule, *rows))


def _items(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _text(text: str) -> str:
    """One line that stays text. GitHub makes links and mentions even of escaped text, so a word joiner parts those."""
    line = re.sub(
        r"[\\`*_~|<>&$#!]|\](?=[(\[:])|^[-+](?!\d)|(?<=^\d)[.)](?= )", r"\\\g<0>", " ".join(plain(text).plain.split())
    )
    return re.sub(r"[@#](?=\w)|:(?=//)|www(?=\.)", "\\g<0>\N{WORD JOINER}", line)


def _some_of(cases: Sequence[Case], most: int) -> str:
    return f"{most} of {len(cases):,}" if len(cases) > most else str(len(cases))
