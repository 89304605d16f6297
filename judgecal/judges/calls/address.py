"""Which address is called, and which key may go there."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from judgecal.errors import BadInput, CannotJudge
from judgecal.rubric import Access

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"


@dataclass(frozen=True)
class Address:
    url: str
    key: str = field(default="", repr=False)
    key_advice: str = ""  # what to do if the key is turned down
    from_environment: bool = False  # only then do the other OPENAI_ variables apply

    def __str__(self) -> str:
        """Without a password or a query, either of which can hold a secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def redact(self, text: str) -> str:
        return re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", text) if self.key else text


def url_of(access: Access) -> str:
    url = (access.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        source = "The judge's `base_url`" if access.base_url else "OPENAI_BASE_URL"
        raise BadInput(f"{source} is not a web address. Write it like http://127.0.0.1:8000/v1.")
    return url


def address_of(access: Access) -> Address:
    """OPENAI_API_KEY goes only to OpenAI or OPENAI_BASE_URL, whatever a rubric or a judge file asks for."""
    url, variable = url_of(access), access.api_key_env
    trusted = url == OPENAI_URL or url == os.environ.get("OPENAI_BASE_URL", "").rstrip("/") or not access.base_url
    if access.base_url and not variable:
        return Address(url, key_advice="No key was sent: name the variable that holds it in the judge's `api_key_env`.")
    if not trusted and (variable or "").upper() == OPENAI_KEY:
        advice = f"{OPENAI_KEY} goes only to OpenAI or OPENAI_BASE_URL: keep this endpoint's key in another variable."
        return Address(url, key_advice=advice)
    key = _key_in(variable or OPENAI_KEY, required=bool(variable) or url == OPENAI_URL)
    return Address(url, key, f"Check the key in {variable or OPENAI_KEY}.", from_environment=trusted)


def _key_in(variable: str, *, required: bool) -> str:
    key = os.environ.get(variable, "").strip()
    if required and not key:
        # A key pasted where its variable's name belongs must not be repeated.
        is_name = re.fullmatch(r"[A-Z_][A-Z0-9_]{0,30}|[A-Z_]+|[a-z_]+", variable)
        where = variable if is_name else "the environment variable that `api_key_env` names"
        raise CannotJudge(f"There is no key in {where}. Set it, or use a `local:` model, which needs none.")
    if not (key.isascii() and key.isprintable()):
        raise CannotJudge(f"{variable} holds characters that no key has. Set it again.")
    return key
