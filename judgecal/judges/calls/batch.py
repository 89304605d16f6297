"""The provider's Batch API: the same requests as live calls, at half the price, within a day."""

import tempfile
from collections.abc import Coroutine, Iterable, Iterator
from itertools import islice
from time import sleep
from typing import IO, Any, Final, TypeVar

import msgspec
from msgspec import Struct
from openai.types import Batch

from judgecal.errors import CannotJudge
from judgecal.judges.calls import background
from judgecal.judges.calls.cache import Cache
from judgecal.judges.calls.caller import Caller
from judgecal.judges.calls.endpoint import Client
from judgecal.judges.calls.faults import ItemFault, NoVerdict, Transient, excerpt, fault_of
from judgecal.records import Progress, Verdict

T = TypeVar("T")

PATH: Final = "/v1/chat/completions"
MOST_REQUESTS, MOST_BYTES = 50_000, 190_000_000
FIRST_POLL, SLOWEST_POLL = 0.5, 60.0
_ENDED = ("completed", "failed", "expired", "cancelled")


class _Response(Struct):
    status_code: int
    body: msgspec.Raw


class _Result(Struct):
    custom_id: str
    response: _Response | None = None


class Batches:
    """Each step is noted in the cache before the next, so a run that is stopped anywhere pays for nothing twice."""

    def __init__(self, caller: Caller, cache: Cache, progress: Progress) -> None:
        self._caller, self._cache, self._progress = caller, cache, progress
        self._client = Client(caller.endpoint.address, retries=6, timeout=600)
        self._headers = caller.endpoint.headers
        self._trouble = ""

    def remember(self, calls: Iterable[tuple[str, str]]) -> None:
        """Send those of the calls that are neither remembered nor away, then wait for all of them."""
        uploads: dict[str, None] = {}
        unsent = self._unsent(calls, uploads)
        while upload := self._upload(unsent):
            uploads[upload] = None
            self._create(upload)
        for upload in uploads:
            self._collect(upload)
        if self._trouble:
            raise CannotJudge(
                f"{self._trouble} Finished calls are kept. Run again to send the rest, with or without --batch."
            )

    def _unsent(self, calls: Iterable[tuple[str, str]], uploads: dict[str, None]) -> Iterator[tuple[str, str]]:
        for key, message in calls:
            if away := self._cache.uploaded(key):
                uploads[away[1]] = None
            elif not self._cache.get(key):
                yield key, message

    def _upload(self, calls: Iterator[tuple[str, str]]) -> str | None:
        """Upload as many of the calls as one batch may hold."""
        keys: set[str] = set()
        with tempfile.TemporaryFile() as file:
            for key, message in calls:
                if key not in keys:
                    keys.add(key)
                    request = {"custom_id": key, "method": "POST", "url": PATH, "body": self._caller.form.body(message)}
                    file.write(msgspec.json.encode(request) + b"\n")
                if len(keys) >= MOST_REQUESTS or file.tell() >= MOST_BYTES:
                    break
            if not keys:
                return None
            file.seek(0)
            sending = self._client.files.create(
                file=("judgecal.jsonl", file), purpose="batch", extra_headers=self._headers
            )
            upload = self._do(sending).id
            file.seek(0)
            requests = map(msgspec.json.decode, file)
            self._cache.note_upload(upload, ((r["custom_id"], r["body"]["messages"][-1]["content"]) for r in requests))
        return upload

    def _create(self, upload: str) -> str:
        once = Client(self._caller.endpoint.address, timeout=600)  # a second try could make a second batch
        batch = self._do(
            once.batches.create(
                input_file_id=upload, endpoint=PATH, completion_window="24h", extra_headers=self._headers
            )
        )
        self._cache.note_batch(upload, batch.id)
        return batch.id

    async def _find(self, upload: str) -> str | None:
        """The batch that a run may have made just before it was killed."""
        async for batch in self._client.batches.list(limit=100, extra_headers=self._headers):
            if batch.input_file_id == upload:
                return batch.id
        return None

    def _collect(self, upload: str) -> None:
        batch = self._wait(self._cache.batches().get(upload) or self._do(self._find(upload)) or self._create(upload))
        if batch.status != "completed":
            reasons = [error.message or "" for error in (batch.errors and batch.errors.data) or []]
            self._note_trouble(f"Batch {batch.id} ended as {batch.status}. {''.join(reasons[:1])}")
        for output in filter(None, [batch.output_file_id, batch.error_file_id]):
            with tempfile.TemporaryFile() as file:
                self._do(self._download(output, file))
                while lines := list(islice(file, 200)):
                    background.finish(self._save_all(lines))
        self._cache.forget_upload(upload)

    def _wait(self, name: str) -> Batch:
        pause = FIRST_POLL
        while (
            batch := self._do(self._client.batches.retrieve(name, extra_headers=self._headers))
        ).status not in _ENDED:
            counts = batch.request_counts
            done, total = (counts.completed + counts.failed, counts.total) if counts else (0, 0)
            self._progress(f"Waiting for batch {excerpt(name)}. You may stop, and run this again later", done, total)
            sleep(pause)
            pause = min(SLOWEST_POLL, 1.5 * pause)
        return batch

    async def _download(self, name: str, file: IO[bytes]) -> None:
        async with self._client.files.with_streaming_response.content(name, extra_headers=self._headers) as response:
            async for chunk in response.iter_bytes():
                file.write(chunk)
        file.seek(0)

    async def _save_all(self, lines: list[bytes]) -> None:
        await background.together(self._save(line) for line in lines if line.strip())

    async def _save(self, line: bytes) -> None:
        try:
            result = msgspec.json.decode(line, type=_Result)
            if (away := self._cache.uploaded(result.custom_id)) and not self._cache.get(result.custom_id):
                self._cache[result.custom_id] = await self._reply(away[0], result.response)
        except (Transient, ItemFault, msgspec.DecodeError) as fault:
            self._note_trouble(f"A request of the batch failed: {fault}")

    async def _reply(self, message: str, response: _Response | None) -> Verdict:
        endpoint = self._caller.endpoint
        if response is None:
            raise Transient("it was not run.")
        if response.status_code == 200:
            return await self._caller.ask(message, batched=endpoint.completion_in(bytes(response.body)))
        fault = fault_of(response.status_code, bytes(response.body).decode(errors="replace"), {}, endpoint.address)
        if isinstance(fault, NoVerdict):
            return self._caller.failed(fault)
        raise Transient(str(fault))

    def _note_trouble(self, trouble: str) -> None:
        self._trouble = self._trouble or excerpt(self._caller.endpoint.address.redact(trouble), 500).rstrip(".") + "."

    def _do(self, request: Coroutine[Any, Any, T]) -> T:
        try:
            with self._caller.endpoint.translating_faults():
                return background.finish(request)
        except (Transient, NoVerdict) as fault:
            raise CannotJudge(f"The Batch API at {self._caller.endpoint.address} {fault}. Run again.") from None
        except CannotJudge as fault:
            raise CannotJudge(f"The Batch API failed, and not every endpoint has one. {fault}") from None
