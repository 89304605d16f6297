"""Variants of one judge, asked through the workspace's saved replies and paid for from one budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from judgecal.calibration.alignment.parts import Parts
from judgecal.calibration.alignment.rewrite import PROMPT, Rewrite
from judgecal.calibration.alignment.search import OutOfBudget, Search
from judgecal.calibration.report import Cost
from judgecal.errors import BadInput
from judgecal.judges.asking import ask, recall
from judgecal.judges.calls.meter import Estimate, Meter
from judgecal.judges.calls.request import CHARACTERS_A_TOKEN, USUAL_REPLY_TOKENS, Guess
from judgecal.judges.model import ModelConfig, ModelJudge
from judgecal.labelling.dataset import Dataset
from judgecal.records import Fields, Item, Progress, Verdict, digest, unwatched
from judgecal.verdicts import thresholded
from judgecal.workspace.entrants import Runnable
from judgecal.workspace.estimates import Rehearsed


@dataclass
class Budget:
    limit: int
    answered: int = 0
    in_flight: int = 0


class BudgetedMeter(Meter):
    """A meter sees each request before it is sent, so this counts second asks too."""

    def __init__(self, config: ModelConfig, served: str | None, budget: Budget) -> None:
        super().__init__(config.access, served, config.model)
        self._budget = budget

    def promise(self, guess: Guess) -> float:
        if self._budget.answered + self._budget.in_flight >= self._budget.limit:
            raise OutOfBudget(
                f"The budget of {self._budget.limit:,} calls is spent, since many replies had to be asked for twice. "
                "Finished calls are kept: run again to go on from here."
            )
        promised = super().promise(guess)
        self._budget.in_flight += 1
        return promised

    def release(self, promised: float) -> None:
        self._budget.in_flight -= 1
        super().release(promised)

    def pay(self, tokens: tuple[int, int], guess: Guess, cached: int = 0, share: float = 1.0) -> None:
        self._budget.answered += 1
        super().pay(tokens, guess, cached, share)


class Variants:
    """The variants share a meter, so they are one served model and `max_cost` holds for them together."""

    def __init__(self, dataset: Dataset, judge: str, rewriter: str | None, budget: int, progress: Progress) -> None:
        self.dataset, self.judge, self.config = dataset, judge, cast(ModelConfig, dataset.rubric.judges[judge])
        self.budget, self._progress = Budget(budget), progress
        self._meter = BudgetedMeter(self.config, self._variant(judge, self.config).served, self.budget)
        self.rewriter = _rewriter(dataset, self.config, rewriter or judge)
        self.rewrites = dataset.store.replies(digest("rewriter", self._variant(judge, self.rewriter).key))

    def ask(self, name: str, config: ModelConfig, items: Sequence[Fields], salt: str = "") -> list[Verdict]:
        variant = self._variant(f"{self.judge} ({name})", config)
        cast(ModelJudge, variant.judge).meter = self._meter
        return variant.ask(items, salt, self._progress)

    def rewrite(self, message: str) -> Rewrite:
        writer = self.rewriter
        meter = self._meter if writer is self.config else BudgetedMeter(writer, None, self.budget)
        task = "Rewriting the instructions"
        return ask(
            writer, PROMPT, message, Rewrite, memory=self.rewrites, meter=meter, progress=self._progress, task=task
        )

    def hand_over(self, config: ModelConfig, to: ModelConfig, items: Sequence[Item]) -> None:
        """Save the replies under the judge with the threshold too. It sends the very same requests."""
        asked, heir = self._variant(self.judge, config), self._variant(self.judge, to)
        for key, _ in (call for item in items for call in cast(ModelJudge, asked.judge).calls(item.fields)):
            if (reply := asked.replies.get(key)) and reply.score is not None and not heir.replies.get(key):
                heir.replies[key] = thresholded(self.dataset.rubric.kind, reply, to.threshold)

    def cost(self, verdicts: Sequence[Verdict]) -> Cost | None:
        return self._variant(self.judge, self.config).cost(verdicts)

    def estimate(self, parts: Parts) -> Estimate:
        """If changed prompts are all saved without probabilities, the endpoint was found to give none."""
        without = _Rehearsal(self)
        spent = without.of(replace(parts, thresholds=False))
        return (
            spent
            if not parts.thresholds or (not spent.calls and len(without.variants) > 1)
            else _Rehearsal(self).of(parts)
        )

    def _variant(self, name: str, config: ModelConfig) -> Runnable:
        return Runnable.declared(self.dataset, name, config)


class _Rehearsal:
    """The same models, with no call made."""

    def __init__(self, variants: Variants) -> None:
        self._variants, self._rewriting = variants, Estimate()
        self.variants: dict[str, Rehearsed] = {}

    def of(self, parts: Parts) -> Estimate:
        Search(self._variants.dataset.rubric, self._variants.config, parts, self).run()
        return sum((variant.spent for variant in self.variants.values()), self._rewriting)

    def ask(self, name: str, config: ModelConfig, items: Sequence[Fields], salt: str = "") -> list[Verdict]:
        variant = Rehearsed.declared(self._variants.dataset, name, config)
        return self.variants.setdefault(variant.key, variant).ask(items, salt, unwatched)

    def rewrite(self, message: str) -> Rewrite:
        writer = self._variants.rewriter
        if saved := recall(writer, PROMPT, message, Rewrite, self._variants.rewrites):
            return saved
        read = len(PROMPT + message) // CHARACTERS_A_TOKEN
        self._rewriting = Meter(writer.access, None, writer.model).estimate(1, 0, read, USUAL_REPLY_TOKENS)
        return Rewrite(instructions="?" * USUAL_REPLY_TOKENS * CHARACTERS_A_TOKEN)


def _rewriter(dataset: Dataset, config: ModelConfig, name: str) -> ModelConfig:
    """A judge of the rubric, or another model where the judge's own is served. Items go to no new address."""
    if declared := dataset.rubric.judges.get(name):
        if not isinstance(declared, ModelConfig):
            raise BadInput(f'Judge "{name}" is not a model, so it cannot rewrite instructions.')
        return declared
    if name.startswith("local:"):
        return ModelConfig(model=name)
    if str(config.model).startswith("local:"):
        raise BadInput(
            f'Rubric "{dataset.name}" has no judge "{name}". To have a model elsewhere rewrite for a local one, '
            "add it under ",
            dataset.key("judges"),
            " and give that name.",
        )
    reached = ("base_url", "api_key_env", "headers_env", "auth", "timeout")
    return ModelConfig(model=name, **{key: getattr(config, key) for key in reached})
