"""The clients that benchmarks.calls measures, each run in a process of its own: NAME URL FOLDER."""

import asyncio
import json
import sys
from pathlib import Path

CONCURRENCY = 64


def grade_frame(url: str, folder: Path) -> None:
    import pandas as pd

    import judgecal

    frame = pd.read_json(folder / "items.jsonl", lines=True)
    verdicts = judgecal.load(folder / "helpful.judge.json").grade_frame(frame, cache=folder / ".judgecal")
    assert verdicts["label"].notna().all()


def autoevals(url: str, folder: Path) -> None:
    """As it comes, which is to say with nothing saved, and at the same concurrency."""
    from autoevals import LLMClassifier
    from openai import AsyncOpenAI

    async def score_all() -> None:
        judge = LLMClassifier(
            name="helpful",
            prompt_template="Is the reply helpful?\n<input>{{input}}</input>\n<output>{{output}}</output>",
            choice_scores={"pass": 1, "fail": 0},
            model="scripted",
            client=AsyncOpenAI(base_url=url, api_key="unused"),
        )

        async def work() -> None:
            for row in map(json.loads, lines):
                assert (await judge.eval_async(input=row["input"], output=row["output"])).score is not None

        with (folder / "items.jsonl").open() as lines:
            await asyncio.gather(*(work() for _ in range(CONCURRENCY)))

    asyncio.run(score_all())


if __name__ == "__main__":
    {"grade_frame": grade_frame, "autoevals": autoevals}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
