"""Whose fault a failed call is, and so what is done about it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import msgspec

from judgecal.errors import CannotJudge
from judgecal.judges.calls.address import Address
from judgecal.records import Verdict

LONGEST_WAIT = 900
_TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|maximum (context|model length|number of tokens allowed)"
    r"|(prompt|input|string).{0,20} too long|string_above_max_length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|flagged", re.IGNORECASE)
_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance is too low", re.IGNORECASE)
_FORMATS = re.compile(r"response_format|json_schema|tool_choice|\btools\b")


class NoVerdict(Exception):
    """The judge's own error on this item. Asking again would not help, so it is remembered."""


class Transient(Exception):
    """A fault of the endpoint that another try may not meet."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Refused(Transient):
    """Too many calls, or too fast."""


class Unreachable(Transient):
    """No connection could be made, or it was dropped."""


class Hung(Transient):
    """No reply came in time."""


class ItemFault(CannotJudge):
    """The endpoint fails on this request, though it may well answer others."""


def fault_of(status: int, body: str, headers: Mapping[str, str], address: Address) -> Exception:
    """What an error reply means. Services agree on little but the status, so the rest goes by their wording."""
    said = excerpt(address.redact(_message(body)))
    cause = f"answered {status}: {said}" if said else f"answered {status}"
    if status == 401 or (status == 400 and "API key" in said):  # the text tends to repeat a part of the key
        return CannotJudge(f"{address} turned down the key ({status}). {address.key_advice}")
    if status == 402 or _SPENT.search(body):
        return CannotJudge(f"The account's quota or credit is spent. Add to it and run again. {address} {cause}")
    if status == 429 and "request too large" in said.lower():
        return ItemFault(f"One request is larger than the account's rate limit allows. {address} {cause}")
    if status in (400, 403) and _FILTERED.search(body):
        return NoVerdict(f"filtered: {said}")
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(body)):
        return NoVerdict(f"too long: {said}")
    if status in (408, 409, 429) or status >= 500:
        wait = _retry_after(headers)
        if wait and wait > LONGEST_WAIT:
            return CannotJudge(f"{address} asks for a wait of {wait / 60:.0f} minutes. Run again then. It {cause}")
        overloaded = status in (429, 529) or (status == 503 and wait is not None)
        return Refused(cause, wait) if overloaded else Transient(cause, wait)
    if status in (400, 422):
        advice = "Try another `mode` for this judge" if _FORMATS.search(body) else "Check the judge's `settings`"
        return ItemFault(f"{address} {cause.rstrip('.')}. {advice}.")
    advice = address.key_advice if status == 403 else "Check the judge's `model` and `base_url`."
    return CannotJudge(f"{address} {cause.rstrip('.')}. {advice}")


def unjudged(fault: CannotJudge) -> Verdict:
    """For a caller that must give a verdict whatever happens. It is never remembered."""
    return Verdict(error=f"could not judge: {fault}")


def excerpt(text: str, length: int = 300) -> str:
    """Someone else's text, made fit for one line of a message."""
    line = "".join(filter(str.isprintable, " ".join(text[: 10 * length].split())))
    return line if len(line) <= length else f"{line[:length]}..."


def _message(body: str) -> str:
    try:
        found: Any = msgspec.json.decode(body)
    except (msgspec.DecodeError, RecursionError):
        return body
    if isinstance(found, list) and found:  # as Gemini sends it
        found = found[0]
    for key in ("error", "message"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return found if isinstance(found, str) else body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
