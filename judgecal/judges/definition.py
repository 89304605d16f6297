"""A judge as plain data: all that decides its verdicts, and nothing that does not."""

from functools import cached_property
from typing import Any

from msgspec import Struct

from judgecal.kinds import Kind, KindName, kind_of
from judgecal.records import Answer, digest
from judgecal.rubric import Mode


class _Definition(
    Struct,
    frozen=True,
    kw_only=True,
    dict=True,
    omit_defaults=True,  # so that a key added in a later release leaves old fingerprints alone
    forbid_unknown_fields=True,
    rename={"kind_name": "kind"},
):
    kind_name: KindName
    answers: tuple[Answer, ...]
    fields: tuple[str, ...]

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.kind_name, self.answers)

    @cached_property
    def fingerprint(self) -> str:
        return digest(self)


class ModelDefinition(_Definition, frozen=True, kw_only=True, tag="model"):
    model: str
    messages: list[dict[str, str]]  # the fixed part of the prompt; the item follows as one user message
    schema: dict[str, Any]
    mode: Mode
    settings: dict[str, Any] = {}
    threshold: float | None = None


class CheckDefinition(_Definition, frozen=True, kw_only=True, tag="check"):
    check: dict[str, Any]


class WordsDefinition(_Definition, frozen=True, kw_only=True, tag="bag_of_words"):
    model: dict[str, Any]  # vocabulary and weights


Definition = ModelDefinition | CheckDefinition | WordsDefinition
