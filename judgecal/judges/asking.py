"""Asking a model for a reply of some type, as judges, the rewriter of instructions and failure modes all do."""

import asyncio
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from msgspec.structs import replace

from judgecal.errors import CannotJudge
from judgecal.judges.calls import background, vendors
from judgecal.judges.calls.address import Address, address_of
from judgecal.judges.calls.completion import Completion
from judgecal.judges.calls.faults import BadReply, Transient
from judgecal.judges.calls.meter import Meter
from judgecal.judges.calls.request import REPLY_LIMITS, Api, Request
from judgecal.judges.calls.run import Calls, Memory, settled
from judgecal.judges.calls.waiting import watched
from judgecal.records import Progress, Verdict, digest, unwatched
from judgecal.rubric import Access, Mode

if TYPE_CHECKING:
    from pydantic import BaseModel

    from judgecal.judges.calls.caller import Caller, ReplyReader

Reply = TypeVar("Reply", bound="BaseModel")

LOCAL_TIMEOUT = 1800  # a long item on a few cores is slow, not hung
REPLY_TOKENS = 800  # the least room for a reply that is more than a verdict


class Model(Protocol):
    """A model as a rubric declares it."""

    @property
    def model(self) -> str: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def mode(self) -> Mode | None: ...
    @property
    def api(self) -> Api: ...
    @property
    def access(self) -> Access: ...


class NoReply(CannotJudge):
    """The model gave nothing of the type that was asked for."""


def request_to(model: Model, messages: list[dict[str, Any]], schema: dict[str, Any]) -> Request:
    """With as few settings as its vendor needs, since reasoning models turn down even a temperature."""
    maker, host = vendors.of_model(model.model), vendors.at(model.access.base_url or "")
    settings = {**maker.settings, **host.settings, **model.settings}
    return Request(
        model=model.model,
        messages=messages,
        schema=_simplified(schema) if maker.simple_schema else schema,
        mode=model.mode or maker.mode,
        settings={name: value for name, value in settings.items() if value is not None},
        api=model.api,
    )


def connect(request: Request, reader: "ReplyReader", access: Access, meter: Meter) -> "Caller":
    """Only here are openai and instructor imported, keys read and local models started."""
    if vendors.of_model(request.model) is vendors.LOCAL:
        from judgecal.judges.local import serve

        server = background.finish(asyncio.to_thread(serve, request.model.removeprefix("local:")))  # it may download
        address, slots = Address(server.base_url, server.api_key), min(server.slots, access.concurrency or server.slots)
        access = replace(access, concurrency=slots, timeout=access.timeout or LOCAL_TIMEOUT)
    else:
        address = address_of(access)
    from judgecal.judges.calls.caller import Caller

    return Caller(request, reader, address, access, meter)


def models_at(access: Access) -> list[str]:
    """The models that an endpoint lists."""
    address = address_of(access)
    from judgecal.judges.calls.endpoint import Endpoint

    try:
        return background.finish(Endpoint(address).models())
    except (Transient, BadReply) as fault:
        raise CannotJudge(f"{address} {fault}. Check the address.") from None


def ask(
    model: Model,
    instructions: str,
    message: str,
    reply_type: type[Reply],
    *,
    memory: Memory | None = None,
    meter: Meter | None = None,
    progress: Progress = unwatched,
    task: str = "Asking a model",
) -> Reply:
    """One reply, paced, retried, counted and saved like a judge's. Raises NoReply if the model's will not do.

    The last field of `reply_type` is its conclusion. `memory` may hold the replies of any models to any requests.
    """
    request, key = _asking(model, instructions, message, reply_type)
    counted = meter or Meter(model.access, None, model.model)
    calls = Calls(
        lambda: connect(request, _AsJson(reply_type), model.access, counted),
        {} if memory is None else memory,
        counted,
        keep_going=False,
    )
    ((reply,),) = watched(calls.replies([[(key, message)]]), progress, task, 1)
    return _typed(model, reply, reply_type)


def recall(model: Model, instructions: str, message: str, reply_type: type[Reply], memory: Memory) -> Reply | None:
    """What `ask` gives, if that takes no call."""
    reply = settled(memory.get(_asking(model, instructions, message, reply_type)[1]))
    return _typed(model, reply, reply_type) if reply else None


def _asking(model: Model, instructions: str, message: str, reply_type: "type[BaseModel]") -> tuple[Request, str]:
    request = _with_room(request_to(model, [{"role": "system", "content": instructions}], _schema_of(reply_type)))
    return request, digest(request, model.access.base_url, message)


def _typed(model: Model, reply: Verdict, reply_type: type[Reply]) -> Reply:
    if reply.error:
        raise NoReply(f"{model.model} gave an error ({reply.error})")
    return reply_type.model_validate_json(reply.reasoning)


class _AsJson:
    """Saved replies have one form, so one that is no verdict is kept under its type's name, as JSON."""

    def __init__(self, reply_type: "type[BaseModel]") -> None:
        self.type = reply_type

    def kept(self, reply: "BaseModel", message: str, completion: Completion) -> Verdict:
        return Verdict(self.type.__name__, reasoning=reply.model_dump_json())


def _schema_of(reply_type: "type[BaseModel]") -> dict[str, Any]:
    schema = reply_type.model_json_schema()
    for field in schema["properties"].values():
        field.pop("default", None)  # a default forgives a reply, and is no offer to the model
    return schema | {"required": list(schema["properties"])}


def _with_room(request: Request) -> Request:
    """A judge's settings, less what suits only a verdict."""
    settings = {name: value for name, value in request.settings.items() if "logprobs" not in name}
    limits = {name: max(settings[name], REPLY_TOKENS) for name in REPLY_LIMITS if name in settings}
    return replace(request, settings=settings | limits)


def _simplified(schema: dict[str, Any]) -> dict[str, Any]:
    properties = {
        name: {"type": "string", "enum": list(map(str, field["enum"]))} if "enum" in field else field
        for name, field in schema["properties"].items()
    }
    return {key: value for key, value in schema.items() if key != "additionalProperties"} | {"properties": properties}
