"""The one type of step that every form of trace is read into."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from judgecal.images import Image
from judgecal.traces.content import Content, content, joined, written
from judgecal.traces.media import Block

ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "gpt": "assistant", "bot": "assistant"}


class Step(Struct, frozen=True):
    """One turn of a trace. The text of a call is its arguments."""

    type: Literal["message", "thinking", "call", "result"]
    role: str
    text: str
    images: tuple[Image, ...] = ()
    left_out: tuple[str, ...] = ()
    tool: str = ""
    call_id: str = ""
    understood: bool = True  # if not, it is shown whole, and could be a call

    @property
    def heading(self) -> str:
        match self.type:
            case "message":
                heading = self.role
            case "thinking":
                heading = f"{self.role} thinks"
            case "call":
                heading = f"{self.role} calls {self.tool}"
            case "result":
                heading = f"result of {self.tool or 'tool'}"
        return " ".join(heading.split())

    @property
    def speaker(self) -> str:
        """The role by its usual name, without the name of the agent."""
        role = self.role.partition(" (")[0].lower()
        return ROLES.get(role, role)

    @property
    def is_reply(self) -> bool:
        return (self.type, self.speaker) == ("message", "assistant")

    @property
    def is_words(self) -> bool:
        """Text, and not the mark of a picture or a strange block."""
        return bool(self.text) and self.understood and all(self.text != image.mark for image in self.images)


class Turn(NamedTuple):
    """Parts that are still to be read, in whichever form they are."""

    role: str
    parts: Sequence[Any]


Read = Sequence[Step | Turn] | None
BlockReader = Callable[[Block, str], Read]
"""Given a message or a block of one, without its nulls, and who is speaking. None if it is not of this form."""


def said(role: str, value: Any, *, understood: bool = True) -> Step:
    return Step("message", role, *content(value), understood=understood)


def thought(role: str, *parts: Any) -> Step:
    found = joined(map(content, filter(None, parts)))
    return Step("thinking", role, *(found if found.text else Content("(not shown)")))


def call(role: str, tool: Any, arguments: Any, call_id: Any = None) -> Step:
    return Step("call", role, *written(arguments), str(tool or "tool"), str(call_id or ""), understood=bool(tool))


def result(parts: Sequence[Any], tool: Any = None, call_id: Any = None, *, failed: Any = False) -> Step:
    text, images, left_out = joined(map(content, parts))
    return Step(
        "result", "tool", f"error: {text}" if failed else text, images, left_out, str(tool or ""), str(call_id or "")
    )


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [] if value == "" else [value]
