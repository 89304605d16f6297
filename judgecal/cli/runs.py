"""`judgecal score` and `judgecal compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from judgecal.cli.columns import column_options
from judgecal.cli.output import AsJson, WorkspaceDir, show
from judgecal.errors import BadInput
from judgecal.files import write_file
from judgecal.readers.columns import Columns

if TYPE_CHECKING:
    from judgecal.suites.results import Comparison, Score


def _column(help: str, metavar: str = "COL") -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=help, rich_help_panel="Columns")
    return option


Label = Annotated[str | None, _column("Each row's result. Default: passed, success, label or the like.")]
CaseId = Annotated[str | None, _column("Rows that share it are trials of one case. Default: case, else id.")]
By = Annotated[list[str] | None, _column("Slice by it. Repeatable. Default: topic and category.")]
Critical = Annotated[str | None, _column("Yes for cases that must never fail. Default: critical.")]
Weight = Annotated[str | None, _column("How much each case counts.")]
Passing = Annotated[list[str] | None, _column("The labels that pass, as in 4,5.", "LABELS")]
JudgePath = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The .judge.json that graded the run, for the corrected rate.")
]
Page = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page with a map of the cases.")]
Markdown = Annotated[Path | None, typer.Option(metavar="FILE.md", help="Write Markdown, as for a pull request.")]
_TABLE_OPTIONS = ("map", "where", "worksheet", "encoding")


@column_options(*_TABLE_OPTIONS)
def score(
    file: Annotated[Path, typer.Argument(help="The output of grade, promptfoo or Inspect, or any table of results.")],
    columns: Columns,
    label: Label = None,
    case: CaseId = None,
    by: By = None,
    critical: Critical = None,
    weight: Weight = None,
    passing: Passing = None,
    judge_file: JudgePath = None,
    report: Page = None,
    markdown: Markdown = None,
    workspace: WorkspaceDir = Path(),
    as_json: AsJson = False,
) -> None:
    """Pass rates of one run: overall, by topic, over repeated trials, and corrected for the judge's mistakes."""
    from judgecal.api import runs

    found = runs.score(
        file,
        label=label,
        case=case,
        by=by or (),
        critical=critical,
        weight=weight,
        passing=passing or (),
        table=columns,
        judge_file=judge_file,
        workspace=workspace,
    )
    _deliver(found, [file], report, markdown, as_json)


@column_options(*_TABLE_OPTIONS)
def compare(
    old: Annotated[Path, typer.Argument(help="The earlier run's results.")],
    new: Annotated[Path, typer.Argument(help="The later run's results.")],
    columns: Columns,
    label: Label = None,
    case: CaseId = None,
    by: By = None,
    critical: Critical = None,
    weight: Weight = None,
    passing: Passing = None,
    judge_file: JudgePath = None,
    report: Page = None,
    markdown: Markdown = None,
    workspace: WorkspaceDir = Path(),
    as_json: AsJson = False,
) -> None:
    """What changed between two runs. Exits 1 if all or a slice is worse beyond noise, or a critical case fails."""
    from judgecal.api import runs

    found = runs.compare(
        old,
        new,
        label=label,
        case=case,
        by=by or (),
        critical=critical,
        weight=weight,
        passing=passing or (),
        table=columns,
        judge_file=judge_file,
        workspace=workspace,
    )
    _deliver(found, [old, new], report, markdown, as_json)


def _deliver(
    found: "Score | Comparison", read: list[Path], page: Path | None, markdown: Path | None, as_json: bool
) -> None:
    from judgecal.reports.runs_formats import as_html, as_markdown, print_result

    wanted = [(path, draw) for path, draw in ((page, as_html), (markdown, as_markdown)) if path]
    for path, _ in wanted:
        if path.resolve() in [each.resolve() for each in read]:
            raise BadInput(f"{path} holds the results that are being read. Write the report to another file.")
    for path, draw in wanted:
        write_file(path, draw(found))
    show(found.to_dict(), as_json, lambda: print_result(found))
    raise typer.Exit(found.exit_code)
