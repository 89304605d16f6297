"""The one path from an item to a verdict, which calibration, `grade` and every runner share.

openai, instructor and numpy are imported, keys are read and local models are started only when a call is needed.
"""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from judgecal.errors import BadInput
from judgecal.judges.calls import background
from judgecal.judges.calls.address import Address, address_of
from judgecal.judges.calls.meter import Estimate, Meter, Usage, cost_of, guess_tokens
from judgecal.judges.calls.run import Memory, Run, remembered
from judgecal.judges.definition import CheckDefinition, Definition, ModelDefinition
from judgecal.judges.prompt import item_message
from judgecal.records import Fields, Verdict, digest
from judgecal.rubric import Access
from judgecal.verdicts import combined, mirrored

if TYPE_CHECKING:
    from judgecal.judges.calls.caller import Caller

__all__ = ["Estimate", "Judge", "Memory", "Usage"]

LOCAL_TIMEOUT = 1800  # a long item on a few cores is slow, not hung


class Judge:
    """A judge's own errors are verdicts with an `error`. The endpoint's faults raise CannotJudge."""

    def __init__(self, definition: Definition, access: Access = Access(), served: str | None = None) -> None:  # noqa: B008
        self.definition = definition
        self.access = access
        self.meter = Meter(access, served)
        self._callers: dict[int, Caller] = {}  # by process, since a fork cannot use its parent's connections
        self._connecting = threading.Lock()

    @property
    def served(self) -> str | None:
        """The one model whose replies count: the one given, or else that of the first reply, new or remembered."""
        return self.meter.served

    @property
    def usage(self) -> Usage:
        return self.meter.usage

    def grade_all(
        self, items: Iterable[Fields], memory: Memory, *, salt: str = "", keep_going: bool = False
    ) -> Iterator[Verdict]:
        """Verdicts in the order of `items`, calling only for what `memory` lacks. Another `salt` asks afresh.

        With `keep_going`, a request that the endpoint fails while it answers others gives an error that is not
        remembered, instead of ending the run.
        """
        if not isinstance(self.definition, ModelDefinition):
            yield from map(self._computed, items)
            return
        run = Run(self.connect, memory, self.meter, keep_going=keep_going)
        with background.collecting_rarely():
            for replies in run.replies(self.calls(fields, salt) for fields in items):
                yield self._joined(replies)

    def grade(self, fields: Fields) -> Verdict:
        if not isinstance(self.definition, ModelDefinition):
            return self._computed(fields)
        return background.finish(self._asked(self.connect(), self.calls(fields)))

    async def agrade(self, fields: Fields) -> Verdict:
        if not isinstance(self.definition, ModelDefinition):
            return self._computed(fields)
        caller = self._callers.get(os.getpid()) or await asyncio.to_thread(self.connect)
        return await asyncio.wrap_future(background.submit(self._asked(caller, self.calls(fields))))

    def recall(self, fields: Fields, memory: Memory, *, salt: str = "") -> Verdict | None:
        """The verdict, if it takes no call."""
        if not isinstance(self.definition, ModelDefinition):
            return self._computed(fields)
        replies = [remembered(memory, key, self.meter) for key, _ in self.calls(fields, salt)]
        return self._joined([reply for reply in replies if reply]) if all(replies) else None

    def estimate(self, items: Iterable[Fields], memory: Memory, *, salt: str = "") -> Estimate:
        if not isinstance(self.definition, ModelDefinition):
            return Estimate()
        calls = reused = tokens_in = tokens_out = 0
        recent: dict[str, None] = {}  # only so many, so that memory stays flat; a distant repeat is counted again
        for key, message in (call for fields in items for call in self.calls(fields, salt)):
            if key in recent or remembered(memory, key, self.meter):
                reused += 1
                continue
            if len(recent) >= 20_000:
                recent.clear()
            recent[key] = None
            read, written = guess_tokens(self.definition, message)
            calls, tokens_in, tokens_out = calls + 1, tokens_in + read, tokens_out + written
        return Estimate(calls, reused, tokens_in, tokens_out, cost_of(self.access.prices, tokens_in, tokens_out))

    def request(self, fields: Fields) -> dict[str, Any]:
        """The body that is sent for the stored order."""
        from judgecal.judges.calls.form import Form

        return Form(self._model()).body(item_message(self.definition.fields, fields))

    def calls(self, fields: Fields, salt: str = "") -> list[tuple[str, str]]:
        """The memory key and the message for each order of an item."""
        messages = [item_message(self.definition.fields, shown) for shown in self.definition.kind.orders(fields)]
        try:
            return [(digest(salt, message), message) for message in messages]
        except UnicodeEncodeError as error:
            raise BadInput(f"An item holds {error.object[error.start]!a}, which is half of a character.") from None

    def connect(self) -> "Caller":
        with self._connecting:
            if os.getpid() not in self._callers:
                address, access = _reach(self._model(), self.access)
                from judgecal.judges.calls.caller import Caller

                self._callers[os.getpid()] = Caller(self._model(), address, access, self.meter)
            return self._callers[os.getpid()]

    def _model(self) -> ModelDefinition:
        if not isinstance(self.definition, ModelDefinition):
            raise BadInput("This judge is not a model, so it sends no request.")
        return self.definition

    async def _asked(self, caller: "Caller", calls: list[tuple[str, str]]) -> Verdict:
        messages = dict(calls)
        replies = dict(zip(messages, await background.together(map(caller.ask, messages.values())), strict=True))
        return self._joined([replies[key] for key, _ in calls])

    def _joined(self, replies: Sequence[Verdict]) -> Verdict:
        kind = self.definition.kind
        return combined(kind, [replies[0], *(mirrored(kind, reply) for reply in replies[1:])])

    def _computed(self, fields: Fields) -> Verdict:
        if isinstance(self.definition, CheckDefinition):
            from judgecal.judges.checks import check_verdict

            return check_verdict(self.definition, fields)
        from judgecal.judges.words import words_verdict

        assert not isinstance(self.definition, ModelDefinition)
        return words_verdict(self.definition, fields)


def _reach(definition: ModelDefinition, access: Access) -> tuple[Address, Access]:
    if not definition.model.startswith("local:"):
        return address_of(access), access
    from judgecal.judges.local import serve

    server = serve(definition.model.removeprefix("local:"))
    slots = min(server.slots, access.concurrency or server.slots)
    return Address(server.base_url, server.api_key), replace(
        access, concurrency=slots, timeout=access.timeout or LOCAL_TIMEOUT
    )
