"""The bag-of-words baseline as a judge of its own: learnt once, kept as plain data, and run without scikit-learn."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence

from judgecal.errors import NeedsLabels
from judgecal.judges.bags import bags, decide, named, pull
from judgecal.judges.definition import WordsDefinition
from judgecal.kinds import Kind
from judgecal.records import Answer, Fields, Item, Verdict

DECIMALS = 4
WORDS_NAMED = 5

Term = tuple[str, str, float, list[float]]
"""A word of an item: its part, itself, its TF-IDF value, and the model's row for it (its IDF, then its weights)."""


def train_words(kind: Kind, fields: Sequence[str], items: Sequence[Item], gold: Sequence[Answer]) -> WordsDefinition:
    """Learn from labelled items, leaving out the skipped and the tied."""
    import numpy as np

    from judgecal.judges.baselines import WordLearner, teaches

    labelled = sorted(zip(items, gold, strict=True), key=lambda pair: pair[0].id)
    labelled = [(item, answer) for item, answer in labelled if teaches(kind, answer)]
    answers = [answer for _, answer in labelled]
    if len({*answers, *map(kind.mirror, answers)}) < 2:
        raise NeedsLabels("A bag-of-words judge learns from dev labels with two different answers or more. Label more.")
    learner = WordLearner(kind, fields, (item.fields for item, _ in labelled))
    model = learner.learn(np.arange(len(labelled)), answers)
    rows = np.column_stack([model.idf, model.weights]).round(DECIMALS) + 0.0  # adding 0 turns -0 into 0
    words: dict[str, dict[str, list[float]]] = {}
    for (part, word), column in sorted((learner.words[column], column) for column in np.flatnonzero(model.idf)):
        words.setdefault(part, {})[word] = rows[column].tolist()
    stored = {"classes": model.classes, "intercepts": (model.intercepts.round(DECIMALS) + 0.0).tolist(), "words": words}
    return WordsDefinition(kind_name=kind.name, answers=kind.answers, fields=tuple(fields), model=stored)


def words_verdict(definition: WordsDefinition, fields: Fields) -> Verdict:
    kind, model = definition.kind, definition.model
    terms = _terms(definition, fields)
    margins = [
        intercept + math.fsum([value * row[place] for _, _, value, row in terms])
        for place, intercept in enumerate(model["intercepts"], start=1)
    ]
    answer, score = decide(kind, model["classes"], margins)
    return Verdict(label=answer, score=score, reasoning=_reasoning(definition, terms, answer))


def _terms(definition: WordsDefinition, fields: Fields) -> list[Term]:
    terms: list[Term] = []
    for part, sign, counts in bags(definition.kind, definition.fields, fields):
        rows = definition.model["words"].get(part, {})
        known = [(word, (1 + math.log(n)) * row[0], row) for word, n in counts.items() if (row := rows.get(word))]
        norm = sign * math.hypot(*[value for _, value, _ in known])
        terms += [(part, word, value / norm, row) for word, value, row in known]
    return terms


def _reasoning(definition: WordsDefinition, terms: list[Term], answer: Answer) -> str:
    classes = definition.model["classes"]
    if answer not in classes or not terms:
        return "No word that it has learnt tells the answers apart."
    pushes: dict[tuple[str, str], float] = defaultdict(float)
    for place, share in enumerate(pull(definition.kind, classes, answer), start=1):
        for part, word, value, row in terms:
            pushes[part, word] += share * value * row[place]

    def strongest(sign: int) -> str:
        found = (heapq.nlargest if sign > 0 else heapq.nsmallest)(WORDS_NAMED, pushes, key=pushes.__getitem__)
        listed = [named(word, part, definition.fields) for part, word in found if sign * pushes[part, word] > 0]
        return ", ".join(listed) or "none"

    return f"Words for {answer}: {strongest(1)}. Against: {strongest(-1)}."
