"""What a judge has used and spent, and which model answered."""

import threading

from msgspec import Struct

from judgecal.errors import CannotJudge, OtherModel
from judgecal.judges.definition import ModelDefinition
from judgecal.records import Verdict
from judgecal.rubric import Access, Prices

CHARACTERS_A_TOKEN = 4
USUAL_REPLY_TOKENS = 200
BATCH_SHARE = 0.5  # of the price of a live call


class Usage(Struct):
    """Counted in calls, two for a pair. `failed` are those of `called` that gave no answer."""

    reused: int = 0
    called: int = 0
    failed: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None


class Estimate(Struct, frozen=True):
    """What a run would use. Tokens are guessed from the length of the text, and leave out a model's thinking."""

    calls: int = 0
    reused: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None


def cost_of(prices: Prices | None, tokens_in: int, tokens_out: int) -> float | None:
    return None if prices is None else (tokens_in * prices.input + tokens_out * prices.output) / 1e6


def guess_tokens(definition: ModelDefinition, message: str) -> tuple[int, int]:
    """The tokens that one call will read and write."""
    characters = len(message) + sum(len(fixed["content"]) for fixed in definition.messages)
    return characters // CHARACTERS_A_TOKEN, min(USUAL_REPLY_TOKENS, definition.settings.get("max_tokens", 10**9))


class Meter:
    def __init__(self, access: Access, served: str | None) -> None:
        self.served = served
        self.usage = Usage(cost=cost_of(access.prices, 0, 0))
        self.has_answered = False
        self._access = access
        self._promised = 0.0
        self._longest_reply = 0
        self._lock = threading.Lock()

    def accepts(self, served: str | None) -> bool:
        """Whether a reply is from this judge's model, which the first reply names if nobody has."""
        with self._lock:
            self.served = self.served or served
            return served in (None, self.served)

    def require(self, served: str) -> None:
        if not self.accepts(served):
            raise OtherModel(
                f"The endpoint now serves {served!r}, but this judge was measured as {self.served!r}. "
                "Name that model in the rubric, or measure the new one with `judgecal approve --refresh`."
            )

    def count_reused(self, reply: Verdict | None) -> None:
        """`reply` is None while the call that is being shared is still out."""
        with self._lock:
            self.usage.reused += 1
            self.has_answered |= reply is not None and reply.error is None

    def count_called(self, *, failed: bool) -> None:
        with self._lock:
            self.usage.called += 1
            self.usage.failed += failed
            self.has_answered |= not failed

    def promise(self, tokens_in: int, tokens_out: int) -> float:
        """Set aside a call's likely cost, so that the calls in flight cannot together pass `max_cost`."""
        if self._access.max_cost is None:
            return 0.0
        cost = cost_of(self._access.prices, tokens_in, self._longest_reply or tokens_out) or 0.0
        if (self.usage.cost or 0.0) + self._promised + cost > self._access.max_cost:
            raise CannotJudge(
                f"Stopped before spending more than `max_cost` ({self._access.max_cost:g}). "
                "Finished calls are kept: raise it, or run again to spend as much again."
            )
        self._promised += cost
        return cost

    def release(self, promised: float) -> None:
        self._promised -= promised

    def pay(self, tokens_in: int, tokens_out: int, share: float = 1.0) -> None:
        self._longest_reply = max(self._longest_reply, tokens_out)
        self.usage.tokens_in += tokens_in
        self.usage.tokens_out += tokens_out
        if (cost := cost_of(self._access.prices, tokens_in, tokens_out)) is not None:
            self.usage.cost = (self.usage.cost or 0.0) + cost * share
