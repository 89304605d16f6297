"""JSON Schema for code checks: it fetches nothing, and its patterns cannot run away."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from judgecal.judges.conditions import compiled, search


def check_schema(schema: dict[str, Any]) -> None:
    """Raise a ValueError that says what is wrong with a schema, if anything is."""
    _validator(msgspec.json.encode(schema))


def violation(schema: dict[str, Any], value: Any) -> str | None:
    error = best_match(_validator(msgspec.json.encode(schema)).iter_errors(value))
    return None if error is None else f"at {error.json_path}, {error.message}"


@lru_cache(maxsize=64)
def _validator(encoded: bytes) -> Any:
    schema = msgspec.json.decode(encoded)
    draft: Any = Draft202012Validator
    if isinstance(schema.get("$schema"), str):
        draft = validators.validator_for(schema, default=draft)
    try:
        draft.check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise ValueError(f"not a valid schema at {error.json_path}: {error.message}") from None
    root = specification_with(draft.META_SCHEMA["$schema"]).create_resource(schema)
    offline: Registry[Any] = Registry()  # jsonschema's own would fetch a remote $ref
    _vet(root, offline.resolver_with_root(root))
    return validators.extend(draft, {"pattern": _pattern})(schema, registry=offline)  # type: ignore[no-untyped-call]


def _vet(resource: Resource[Any], resolver: Any) -> None:
    if not isinstance(schema := resource.contents, dict):
        return
    schema.pop("$schema", None)  # it would switch back to a validator whose patterns have no time limit
    if "patternProperties" in schema:
        raise ValueError("`patternProperties` cannot be given a time limit. Use `propertyNames` with a `pattern`")
    if "pattern" in schema:
        compiled(schema["pattern"])
    for reference in filter(None, map(schema.get, ["$ref", "$dynamicRef"])):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            raise ValueError(f"{reference!r} is not in the schema, and nothing is fetched. Put it in `$defs`") from None
    for inner in resource.subresources():
        _vet(inner, resolver.in_subresource(inner))


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and search(pattern, value) is None:
        yield ValidationError(f"{value!r} does not match {pattern!r}")
