"""An approved judge as an Inspect scorer."""

from collections.abc import Sequence
from typing import Any, Unpack

from inspect_ai.model import ChatMessage
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from judgecal.runners.grader import Grader, JudgeSource, Options
from judgecal.runners.places import Values


def judged_by(judge: JudgeSource, **options: Unpack[Options]) -> Scorer:
    """Values: input, output, target, messages, metadata and state. A sample with no verdict is unscored."""
    grader = Grader("inspect", judge, **options)

    async def score(state: TaskState, target: Target) -> Score:
        result = await grader.agrade(_values(state, target))
        if result.passed is None:
            return Score.unscored(reason="grader_failed", explanation=result.explanation, metadata=result.metadata)
        return Score(value=CORRECT if result else INCORRECT, explanation=result.explanation, metadata=result.metadata)

    return scorer(metrics=[accuracy(), stderr()], name=grader.name)(lambda: score)()


def _values(state: TaskState, target: Target) -> Values:
    return {
        "input": state.input if isinstance(state.input, str) else _trace(state.input),
        "output": state.output.completion,
        "target": target.text or None,
        "messages": _trace(state.messages),
        "metadata": state.metadata,
        "state": state,
    }


def _trace(messages: Sequence[ChatMessage]) -> list[dict[str, Any]]:
    """Inspect's messages in OpenAI's shape, which judgecal reads as a trace."""
    return [_message(message) for message in messages]


def _message(message: ChatMessage) -> dict[str, Any]:
    shown: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        error = {"content": message.error.message, "is_error": True} if message.error else {}
        return shown | {"name": message.function} | error
    calls = (message.role == "assistant" and message.tool_calls) or []
    return shown | {
        "tool_calls": [{"function": {"name": call.function, "arguments": call.arguments}} for call in calls]
    }
