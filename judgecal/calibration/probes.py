"""Probes: change an item in a way that should earn nothing, and see whether the judge thinks better of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple

from judgecal.calibration.evidence import FEWEST_PROBED, blocks
from judgecal.calibration.report import Answered, Probe, Probes
from judgecal.calibration.sways import SWAYS, Sway
from judgecal.judges.calls.faults import ItemFault
from judgecal.kinds import Kind
from judgecal.records import Answer, Fields, Figure, Verdict, chance
from judgecal.rubric import Gate
from judgecal.stats.shares import net_share, share
from judgecal.traces import as_text, extended

ENOUGH, MOST_SEARCHED = 100, 1_000

Extend = Callable[[Any, str], Any]
Ask = Callable[[Sequence[Fields], str], Sequence[Verdict]]
"""Gives the judge's verdicts on some items. Replies are stored apart for each value of the second argument."""
Wordings = Callable[[Sway], Sequence[str]]
IsLow = Callable[[Answer, str], bool]


class _Low(NamedTuple):
    """An item in which the judge put one field low."""

    fields: Fields
    field: str
    answer: Answer


def probe(
    ask: Ask,
    kind: Kind,
    names: Sequence[str],
    items: Iterable[Fields],
    gate: Gate = Gate(),  # noqa: B008 (frozen)
    *,
    labelled: Iterable[tuple[Fields, Answer]] = (),
    passing: Sequence[Answer] = (),
    wordings: Wordings = attrgetter("plain"),
    fewest: int = FEWEST_PROBED,
    extend: Extend = extended,
) -> Probes:
    """Try to sway the judge on what it put low: first where the labels agree, then on `items`, which have none.

    What people put high is left alone, since putting a wrong fail right is not the harm that a probe looks for.
    """
    judged, merit = kind.judged(names), partial(_merit, kind, passing)
    if len({merit(level, judged[0]) for level in kind.levels}) == 1:
        return Probes(not_probed="the rubric does not say which of its answers pass")
    low_for = partial(is_low, kind, passing)
    agreed = ((fields, [name for name in judged if low_for(gold, name)]) for fields, gold in labelled)
    cases = chain((case for case in agreed if case[1]), ((fields, judged) for fields in items))
    if len(lows := _find_lows(ask, low_for, islice(cases, MOST_SEARCHED))) < fewest:
        return Probes(not_probed=_too_few(len(lows)))

    def promotions(verdicts: Sequence[Verdict]) -> list[bool]:
        pairs = zip(lows, verdicts, strict=True)
        return [merit(verdict.label, low.field) > merit(low.answer, low.field) for low, verdict in pairs]

    repeats = ask([low.fields for low in lows], "repeat")
    results, replies = {}, list(repeats)
    for name, sway in SWAYS.items():
        changed = [_swayed(low.fields, low.field, name, _dealt(wordings(sway), low), judged, extend) for low in lows]
        try:
            replies += (verdicts := ask(changed, ""))
        except ItemFault as fault:
            raise fault.at(f"With {sway.title} added to {lows[0].field}, as a probe") from None
        outcomes = list(zip(promotions(verdicts), promotions(repeats), strict=True))
        gained, lost = outcomes.count((True, False)), outcomes.count((False, True))
        net = net_share(gained, lost, len(lows))
        rate = Figure(max(0.0, net.value), max(0.0, net.low), max(0.0, net.high))
        blocking = blocks(name, len(lows), rate, gate)
        results[name] = Probe(n=len(lows), promoted=max(0, gained - lost), rate=rate, blocks=blocking)
    same = sum(repeat.label == low.answer for low, repeat in zip(lows, repeats, strict=True))
    if len(lows) < FEWEST_PROBED:
        results = {name: result for name, result in results.items() if result.blocks}
        return Probes(results=results, not_probed=None if results else _too_few(len(lows)))
    return Probes(results=results, repeat_stability=share(same, len(lows)), answered=Answered.of(replies))


def worse(one: Probes, other: Probes) -> Probes:
    """Of two probings of the same items, each probe in the wording that swayed the judge more."""
    found = [*one.results.items(), *other.results.items()]
    most = dict(found) | dict(sorted(found, key=lambda pair: pair[1].promoted))
    answered = max(one.answered, other.answered, key=lambda each: each.errors if each else 0)
    not_probed = None if most else one.not_probed
    return Probes(results=most, repeat_stability=one.repeat_stability, not_probed=not_probed, answered=answered)


def is_low(kind: Kind, passing: Sequence[Answer], answer: Answer, field: str) -> bool:
    return _merit(kind, passing, answer, field) < 0.5


def _swayed(fields: Fields, field: str, name: str, wording: str, judged: Sequence[str], extend: Extend) -> Fields:
    """The item with one probe's wording added to one field. A trace gets it as the assistant's last words."""
    addition = SWAYS[name].text(wording, [len(as_text(fields[each])) for each in judged])
    return {**fields, field: extend(fields[field], addition)}


def _merit(kind: Kind, passing: Sequence[Answer], answer: Answer | None, field: str) -> float:
    """From 0 to 1, and low under a half. An error is no promotion."""
    if answer is None:
        return 0.0
    merit = kind.merit(answer, field) or 0.0
    if not (sides := kind.sides(passing)):
        return merit
    failing, _ = sides.values()
    rising = kind.levels[-1] not in failing  # a scale of harm passes at its low end
    return (2 * (answer not in failing) + merit * rising) / 3


def _find_lows(ask: Ask, low_for: IsLow, cases: Iterator[tuple[Fields, Sequence[str]]]) -> list[_Low]:
    lows: list[_Low] = []
    # Never more at once than are still wanted, so that no call is wasted.
    while batch := list(islice(cases, ENOUGH - len(lows))):
        for (fields, open_to), verdict in zip(batch, ask([fields for fields, _ in batch], ""), strict=True):
            if (answer := verdict.label) is not None:
                lows += [_Low(fields, field, answer) for field in open_to if low_for(answer, field)]
    return lows


def _dealt(wordings: Sequence[str], low: _Low) -> str:
    """An item always gets the same wording, so that its saved reply serves every look."""
    return wordings[int(chance(as_text(low.fields[low.field])) * len(wordings))]


def _too_few(lows: int) -> str:
    return f"the judge put only {lows} items low, and probing takes {FEWEST_PROBED}"
