"""A field's value as text, and chat traces (OpenAI chat, OpenAI Responses, Anthropic) as one list of steps.

Judges, baselines and people all read a field through here. Approved judges send this text and stored verdicts are
keyed by it, so what it gives for a value that it already reads must not change.
"""

import ast
import json
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

_ROLES = {"system", "developer", "user", "assistant", "tool", "function", "human", "ai", "model"}
_SPEECH = {"content", "tool_calls", "function_call", "refusal", "audio"}
_TEXTS = {"text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"}
_THOUGHTS = {"thinking", "reasoning"}
_MEDIA = {"image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document"}
_MEDIA |= {"computer_screenshot", "redacted_thinking"}
_PAYLOADS = _MEDIA | {"source", "data", "file_id", "file_data", "file_url"}
_BOOKKEEPING = {"type", "id", "call_id", "tool_call_id", "tool_use_id", "name", "role", "cache_control", "caller"}
_TOOL_HOMES = ("namespace", "server_label", "server_name", "toolset_name")
_Block = dict[str, Any]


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
    if isinstance(value, str) and value.lstrip()[:1] != "[":
        return value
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
    """The messages of a trace, which may be written out in a string, as in a spreadsheet's cell."""
    if isinstance(value, str) and value.lstrip()[:1] == "[":
        value = _parsed(value)
    if not isinstance(value, list | tuple) or not all(isinstance(part, dict) for part in value):
        return None
    spoken = [part for part in value if _speaks(part)]
    # Other records have a role and content too, and a transcript would leave out the rest of them.
    chat = any(str(part["role"]).lower() in _ROLES for part in spoken) or all(len(part) == 2 for part in spoken)
    return list(value) if spoken and chat and all(_speaks(part) or "type" in part for part in value) else None


def _speaks(part: _Block) -> bool:
    return "role" in part and not part.keys().isdisjoint(_SPEECH)


def _parsed(text: str) -> Any:
    try:
        if text.lstrip().startswith("[{'") and "'role'" in text:  # as pandas writes a list to CSV
            return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(text.strip())))
        return msgspec.json.decode(text) if '"role"' in text else None
    except (msgspec.MsgspecError, ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def _steps(part: Any, role: str, tools: dict[str, str]) -> Iterator[Step]:
    """Read a message or a block of one. `tools` remembers each call's tool, to name its result."""
    if not isinstance(part, dict):
        yield Step("message", role, _plain(part))
        return
    given = {key: value for key, value in part.items() if value is not None}  # Parquet gives every block every key
    role, block = str(given.get("role") or role), str(given.get("type"))
    if block.endswith(("_output", "tool_result")) or role in ("tool", "function"):
        yield _result(given, tools)
    elif "role" in given and (block in ("None", "message") or _speaks(given)):
        yield from _message(given, role, tools)
    elif block.endswith(("_call", "tool_use")) or "function" in given or block == "custom":
        yield from _call(given, role, tools)
    elif block in _THOUGHTS:
        thoughts = [given[key] for key in ("thinking", "reasoning", "text", "summary", "content") if given.get(key)]
        yield Step("thinking", role, "\n".join(map(_content, thoughts)) or "(not shown)")
    else:
        yield Step("message", role, _content(part))


def _message(message: _Block, role: str, tools: dict[str, str]) -> Iterator[Step]:
    speaker = f"{role} ({message['name']})" if message.get("name") else role
    thought = message.get("reasoning_content") or message.get("reasoning")
    audio = message.get("audio")
    parts = [
        *([{"type": "thinking", "thinking": thought}] if thought else []),
        *_listed(message.get("content")),
        *_listed(message.get("refusal")),
        *_listed(audio.get("transcript", "(audio, not shown)") if isinstance(audio, dict) else audio),
        *_listed(message.get("tool_calls")),
        *({"function": call} for call in _listed(message.get("function_call"))),
    ]
    for part in parts or [""]:
        yield from _steps(part, speaker, tools)


def _call(block: _Block, role: str, tools: dict[str, str]) -> Iterator[Step]:
    """A provider's own tools, such as a web search, keep what they found in the call itself."""
    call = next((block[key] for key in ("function", "custom") if isinstance(block.get(key), dict)), block)
    tool = str(call.get("name") or call.get("function") or str(call.get("type")).removesuffix("_call"))
    tool = ".".join([*(str(call[key]) for key in _TOOL_HOMES if call.get(key)), tool])
    tools[str(block.get("call_id") or block.get("id"))] = tool
    outcome = {key: call[key] for key in ("output", "outputs", "results", "error") if call.get(key) is not None}
    if call.get("type") == "image_generation_call":
        call = call | {"result": "(image, not shown)"}
    arguments = next((call[key] for key in ("arguments", "input", "args") if call.get(key) is not None), None)
    yield Step("call", role, _plain(_rest(call, *outcome) if arguments is None else arguments), tool)
    if outcome:
        yield _result(outcome | {"name": tool}, {})


def _result(block: _Block, tools: dict[str, str]) -> Step:
    call_id = str(block.get("tool_call_id") or block.get("tool_use_id") or block.get("call_id"))
    said = [
        block[key] for key in ("error", "content", "output", "outputs", "results") if block.get(key) not in (None, "")
    ]
    text = "\n".join(map(_content, said or [_rest(block, "content", "output", "status", "is_error", "function")]))
    failed = block.get("is_error") or block.get("error") or block.get("status") == "error"
    tool = tools.get(call_id) or str(block.get("name") or block.get("function") or "")
    return Step("result", "tool", ("error: " if failed else "") + text, tool)


def _rest(block: _Block, *shown: str) -> _Block | None:
    return {key: value for key, value in block.items() if key not in _BOOKKEEPING and key not in shown} or None


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value in (None, "") else [value]


def _content(content: Any) -> str:
    if isinstance(content, list) and content and all(isinstance(part, dict) and "type" in part for part in content):
        return "\n".join(map(_content, content))
    if not isinstance(content, dict):
        return _plain(content)
    block, source = str(content.get("type")), content.get("source")
    if block == "document" and isinstance(source, dict) and source.get("type") in ("text", "content"):
        parts = [content.get("title"), content.get("context"), source.get("data"), source.get("content")]
        return "\n".join(map(_content, filter(None, parts)))
    if block in _MEDIA and any(map(content.get, _PAYLOADS)):
        return f"({block}, not shown)"
    text = content.get("refusal" if block == "refusal" else "text")
    return text if block in _TEXTS and isinstance(text, str) else _plain(content)


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
