"""`judgecal audit` beside the script that one would write instead, each as a whole process on the same file.

python -m benchmarks.audit [--items 10000]
"""

import argparse
import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

OBVIOUS_SCRIPT = """
import sys
import pandas as pd
from scipy.stats import bootstrap
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

rows = pd.read_csv(sys.argv[1])
human, judge = (rows.human == "pass").to_numpy(int), (rows.judge == "pass").to_numpy(int)
model = make_pipeline(TfidfVectorizer(), LogisticRegression(class_weight="balanced"))
words = cross_val_predict(model, rows.input + " " + rows.output, human, groups=rows.group, cv=GroupKFold(5))
print(cohen_kappa_score(human, words), cohen_kappa_score(human, judge))
resamples = int(sys.argv[2])
print(bootstrap((human, judge), cohen_kappa_score, paired=True, n_resamples=resamples, batch=100, method="percentile"))
"""
AUDIT = "from judgecal.cli import main; main()"


def write_items(path: Path, count: int) -> None:
    """Items of 1.5 KB, whose 50,000 made-up words follow Zipf's law. A few words hint at a failure."""
    draw = np.random.default_rng(0)
    words = np.array(["".join(draw.choice(list("abcdefghijklmnop"), size)) for size in draw.integers(2, 9, 50_000)])
    commonness = np.cumsum(1 / np.arange(1, len(words) + 1))

    def text(length: int) -> str:
        return " ".join(words[np.searchsorted(commonness, draw.random(length) * commonness[-1])])

    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "group", "input", "output", "human", "judge"])
        for item in range(count):
            passes = draw.random() < 0.7
            hint = "" if passes else " ".join(draw.choice(words[300:340], draw.integers(4)))
            said = passes == (draw.random() < 0.88)
            answers = ["pass" if answer else "fail" for answer in (passes, said)]
            rows.writerow([item, item // 4, text(80) + "?", f"{text(180)}. {hint}", *answers])


def timed(*arguments: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-c", *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    count = parser.parse_args().items
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "items.csv"
        write_items(file, count)
        print(f"{count:,} items of {file.stat().st_size / count / 1000:.1f} KB\n")
        ours = timed(AUDIT, "audit", str(file), "--kind", "binary", "--human", "human", "--judge", "judge")
        times = {
            "judgecal audit": ours,
            "script, scipy's default of 9,999 resamples": timed(OBVIOUS_SCRIPT, str(file), "9999"),
            "script, 1,000 resamples": timed(OBVIOUS_SCRIPT, str(file), "1000"),
        }
    print("| | seconds | CPU seconds | audit's share of that CPU |\n|---|---|---|---|")
    for name, (wall, cpu) in times.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {ours[1] / cpu:.2f} |")


if __name__ == "__main__":
    main()
