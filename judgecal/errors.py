"""What can go wrong, each with its exit code. A message names the place, the cause and the way out."""


class JudgecalError(Exception):
    """Anything that a user can put right. Commands print the message and no traceback."""

    exit_code = 2


class BadInput(JudgecalError, ValueError):
    """Bad usage or a bad file. Nothing was changed."""


class NotApproved(JudgecalError):
    """There is no approval, or the judge, rubric or gold has changed since it was given."""

    exit_code = 1


class NeedsLabels(JudgecalError):
    """There are too few labels, or too few items to label."""

    exit_code = 3


class CannotJudge(JudgecalError):
    """The endpoint failed, which is not the judge's error. Finished calls are kept."""

    exit_code = 4


class OtherModel(CannotJudge):
    """The endpoint serves another model than the one that was measured."""
