"""What a judge's calls cost the client, how much of an endpoint they use, and what faults and a kill do to them.

    python -m benchmarks.calls [cpu] [throughput] [faults] [kill] [memory]

Every client runs in its own process against the scripted loopback endpoint, on items of about 1.5 KB. `cpu` and
`throughput` need autoevals. Unix only.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from resource import struct_rusage
from statistics import median

from benchmarks.calls_clients import CONCURRENCY
from tests.approved.judges import by_parity, judge_file
from tests.endpoint import BUSY, DROP, HANG, SERVER_ERROR, Reply, scripted

LATENCY = 0.2
REASONING = "The reply takes up the question, stays with it, and gives the steps in an order that can be followed. " * 3


@contextmanager
def prepared(url: str, n: int, **config: object) -> Iterator[Path]:
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 9))) for _ in range(5000)]
    with tempfile.TemporaryDirectory() as name:
        judge_file(url, **config).write(folder := Path(name))
        with (folder / "items.jsonl").open("w") as file:
            for number in range(n):
                question, answer = (" ".join(draw.choices(words, k=length)) for length in (60, 170))
                row = {"id": str(number), "input": question, "output": f"{number} {answer}", "topic": number % 7}
                print(json.dumps(row), file=file)
        yield folder


def start(client: str, url: str, folder: Path) -> subprocess.Popen[bytes]:
    arguments = ["-m", "benchmarks.calls_clients", client, url, folder]
    if client == "grade":
        files = [folder / "helpful.judge.json", folder / "items.jsonl", "--out", folder / "out.jsonl"]
        arguments = ["-c", "from judgecal.cli import main; main()", "grade", *files, "--workspace", folder]
    return subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def run(client: str, url: str, folder: Path) -> struct_rusage:
    _, status, used = os.wait4(start(client, url, folder).pid, 0)
    if status:
        sys.exit(f"{client} failed. Is it installed?")
    return used


def right(folder: Path) -> int:
    with (folder / "out.jsonl").open() as rows:
        return sum(row["label"] == by_parity({"output": row["id"]}) for row in map(json.loads, rows))


def answer(fields: dict[str, str]) -> Reply:
    """One reply that suits both judgecal's schema and autoevals', with a reason and a quote."""
    verdict, quote = by_parity(fields), fields["output"][20:80]
    reply = {"reasoning": REASONING, "evidence": [quote], "verdict": verdict, "reasons": "", "choice": verdict}
    return Reply(text=json.dumps(reply))


def table(headers: list[str], rows: list[list[object]]) -> None:
    for row in (headers, ["---"] * len(headers), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def cpu(n: int = 5000, few: int = 200, rounds: int = 3) -> None:
    """An item's cost is the difference between a long run and a short one; the rest is starting up."""
    seconds: dict[str, dict[int, list[float]]] = {c: {few: [], n: []} for c in ("autoevals", "grade", "grade_frame")}
    with scripted(answer, latency=0.02, record=False) as endpoint:
        for _, size, client in product(range(rounds), (few, n), seconds):
            with prepared(endpoint.url, size, concurrency=CONCURRENCY) as folder:
                used = run(client, endpoint.url, folder)
            seconds[client][size].append(used.ru_utime + used.ru_stime)
    whole = {client: median(runs[n]) for client, runs in seconds.items()}
    each = {client: (whole[client] - median(runs[few])) / (n - few) for client, runs in seconds.items()}
    rows: list[list[object]] = [
        [client, f"{each[client] * 1000:.2f}", _ratio(each, client), f"{whole[client]:.1f}", _ratio(whole, client)]
        for client in seconds
    ]
    table(["client", "CPU ms an item", "of autoevals'", f"CPU s for {n:,}, start included", "of autoevals'"], rows)


def _ratio(costs: dict[str, float], client: str) -> str:
    return f"{costs[client] / costs['autoevals']:.2f}"


def throughput(n: int = 3000) -> None:
    """From the first call to the last reply. `grade` has its default settings; autoevals is told the capacity."""
    rows: list[list[object]] = []
    for client, capacity in (("grade", 8), ("grade", 64), ("autoevals", CONCURRENCY)):
        with scripted(answer, latency=LATENCY, capacity=capacity) as endpoint, prepared(endpoint.url, n) as folder:
            run(client, endpoint.url, folder)
        rate = n / (endpoint.times[-1] + LATENCY - endpoint.times[0])
        share, refused = rate * LATENCY / capacity, endpoint.refused / endpoint.received
        rows.append([client, capacity, f"{rate:.0f}", f"{share:.1%}", f"{refused:.1%}"])
    table(["client", "calls admitted at once", "items a second", "of the limit", "calls refused"], rows)


def faults(n: int = 1000) -> None:
    """With default settings, a fifth of all calls meet a 500, a 429, a hang or a dropped connection."""
    draw = random.Random(0)

    def flaky(fields: dict[str, str]) -> object:
        return draw.choice([SERVER_ERROR, BUSY, HANG, DROP]) if draw.random() < 0.2 else answer(fields)

    with scripted(flaky, latency=LATENCY) as endpoint, prepared(endpoint.url, n) as folder:
        run("grade", endpoint.url, folder)
        seconds = endpoint.times[-1] - endpoint.times[0]
        table(
            ["items", "right verdicts", "calls", "seconds"], [[n, right(folder), endpoint.received, f"{seconds:.0f}"]]
        )


def kill(n: int = 3000, kills: int = 8) -> None:
    """One run is killed again and again. Calls in flight are at most the concurrency."""
    draw, asked, rows = random.Random(0), Counter[str](), []

    def counting(fields: dict[str, str]) -> Reply:
        asked[fields["output"]] += 1
        return answer(fields)

    with scripted(counting, latency=0.02) as endpoint, prepared(endpoint.url, n, concurrency=CONCURRENCY) as folder:
        for point in [*sorted(draw.sample(range(1, n - 4 * CONCURRENCY), kills)), None]:
            repeats = asked.total() - len(asked)
            client = start("grade", endpoint.url, folder)
            while client.poll() is None and (point is None or len(asked) < point):
                time.sleep(0.001)
            client.kill()
            client.wait()
            rows.append(asked.total() - len(asked) - repeats)
        headers = ["kills", "most calls in flight", "most paid again after one kill", "right verdicts"]
        table(headers, [[kills, CONCURRENCY, max(rows), f"{right(folder):,} of {n:,}"]])


def memory() -> None:
    peaks = {}
    with scripted(answer, record=False) as endpoint:
        for n in (10_000, 100_000):
            with prepared(endpoint.url, n) as folder:
                peaks[n] = run("grade", endpoint.url, folder).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    rows: list[list[object]] = [[f"{n:,}", f"{peak:.0f}", f"{peak / peaks[10_000]:.2f}"] for n, peak in peaks.items()]
    table(["items", "peak MB of grade", "of that at 10,000"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cpu, throughput, faults, kill, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", type=parts.get, metavar="PART")
    for part in parser.parse_args().parts or parts.values():
        part() if part else parser.error(f"the parts are {', '.join(parts)}")
