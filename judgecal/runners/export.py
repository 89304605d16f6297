"""Write an approved judge's file, and an example for a runner that works as it stands."""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from judgecal.approved.file import SUFFIX, JudgeFile
from judgecal.errors import BadInput
from judgecal.files import write_file
from judgecal.records import digest


class Runner(NamedTuple):
    install: str  # the command that installs it
    files: dict[str, str]  # from each template to the name that it is written under; the first is the one to run
    command: str = "python"


RUNNERS = {
    "python": Runner("", {"python.py": "{}_example.py"}),
}

_STAMP = "# Yours to edit: `judgecal export` replaces this file only while it is unchanged ({}).\n"


def export(file: JudgeFile, to: str, out: Path) -> list[Path]:
    """The judge file, then the example's files. An example that has been edited stays as it is."""
    if to not in RUNNERS:
        raise BadInput(f"There is no export to {to!r}. Choose one of {', '.join(RUNNERS)}.")
    examples = {out / name.format(_slug(file)): _render(template, file) for template, name in RUNNERS[to].files.items()}
    try:
        judge_path = file.write(out)
        for path, text in examples.items():
            if not edited(path):
                write_file(path, text + _STAMP.format(digest(text)))
    except OSError as error:
        raise BadInput(f"Cannot write to {out}: {error.strerror}.") from None
    return [judge_path, *examples]


def edited(example: Path) -> bool:
    """Whether the file holds anything but what an export wrote."""
    if not example.exists():
        return False
    *lines, stamp = example.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True) or [""]
    return stamp != _STAMP.format(digest("".join(lines)))


def command(to: str, example: Path) -> str:
    """What to type to run an example."""
    return f"{RUNNERS[to].command} {shlex.quote(str(example))}"


def _slug(file: JudgeFile) -> str:
    return re.sub(r"\W", "_", file.rubric)


def _render(template: str, file: JudgeFile) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "examples"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["literal"] = lambda value: json.dumps(value, ensure_ascii=False)
    text = templates.get_template(f"{template}.jinja").render(
        judge_file=file.rubric + SUFFIX, fields=file.definition.fields
    )
    return text + "\n\n"
