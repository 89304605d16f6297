"""An approved judge as a Braintrust scorer."""

from collections.abc import Awaitable, Callable
from typing import Any, Unpack

from judgecal.runners.grader import Grader, JudgeSource, Options


def judged_by(judge: JudgeSource, **options: Unpack[Options]) -> Callable[..., Awaitable[dict[str, Any]]]:
    """Values: input, output, expected and metadata. A missing verdict has no score."""
    grader = Grader("braintrust", judge, **options)

    async def score(input: Any, output: Any, expected: Any = None, metadata: Any = None) -> dict[str, Any]:
        result = await grader.agrade({"input": input, "output": output, "expected": expected, "metadata": metadata})
        details = result.metadata | {"rationale": result.explanation}
        return {"name": grader.name, "score": result.score, "metadata": details}

    score.__name__ = grader.name
    return score
