"""How numbers and names are written, the same in the terminal, in charts and on pages."""

from judgecal.records import Figure

UNDEFINED = "n/a"


def number(value: float | None, *, signed: bool = False) -> str:
    return UNDEFINED if value is None else format(value, "+z.2f" if signed else "z.2f")


def percent(share: float | None) -> str:
    """A whole percentage, with a decimal where rounding would claim none or all."""
    if share is None:
        return UNDEFINED
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    decimals = int(0 < abs(share) < 0.005 or 0.995 <= share < 1)
    return f"{share:z.{decimals}%}"


def bounds(measured: Figure | None, *, share: bool = False) -> str:
    if measured is None:
        return ""
    if not share:
        return f"[{number(measured.low)}, {number(measured.high)}]"
    # A bound that is nearly none or all can be rounded outwards, since that claims less.
    low, high = 0 if 0 < measured.low < 0.005 else measured.low, 1 if measured.high >= 0.995 else measured.high
    return f"[{percent(low)}, {percent(high)}]"


def figure(measured: Figure | None, *, share: bool = False) -> str:
    """`0.69 [0.61, 0.76]`, or for a share `84% [80%, 88%]`."""
    if measured is None:
        return UNDEFINED
    return f"{(percent if share else number)(measured.value)} {bounds(measured, share=share)}"


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
