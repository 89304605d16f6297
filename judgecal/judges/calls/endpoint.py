"""One request to an OpenAI-compatible endpoint, through openai's client with its own retries off."""

import asyncio
import atexit
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import msgspec
import openai

from judgecal.judges.calls import background
from judgecal.judges.calls.address import Address
from judgecal.judges.calls.completion import Completion
from judgecal.judges.calls.faults import Transient, Unreachable, excerpt, fault_of

CONNECT_SECONDS = 10
_decode = msgspec.json.Decoder(Completion, strict=False).decode


class Endpoint:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._client = Client(address)
        self._url = str(self._client.base_url.join("chat/completions"))  # whole, or it is joined anew for each call
        self.headers: dict[str, Any] = {} if address.key else {"Authorization": openai.omit}
        self._options: openai.RequestOptions = {"headers": self.headers}

    async def complete(self, body: dict[str, Any]) -> Completion:
        with self.translating_faults():
            content = msgspec.json.encode(body)
            raw = await self._client.post(self._url, cast_to=bytes, content=content, options=self._options)
        return self.completion_in(raw)

    def completion_in(self, raw: bytes) -> Completion:
        try:
            completion = _decode(raw)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            completion = Completion()
        if completion.choices and completion.choice.finish_reason != "error":
            return completion
        text = raw.decode(errors="replace")
        if isinstance(completion.error, dict) and isinstance(status := completion.error.get("code"), int):
            raise fault_of(status, text, {}, self.address)
        raise Transient(f"sent something that is no chat completion: {excerpt(self.address.redact(text))}")

    @contextmanager
    def translating_faults(self) -> Iterator[None]:
        """openai's exceptions carry the request, key and all, so none of them is kept as a cause."""
        try:
            yield
        except openai.APIStatusError as error:
            raise fault_of(error.status_code, error.response.text, error.response.headers, self.address) from None
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            cause = excerpt(self.address.redact(str(error.__cause__ or error)))
            raise Unreachable(f"could not be reached, or dropped the connection ({cause})") from None


class Client(openai.AsyncOpenAI):
    """openai's client, with headers that are worked out once for each judge instead of for each call."""

    def __init__(self, address: Address, *, retries: int = 0, timeout: float | None = None) -> None:
        url = urlsplit(address.url)
        super().__init__(
            base_url=url._replace(query="").geturl(),
            api_key=address.key or "none",
            admin_api_key="",
            default_query=dict(parse_qsl(url.query)),
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
            http_client=_connections(background.loop(), proxied=url.hostname not in ("127.0.0.1", "localhost", "::1")),
        )
        # openai takes an organization, a project and any other headers from the environment, for any address.
        self._headers: dict[str, Any] = {
            name: value
            for name, value in super().default_headers.items()
            if isinstance(value, str) and not name.lower().startswith("x-stainless")
            if address.from_environment or name in ("Accept", "Content-Type", "User-Agent")
        }
        if address.key and (url.hostname or "").endswith(".azure.com"):
            self._headers["api-key"] = address.key

    @property
    def default_headers(self) -> dict[str, Any]:
        return self._headers


@functools.cache
def _connections(loop: asyncio.AbstractEventLoop, *, proxied: bool) -> openai.DefaultAioHttpClient:
    """One pool for all judges. A redirect is not followed, since it would take the items somewhere else."""
    pool = openai.DefaultAioHttpClient(follow_redirects=False, trust_env=proxied)
    atexit.register(lambda: loop is background.loop() and background.finish(pool.aclose()))
    return pool
