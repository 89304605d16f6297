"""An approved judge as a LangSmith evaluator."""

from collections.abc import Callable
from typing import Any, Unpack

from judgecal.runners.grader import Grader, JudgeSource, Options


def judged_by(judge: JudgeSource, **options: Unpack[Options]) -> Callable[..., dict[str, Any]]:
    """Values: inputs, outputs and reference_outputs. A missing verdict has no score."""
    grader = Grader("langsmith", judge, **options)

    def evaluate(inputs: Any, outputs: Any, reference_outputs: Any = None) -> dict[str, Any]:
        result = grader.grade({"inputs": inputs, "outputs": outputs, "reference_outputs": reference_outputs})
        return {"key": grader.name, "score": result.score, "comment": result.explanation, "metadata": result.metadata}

    evaluate.__name__ = grader.name
    return evaluate
