"""A field's value as text, and chat traces (OpenAI chat, OpenAI Responses, Anthropic) as one list of steps.

Judges, baselines and people all read a field through here. Approved judges send this text and stored verdicts are
keyed by it, so what it gives for a value that it already reads must not change.
"""

import json
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

_CALLS = {"function_call", "custom_tool_call", "tool_use", "server_tool_use"}
_RESULTS = {"function_call_output", "custom_tool_call_output", "tool_result"}
_THOUGHTS = {"thinking", "reasoning"}
_MEDIA = {"image", "image_url", "input_image", "input_audio", "file", "input_file", "redacted_thinking"}


class Step(Struct, frozen=True):
    """One turn of a trace. The text of a call is its arguments."""

    type: Literal["message", "thinking", "call", "result"]
    role: str
    text: str
    tool: str = ""

    @property
    def heading(self) -> str:
        headings = {
            "message": self.role,
            "thinking": f"{self.role} thinks",
            "call": f"{self.role} calls {self.tool}",
            "result": f"result of {self.tool or 'tool'}",
        }
        return " ".join(headings[self.type].split())


def as_text(value: Any) -> str:
    """Text as it is, a trace as a transcript, anything else as JSON."""
    if (trace := steps(value)) is None:
        return _plain(value)
    # Later lines are indented, so that a message cannot pass itself off as a tool's result.
    return "\n".join(f"[{step.heading}] " + "\n  ".join(step.text.splitlines()) for step in trace)


def steps(value: Any) -> list[Step] | None:
    """The steps of a trace, or None if the value is no trace."""
    if (found := messages(value)) is None:
        return None
    tools: dict[str, str] = {}
    return [step for message in found for step in _steps(message, "assistant", tools)]


def messages(value: Any) -> list[dict[str, Any]] | None:
    """The messages of a trace, which may be JSON in a string, as in a spreadsheet's cell."""
    if isinstance(value, str) and value.lstrip()[:1] == "[" and '"role"' in value:
        try:
            value = msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            return None
    if not isinstance(value, list | tuple) or not all(isinstance(part, dict) for part in value):
        return None
    spoken = ["role" in part and not part.keys().isdisjoint({"content", "tool_calls"}) for part in value]
    if any(spoken) and all(speaks or "type" in part for speaks, part in zip(spoken, value, strict=True)):
        return list(value)
    return None


def _steps(part: Any, role: str, tools: dict[str, str]) -> Iterator[Step]:
    """Read a message or a block of one. `tools` remembers each call's tool, to name its result."""
    if not isinstance(part, dict):
        yield Step("message", role, _plain(part))
        return
    role, block = str(part.get("role") or role), str(part.get("type"))
    if block in _CALLS or isinstance(part.get("function"), dict):
        call = part.get("function") or part
        tools[str(part.get("call_id") or part.get("id"))] = tool = str(call.get("name"))
        yield Step("call", role, _plain(call.get("arguments", call.get("input"))), tool)
    elif block in _RESULTS or role in ("tool", "function"):
        call_id = str(part.get("tool_call_id") or part.get("tool_use_id") or part.get("call_id"))
        text = ("error: " if part.get("is_error") else "") + _content(part.get("content", part.get("output")))
        yield Step("result", "tool", text, tools.get(call_id) or str(part.get("name") or ""))
    elif block in _THOUGHTS:
        yield Step("thinking", role, _content(part.get("thinking") or part.get("content") or part.get("summary")))
    elif "role" in part:
        calls = _listed(part.get("tool_calls")) + [{"function": call} for call in _listed(part.get("function_call"))]
        for inner in _listed(part.get("content") or part.get("refusal")) + calls or [""]:
            yield from _steps(inner, role, tools)
    else:
        yield Step("message", role, _content(part))


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def _content(content: Any) -> str:
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        return "\n".join(map(_content, content))
    if isinstance(content, dict) and str(content.get("type")) in _MEDIA:
        return f"({content['type']}, not shown)"
    if isinstance(content, dict) and str(content.get("type")).endswith(("text", "refusal")):
        return _plain(content.get("text", content.get("refusal", content)))
    return _plain(content)


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
