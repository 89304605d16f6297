"""Whether a code check's condition holds for an item, and why."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from judgecal.images import inlined
from judgecal.judges.conditions import Condition, FromField, ToolCall, ToolCount, search
from judgecal.records import Fields
from judgecal.traces import Step, as_text, messages, replies, steps
from judgecal.traces.content import plain
from judgecal.traces.finding import parsed

MAX_QUOTE = 200
_CALL_IN_TEXT = re.compile(r"<tool_call>|<function_?calls?>|<function=|\[TOOL_CALLS\]")  # as open models write one


class CannotCheck(Exception):
    """The item lacks what the check reads. That is an error, or `not` would turn it into a pass."""


class _Finding(NamedTuple):
    holds: bool
    why: str
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class View:
    """The part of an item that a condition looks at."""

    fields: Fields
    subject: str
    read: str = "last_reply"
    ignore_case: bool = False
    inside_tag: str | None = None

    @cached_property
    def trace(self) -> Any:
        """The subject, if it is a trace or one message of one."""
        if messages(value := parsed(self.fields[self.subject])):
            return value
        return [value] if isinstance(self.fields[self.subject], dict) and messages([value]) else None

    @cached_property
    def text(self) -> str:
        """Of a trace, only what the assistant said: its prompt and its tools' results would match almost anything."""
        if self.inside_tag is not None:
            return self.inside_tag
        if (trace := self.trace) is None:
            return plain(inlined(self.fields[self.subject]))
        if self.read == "trace":
            return as_text(self.fields[self.subject])
        said = replies(trace)
        # A picture or a strange block after the last words must not hide them.
        worded = [at for at, blocks in enumerate(said) if any(block.is_words for block in blocks)]
        first = worded[-1] if worded and self.read != "replies" else 0
        return "\n".join(filter(None, map(_whole, said[first:])))

    @property
    def calls(self) -> list[Step]:
        if (trace := steps(self.trace)) is None:
            raise CannotCheck(f"`{self.subject}` is not a list of chat messages, so it has no tool calls to check.")
        for step in trace:
            if not step.understood or (step.speaker == "assistant" and _CALL_IN_TEXT.search(step.text)):
                raise CannotCheck(
                    f"`{self.subject}` has a block that is not understood and could be a tool call, so its calls "
                    f"cannot be checked: {_quoted(step.text)}"
                )
        return [step for step in trace if step.type == "call"]

    def wanted(self, source: str | FromField) -> str:
        if isinstance(source, str):
            return source
        if not (text := as_text(self.fields[source.field]).strip()):
            raise CannotCheck(f"`{source.field}` is empty, so there is nothing to compare with.")
        return text

    def fold(self, text: str) -> str:
        return text.casefold() if self.ignore_case else text


def _whole(blocks: list[Step]) -> str:
    """Vendors split a reply in mid-sentence, as around a citation, so nothing is put between its words."""
    runs = groupby((block for block in blocks if block.text), attrgetter("is_words"))
    return "\n".join("".join(block.text for block in run) for _, run in runs)


def outcome(condition: Condition, view: View) -> _Finding:
    given: dict[str, Any] = {key: getattr(condition, key) for key in ("subject", "read", "ignore_case")}
    view = replace(view, **{key: value for key, value in given.items() if value is not None})
    if condition.subject or condition.read:
        view = replace(view, inside_tag=None)
    findings = []
    if condition.tag:
        if not (inside := _inside(condition.tag, view.text)):
            return _Finding(False, f"Nothing is inside <{condition.tag}> tags.")
        view = replace(view, inside_tag=inside)
        findings.append(_Finding(True, f"<{condition.tag}> holds {_quoted(inside)}.", (inside,)))
    findings += [*_text_tests(condition, view), *_tool_tests(condition, view)]
    findings += [outcome(inner, view) for inner in condition.all_of or []]
    if condition.any_of:
        findings.append(_joined([outcome(inner, view) for inner in condition.any_of], decisive=True))
    if condition.negated:
        inner = outcome(condition.negated, view)
        findings.append(inner._replace(holds=not inner.holds))
    return _joined(findings, decisive=False)


