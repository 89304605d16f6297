"""From a judge as a rubric declares it to its finished definition."""

from collections.abc import Sequence
from typing import Any

from judgecal.judges.definition import ModelDefinition
from judgecal.judges.prompt import Example, fixed_messages, reply_schema
from judgecal.rubric import JudgeConfig, Rubric

# llama.cpp samples at 0.8 and writes until its context is full unless it is told otherwise.
LOCAL_SETTINGS: dict[str, Any] = {"temperature": 0, "max_tokens": 400}


def define_model(rubric: Rubric, config: JudgeConfig, examples: Sequence[Example] = ()) -> ModelDefinition:
    assert config.model is not None
    defaults = LOCAL_SETTINGS if config.model.startswith("local:") else {}
    return ModelDefinition(
        kind_name=rubric.kind_name,
        answers=rubric.kind.answers,
        fields=rubric.fields,
        model=config.model,
        messages=fixed_messages(rubric, config.instructions, examples),
        schema=reply_schema(rubric.kind.answers),
        mode=config.mode or "json_schema",
        settings={name: value for name, value in (defaults | config.settings).items() if value is not None},
        threshold=config.threshold,
    )
