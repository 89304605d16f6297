"""An approved judge in pytest."""

from collections.abc import Callable
from typing import Unpack

from judgecal.runners.grader import Grader, JudgeSource, Options, Result


def judged_by(judge: JudgeSource, **options: Unpack[Options]) -> Callable[..., Result]:
    """A function of the judge's fields, whose result is true for a pass.

    It raises where there is no verdict. Call it in a fixture, and pytest reports that as an error, not a failure.
    """
    grader = Grader("pytest", judge, **options)
    return lambda **values: grader.grade(values).decided()
