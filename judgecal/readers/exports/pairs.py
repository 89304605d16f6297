"""Preference pairs, in which the winner always comes first."""

from typing import Any

from judgecal.readers.table import Row
from judgecal.readers.values import unpacked
from judgecal.records import digest
from judgecal.traces import as_text, messages

_PROMPTS = ("input", "prompt", "question", "instruction")
_TURN = "\n\nAssistant:"


def chosen_and_rejected(record: Row) -> Row:
    return _pair(record, "chosen", "rejected")


def preferred_and_not(record: Row) -> Row:
    return _pair(record, "preferred_output", "non_preferred_output")


def _pair(record: Row, better: str, worse: str) -> Row:
    """The sides depend on the texts alone, so that neither a judge nor a person can learn them."""
    row = {key: value for key, value in record.items() if key not in (better, worse)}
    opening, winner, loser = _parted(record[better], record[worse])
    prompt = next((row.pop(key) for key in _PROMPTS if row.get(key)), None)
    if isinstance(request := unpacked(prompt), dict) and "messages" in request:
        prompt = request["messages"]
    row["input"] = opening or prompt
    first, second = sorted([winner, loser], key=lambda side: digest(as_text(row["input"]), as_text(side)))
    answer = "tie" if first == second else "option_a" if first == winner else "option_b"
    return row | {"option_a": first, "option_b": second, "human.preference": answer}


def _parted(one: Any, other: Any) -> tuple[Any, ...]:
    """The turns that two conversations open with, and the rest of each."""
    if (first := messages(one)) and (second := messages(other)):
        shared = _shared_turns(first, second)
        return first[:shared], first[shared:], second[shared:]
    if isinstance(one, str) and isinstance(other, str):
        ours, theirs = one.split(_TURN), other.split(_TURN)
        if shared := _shared_turns(ours, theirs):
            return tuple(_TURN.join(turns).strip() for turns in (ours[:shared], ours[shared:], theirs[shared:]))
    return None, one, other


def _shared_turns(first: list[Any], second: list[Any]) -> int:
    """Each keeps at least its last."""
    most = min(len(first), len(second)) - 1
    return next((turn for turn in range(most) if first[turn] != second[turn]), most)
