"""`judgecal import` of items of 1.5 KB, beside pandas only reading the same file.

python -m benchmarks.importing [--sizes 10000 100000] [--formats csv jsonl parquet]

Each runs in a process of its own. pandas is timed twice: as a whole process, and its read call alone.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from judgecal.readers import write_table

COLUMNS = ("id", "topic", "input", "output", "human")
JUDGECAL = [sys.executable, "-c", "from judgecal.cli import main; main()"]
PANDAS = {
    "csv": "read_csv(f)",
    "jsonl": "read_json(f, lines=True)",
    "parquet": "read_parquet(f)",
    "xlsx": "read_excel(f)",
}
READ = "import sys, time, pandas; f = sys.argv[1]; t = time.process_time(); pandas.{}; print(time.process_time() - t)"


def rows(count: int) -> Iterator[dict[str, str]]:
    """Four answers to each question, with commas, quotes, line breaks and accents; one in a hundred is labelled."""
    random = Random(0)
    words = ["".join(random.choices("etaoinshrdlu", k=random.randint(2, 8))) for _ in range(5000)]
    words += ["however,", '"quoted"', "end.\n", "café"] * 20
    for index in range(count):
        if index % 4 == 0:
            question = " ".join(random.choices(words, k=50))
        human = random.choice(["yes", "no"]) if index % 100 == 0 else ""
        cells = (f"row-{index}", f"topic {index % 7}", question, " ".join(random.choices(words, k=200)), human)
        yield dict(zip(COLUMNS, cells, strict=True))


def measured(*command: str | Path) -> tuple[float, float, float, bytes]:
    """Seconds of CPU, seconds on the clock, peak megabytes and output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, output


def compare(suffix: str, size: int, folder: Path) -> str:
    write_table(file := folder / f"items.{suffix}", COLUMNS, rows(size))
    peer, _, peer_memory, printed = measured(sys.executable, "-c", READ.format(PANDAS[suffix]), file)
    measured(*JUDGECAL, "new", "quiz", "--kind", "binary", "--workspace", folder)
    cpu, wall, memory, _ = measured(*JUDGECAL, "import", "quiz", file, "--human", "human", "--workspace", folder)
    call = float(printed)
    return (
        f"| {suffix} | {size:,} | {cpu:.2f} | {wall:.2f} | {memory:.0f} | {peer:.2f} | {call:.2f} | {peer_memory:.0f} "
        f"| {cpu / peer:.1f}x | {cpu / call:.1f}x |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=PANDAS, default=["csv", "jsonl", "parquet"])
    options = parser.parse_args()
    print("| format | items | CPU s | wall s | MB | pandas CPU s | its read call | its MB | ratio | to the call |")
    print("|---" * 10 + "|")
    for suffix in options.formats:
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as folder:
                print(compare(suffix, size, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
