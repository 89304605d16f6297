"""How much the readers take. Each limit is far above real use, and docs/inputs.md states them."""

from judgecal.errors import BadInput

FILE_BYTES = 2 * 2**30  # of a file that is read whole, once unpacked
CELL_CHARACTERS = 10_000_000
LINE_CHARACTERS = 100_000_000
NESTING = 100
COLUMNS = 16_384

LONG_CELL = f"a cell is over the limit of {CELL_CHARACTERS:,} characters"
DEEP_CELL = f"the value is nested beyond the limit of {NESTING} levels"


def check_size(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise BadInput(f"{name} holds more than the limit of {FILE_BYTES / 2**30:g} GiB. Split it.")
