"""From a judge as a rubric declares it to its finished definition."""

from collections.abc import Sequence
from typing import Any

from judgecal.errors import BadInput
from judgecal.judges.definition import ModelDefinition
from judgecal.judges.prompt import Example, fixed_messages, reply_schema
from judgecal.kinds import Binary
from judgecal.records import Answer
from judgecal.rubric import JudgeConfig, Mode, Rubric

# llama.cpp samples at 0.8 and writes until its context is full unless it is told otherwise.
LOCAL_SETTINGS: dict[str, Any] = {"temperature": 0, "max_tokens": 400}
RESERVED_SETTINGS = ("model", "messages", "response_format", "tools", "tool_choice", "stream", "n", "api_key")


def define_model(rubric: Rubric, config: JudgeConfig, examples: Sequence[Example] = ()) -> ModelDefinition:
    assert config.model is not None
    if reserved := [name for name in RESERVED_SETTINGS if name in config.settings]:
        raise BadInput(f"A judge's `settings` cannot hold `{reserved[0]}`, which judgecal sets itself. Remove it.")
    if config.threshold is not None and not isinstance(rubric.kind, Binary):
        raise BadInput("`threshold` is on the probability of pass, so only a binary rubric's judge takes one.")
    settings = _default_settings(config.model, config) | config.settings
    return ModelDefinition(
        kind_name=rubric.kind_name,
        answers=rubric.kind.answers,
        fields=rubric.fields,
        model=config.model,
        messages=fixed_messages(rubric, config.instructions, examples),
        schema=_schema(config.model, rubric.kind.answers),
        mode=config.mode or _default_mode(config.model),
        settings={name: value for name, value in settings.items() if value is not None},
        threshold=config.threshold,
    )


def _default_settings(model: str, config: JudgeConfig) -> dict[str, Any]:
    """As few as will do, since reasoning models turn down even a temperature."""
    settings = dict(LOCAL_SETTINGS) if model.startswith("local:") else {}
    if config.threshold is not None or config.settings.get("logprobs"):
        settings |= {"logprobs": True, "top_logprobs": 10}
    if "://openrouter.ai/" in (config.base_url or ""):  # else it may pick a provider that ignores the schema
        settings["provider"] = {"require_parameters": True}
    return settings


def _schema(model: str, answers: Sequence[Answer]) -> dict[str, Any]:
    if not model.startswith("gemini-"):
        return reply_schema(answers)
    # Gemini's function declarations take neither `additionalProperties` nor an enum of numbers.
    schema = reply_schema([str(answer) for answer in answers])
    return {key: value for key, value in schema.items() if key != "additionalProperties"}


def _default_mode(model: str) -> Mode:
    """Anthropic's and Gemini's compatible endpoints are surest to keep to a schema when it is a tool's."""
    return "tools" if model.startswith(("claude-", "gemini-")) else "json_schema"
