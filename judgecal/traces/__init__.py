"""A field's value as text and images, and a trace in any of its forms as one list of steps.

Judges, baselines and people all read a field through here. Approved judges send this text and stored verdicts are
keyed by it, so what it gives for a value that it already reads whole must not change.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from judgecal.images import may_hold_images
from judgecal.traces import bedrock, chat, gemini, langchain, opentelemetry, pydantic_ai, sharegpt, vercel
from judgecal.traces.content import TEXTS, Content, attached, content, joined, plain, written
from judgecal.traces.finding import messages, parsed, with_message
from judgecal.traces.media import MEDIA_BLOCKS, Block
from judgecal.traces.step import BlockReader, Step, listed, said

__all__ = [
    "Content",
    "Step",
    "as_text",
    "continued",
    "extended",
    "is_prose",
    "media_in",
    "messages",
    "read_once",
    "replies",
    "shown",
    "steps",
]

_FORMS = (vercel, opentelemetry, pydantic_ai, gemini, bedrock, sharegpt, chat)  # the least exact is last
_READERS: Sequence[BlockReader] = [form.read for form in _FORMS]
# Inside a message, the keys of the first two are data.
_OUTERMOST: Sequence[BlockReader] = [langchain.read, sharegpt.read_turn, *_READERS]
_PLAINLY_CHAT = {"role", "content", "name", "tool_calls", "tool_call_id"}
_PLAINLY_A_CALL = {"id", "type", "function"}
_MEDIA_NAMES = "image|screenshot|audio|video|file|doc|blob|uri|media|mime|binary|resource|attach|data"
# A pattern that starts with one fixed character is found four times as fast.
_MEDIA = {quote: re.compile(f"{quote}(?=[a-z])(?:[a-z]++[_-]|)(?:{_MEDIA_NAMES})") for quote in "\"'"}
_NO_CALLS = {*TEXTS, *MEDIA_BLOCKS, "redacted_thinking", "mcp_list_tools", "search_result", "compaction"}


@dataclass(frozen=True)
class _Read:
    trace: list[Step]


def as_text(value: Any) -> str:
    """Text as it is, a trace as a transcript, anything else as JSON. A mark stands for each image."""
    return value if is_prose(value) else shown(value).text


def is_prose(value: Any) -> bool:
    """Whether a value is surely text and nothing more, as most are."""
    return isinstance(value, str) and not value.lstrip().startswith(("[", "{", "data:")) and not may_hold_images(value)


def read_once(value: Any) -> Any:
    """A value for the functions here, which then need not read its trace again."""
    return value if (trace := steps(value)) is None else _Read(trace)


def shown(value: Any) -> Content:
    opened = parsed(value)
    if (trace := steps(opened)) is None:
        return _with_media(opened) or written(value)
    # Later lines are indented, so that a message cannot pass itself off as a tool's result.
    text = "\n".join([f"[{step.heading}] " + "\n  ".join(step.text.splitlines()) for step in trace])
    return Content(text, *(tuple(chain(*map(attrgetter(name), trace))) for name in ("images", "left_out")))


def media_in(value: Any) -> Content:
    """As `shown`, for its images and what is left out. Most values have neither, and are not read."""
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    named = any(quote in text and name.search(text) for quote, name in _MEDIA.items())
    return shown(value) if named or may_hold_images(text) or text.startswith("data:") else Content("")


def steps(value: Any) -> list[Step] | None:
    """The steps of a trace, or None if the value is no trace."""
    if isinstance(value, _Read):
        return value.trace
    if (found := messages(value)) is None:
        return None
    return list(_with_tools(step for message in found for step in _read(message, "assistant", _OUTERMOST)))


def replies(value: Any) -> list[list[Step]]:
    """Each thing that the assistant said in a trace, as its blocks: those that follow each other in one message."""
    read = (_read(message, "assistant", _OUTERMOST) for message in messages(value) or ())
    return [list(run) for blocks in read for is_reply, run in groupby(blocks, attrgetter("is_reply")) if is_reply]


def extended(value: Any, addition: str) -> Any:
    """A field's value with more words at its end. A trace or a record keeps its type, which a function relies on."""
    if messages(opened := parsed(value)) is not None:
        longer = with_message(opened, {"role": "assistant", "content": addition})
        return plain(longer) if isinstance(value, str) else longer
    if isinstance(value, dict) and messages([value]) and is_prose(value.get("content")):
        return {**value, "content": extended(value["content"], addition)}
    if isinstance(value, dict) and not _with_media(value):
        return {**value, "postscript": addition}
    if isinstance(value, list) or (found := shown(value)).images:
        parts = listed(opened)
        return [*parts, addition if all(map(is_prose, parts)) else {"type": "text", "text": addition}]
    return f"{found.text}\n\n{addition}"


