"""An approved judge as an MLflow scorer."""

from typing import Any, Unpack

from mlflow.entities import AssessmentError, Feedback
from mlflow.genai.scorers import Scorer, scorer

from judgecal.runners.grader import Grader, JudgeSource, Options


def judged_by(judge: JudgeSource, **options: Unpack[Options]) -> Scorer:
    """Values: inputs, outputs, expectations and trace. A missing verdict is feedback with an error."""
    grader = Grader("mlflow", judge, **options)

    def score(inputs: Any = None, outputs: Any = None, expectations: Any = None, trace: Any = None) -> Feedback:
        result = grader.grade({"inputs": inputs, "outputs": outputs, "expectations": expectations, "trace": trace})
        if result.passed is None:
            return Feedback(error=AssessmentError("NO_VERDICT", result.explanation), metadata={"judge": result.judge})
        return Feedback(value=result.passed, rationale=result.explanation, metadata={"judge": result.judge})

    return scorer(score, name=grader.name)
