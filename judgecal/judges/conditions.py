"""What a rubric may write under `check`. Whatever could fail at grading is refused here, when it is read."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal

import regex
from msgspec import Meta, Struct, field

Text = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]
_SOME = Meta(min_length=1)


class _Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class FromField(_Part, frozen=True):
    """Text that each item supplies, such as its reference answer."""

    field: str


class ToolCall(_Part, frozen=True):
    name: Text
    arguments: dict[str, Any] = {}


class ToolCount(_Part, frozen=True):
    name: Text | None = None
    min: Count = 0
    max: Count | None = None

    def __post_init__(self) -> None:
        if self.max is None and not self.min:
            raise ValueError("give `min`, `max` or both")
        if self.max is not None and self.max < self.min:
            raise ValueError("`max` is less than `min`")


class Condition(_Part, frozen=True):
    """It holds when each of its tests does."""

    # What to look at. An inner condition takes these from the outer one unless it says otherwise.
    subject: str | None = field(default=None, name="field")
    read: Literal["last_reply", "replies", "trace"] | None = None
    ignore_case: bool | None = None

    tag: Annotated[str, Meta(pattern=r"^[\w:.-]+$")] | None = None  # the tests of text then see only what is inside
    contains: Text | FromField | Annotated[list[Text], _SOME] | None = None
    equals: str | FromField | None = None
    regex: Text | None = None
    json_schema: dict[str, Any] | None = None
    tool_called: Text | ToolCall | None = None
    tool_order: Annotated[list[Text | ToolCall], _SOME] | None = None
    tool_count: ToolCount | None = None
    all_of: "Annotated[list[Condition], _SOME] | None" = field(default=None, name="all")
    any_of: "Annotated[list[Condition], _SOME] | None" = field(default=None, name="any")
    negated: "Condition | None" = field(default=None, name="not")

    def __post_init__(self) -> None:
        if all(getattr(self, test) is None for test in self.__struct_fields__[3:]):
            raise ValueError("there is nothing to test")

    def walk(self) -> Iterator["Condition"]:
        yield self
        for inner in [*(self.all_of or []), *(self.any_of or []), *filter(None, [self.negated])]:
            yield from inner.walk()


KEYS = Condition.__struct_encode_fields__
PATTERN_SECONDS = 0.5
MAX_REPEATS = 100_000


@lru_cache(maxsize=256)
def compiled(pattern: str, *, ignore_case: bool = False) -> "regex.Pattern[str]":
    # Compiling writes out each counted repeat, and has no time limit. This overestimates how many there will be.
    of_groups, of_others = (map(int, regex.findall(rf"{before}\{{(\d+)", pattern)) for before in (r"\)", r"[^)]"))
    if math.prod(filter(None, of_groups)) * max([1, *of_others]) > MAX_REPEATS:
        raise ValueError(f"{pattern!r} has counted repeats that multiply to over {MAX_REPEATS:,}. Use + or *")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, OverflowError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def search(pattern: str, text: str, *, ignore_case: bool = False) -> str | None:
    """The first match. A pattern that backtracks without end raises TimeoutError."""
    try:
        found = compiled(pattern, ignore_case=ignore_case).search(text, timeout=PATTERN_SECONDS)
    except (TimeoutError, MemoryError):
        raise TimeoutError(f"The pattern {pattern!r} took over {PATTERN_SECONDS} s. Simplify its repeats.") from None
    return None if found is None else found[0]