def continued(value: Any, addition: str) -> Any:
    """As `extended`, but inside a trace's last reply: code that reads only that must still find all of it."""
    said = [step.text for step in steps(value) or () if step.is_reply and step.is_words]
    if reply := next(reversed(said), ""):
        before, found, after = msgspec.json.encode(parsed(value)).rpartition(msgspec.json.encode(reply))
        if found:
            longer = msgspec.json.decode(before + msgspec.json.encode(f"{reply}\n\n{addition}") + after)
            return plain(longer) if isinstance(value, str) else longer
    return extended(value, addition)


def _read(part: Any, role: str, readers: Sequence[BlockReader] = _READERS) -> Iterator[Step]:
    """A message or a block of one. Forms are told apart block by block, since tools mix them."""
    if not isinstance(part, dict):
        yield part if isinstance(part, Step) else Step("message", role, *written(part))
        return
    if len(part) == 2 and part.get("role") in ("user", "assistant", "system") and type(part.get("content")) is str:
        yield Step("message", part["role"], *written(part["content"]))  # most messages, and so worth a short cut
        return
    given = {key: value for key, value in part.items() if value is not None}  # Parquet gives every block every key
    role = str(given.get("role") or role)
    for reader in [chat.read] if _is_plainly_chat(given, role) else readers:
        if (found := reader(given, role)) is not None:
            for each in found:
                if isinstance(each, Step):
                    yield each
                    continue
                for inner in each.parts:
                    yield from _read(inner, each.role)
            return
    yield said(role, part, understood=str(given.get("type")) in _NO_CALLS or attached(given) is not None)


def _is_plainly_chat(part: Block, role: str) -> bool:
    """Whether it is of the commonest form, so that no other need be tried."""
    if part.keys() <= _PLAINLY_CHAT:
        return role != "function_call" and type(part.get("content")) is not list
    return part.keys() <= _PLAINLY_A_CALL and part.get("type", "function") == "function"


def _with_tools(trace: Iterator[Step]) -> Iterator[Step]:
    """Name each result after its call: by id, or else by the calls just before it, if those are of one tool."""
    tools: dict[str, str] = {}
    after_call = False
    for step in trace:
        if step.type == "call":
            mixed = not step.call_id and after_call and tools.get("", step.tool) != step.tool
            tools[step.call_id] = "" if mixed else step.tool
        elif step.type == "result" and (step.call_id or not step.tool):
            step = replace(step, tool=tools.get(step.call_id) or step.tool)
        after_call = step.type == "call"
        yield step


def _with_media(value: Any) -> Content | None:
    """One message, or the blocks of one, are JSON like any other unless they hold media."""
    if not isinstance(value, list | dict):
        return None
    if isinstance(value, dict) and messages([value]):
        found = shown([value])
    else:
        found = joined(map(_block, listed(value))) if any(map(attached, listed(value))) else Content("")
    return found if found.images or found.left_out else None


def _block(part: Any) -> Content:
    """Outside a trace, a block with more than its text may be a product's own record."""
    is_text = isinstance(part, dict) and part.keys() <= {"type", "text", "cache_control"}
    return content(part) if is_text else attached(part) or written(part)