def _joined(findings: list[_Finding], *, decisive: bool) -> _Finding:
    """One decisive finding settles them all (a failure under `all`, a success under `any`), and is then the reason."""
    reasons = [finding for finding in findings if finding.holds == decisive] or findings
    quotes = tuple(dict.fromkeys(quote for finding in reasons for quote in finding.quotes))
    return _Finding(reasons[0].holds, " ".join(finding.why for finding in reasons), quotes)


def _text_tests(condition: Condition, view: View) -> Iterator[_Finding]:
    if (contains := condition.contains) is not None:
        folded = view.fold(view.text)
        for wanted in map(view.wanted, contains if isinstance(contains, list) else [contains]):
            holds = view.fold(wanted) in folded
            yield _Finding(holds, f"It {'contains' if holds else 'does not contain'} {_quoted(wanted)}.")
    if condition.equals is not None:
        wanted, text = view.wanted(condition.equals).strip(), view.text.strip()
        holds = view.fold(wanted) == view.fold(text)
        yield _Finding(holds, f"It is {_quoted(text)}." if holds else f"It is {_quoted(text)}, not {_quoted(wanted)}.")
    if condition.regex is not None:
        if (match := search(condition.regex, view.text, ignore_case=view.ignore_case)) is None:
            yield _Finding(False, f"Nothing matches /{condition.regex}/.")
        else:
            yield _Finding(True, f"{_quoted(match)} matches /{condition.regex}/.", (match,))
    if condition.json_schema is not None:
        yield _fits(condition.json_schema, view.text)


def _fits(schema: dict[str, Any], text: str) -> _Finding:
    from judgecal.judges.schemas import violation

    try:
        problem = violation(schema, msgspec.json.decode(text))
    except (msgspec.DecodeError, UnicodeError) as error:
        return _Finding(False, f"It is not JSON ({error}).")
    return _Finding(not problem, f"It breaks the schema {problem[:MAX_QUOTE]}." if problem else "It fits the schema.")


def _inside(tag: str, text: str) -> str:
    """What the last pair of tags holds, since a model that corrects itself means its last answer."""
    before, closed, _ = text.rpartition(f"</{tag}>")
    opened = list(re.finditer(rf"<{re.escape(tag)}(?:\s[^<>]*)?>", before))
    return before[opened[-1].end() :].strip() if closed and opened else ""


def _tool_tests(condition: Condition, view: View) -> Iterator[_Finding]:
    if condition.tool_called:
        yield _called_in_order([condition.tool_called], view.calls)
    if condition.tool_order:
        yield _called_in_order(condition.tool_order, view.calls)
    if condition.tool_count:
        yield _counted(condition.tool_count, view.calls)


def _called_in_order(expected: list[str | ToolCall], calls: list[Step]) -> _Finding:
    remaining, made = iter(calls), list[str]()
    for call in (ToolCall(call) if isinstance(call, str) else call for call in expected):
        name = f"{call.name} with {as_text(call.arguments)}" if call.arguments else call.name
        if not any(_is_call(step, call) for step in remaining):
            return _Finding(False, f"It does not call {name}{f' after {made[-1]}' if made else ''}.")
        made.append(name)
    return _Finding(True, f"It calls {', then '.join(made)}.")


def _is_call(step: Step, call: ToolCall) -> bool:
    try:
        return step.tool == call.name and (not call.arguments or _has(msgspec.json.decode(step.text), call.arguments))
    except (msgspec.DecodeError, UnicodeError):
        return False


def _has(value: Any, expected: Any) -> bool:
    """Equality, except that an object may have more keys than expected, and true is not 1."""
    if isinstance(expected, dict):
        return isinstance(value, dict) and all(key in value and _has(value[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return isinstance(value, list) and len(value) == len(expected) and all(map(_has, value, expected))
    return bool(value == expected) and isinstance(value, bool) == isinstance(expected, bool)


def _counted(limits: ToolCount, calls: list[Step]) -> _Finding:
    count = sum(limits.name in (None, call.tool) for call in calls)
    said = f"It calls {limits.name or 'tools'} {'once' if count == 1 else f'{count} times'}"
    if count < limits.min:
        return _Finding(False, f"{said}, fewer than {limits.min}.")
    if limits.max is not None and count > limits.max:
        return _Finding(False, f"{said}, more than {limits.max}.")
    return _Finding(True, f"{said}.")


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= MAX_QUOTE else f'"{text[:MAX_QUOTE]}…"'
