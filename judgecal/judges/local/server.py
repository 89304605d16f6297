"""Starting a model's server on first use, and keeping it for as long as this process lives."""

import atexit
import os
import re
import secrets
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import msgspec

from judgecal.errors import BadInput, CannotJudge

SLOTS = 1  # on a CPU more gain little, each takes a context's memory, and replies would depend on their neighbours
CONTEXT = 8192  # tokens for one call, prompt and reply together
_EXTRA = ("xllamacpp", "huggingface_hub", "gguf", "joblib")

_lock = threading.Lock()
_servers: dict[str, "LocalServer"] = {}


@dataclass(frozen=True)
class LocalServer:
    """An OpenAI-compatible endpoint on the loopback interface, which takes `slots` calls at once."""

    base_url: str
    api_key: str = field(repr=False)
    slots: int
    process: "subprocess.Popen[bytes]" = field(repr=False)

    def stop(self) -> None:
        """Free the model's memory. The next `serve` starts it again."""
        _stop(self.process)


def serve(model: str) -> LocalServer:
    """The running server of a hub repo or a .gguf file. The first call downloads and converts what it must."""
    with _lock:
        if model not in _servers or _servers[model].process.poll() is not None:
            _servers[model] = _start(model)
        return _servers[model]


def _start(model: str) -> LocalServer:
    if not all(map(find_spec, _EXTRA)):
        raise BadInput(
            f"local:{model} needs judgecal's extra `local`. Install it again with that: '.[local]' in a checkout."
        )
    from judgecal.judges.local.template import undated
    from judgecal.judges.local.weights import find_weights

    api_key = secrets.token_urlsafe()
    orders = {"api_key": api_key, "slots": SLOTS, "context": _context(), **msgspec.to_builtins(find_weights(model))}
    orders["template"] = undated(orders["template"])
    with tempfile.TemporaryFile() as log:
        process = _spawn(log)
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(msgspec.json.encode(orders) + b"\n")  # not as arguments, which others can read
            process.stdin.flush()
        if address := process.stdout.readline().decode().strip():
            return LocalServer(f"{address}/v1", api_key, SLOTS, process)
        _stop(process)
        log.seek(0)
        raise CannotJudge(f"local:{model} did not start: {_cause(log.read().decode(errors='replace'))}")


def _context() -> int:
    tokens = os.environ.get("JUDGECAL_LOCAL_CONTEXT") or str(CONTEXT)
    if not (tokens.isdecimal() and 0 < int(tokens) < 2**31):
        raise BadInput(f"JUDGECAL_LOCAL_CONTEXT is {tokens!r}. Set it to a number of tokens, such as 32768.")
    return int(tokens)


def _spawn(log: IO[bytes]) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        # Threads that spin while they wait are a little faster on an idle machine, and many times slower on a busy one.
        env={"OMP_WAIT_POLICY": "passive", **os.environ},
        start_new_session=True,  # Ctrl-C is for the parent, which may want to finish its calls
    )
    atexit.register(_stop, process)
    return process


def _cause(log: str) -> str:
    """llama.cpp's first error is the cause, and the rest follow from it."""
    lines = re.findall(r"^[\d.]+ E (?:\w+: )?(.+)", log, re.MULTILINE) or log.strip().splitlines()[-1:]
    return f"{lines[0].rstrip('.')}." if lines else "it ended without a word, as it does when memory runs out."


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _disown() -> None:
    """A fork must let go of the pipes, or it would keep its parent's servers alive."""
    global _lock
    _lock = threading.Lock()
    while _servers:
        if pipe := _servers.popitem()[1].process.stdin:
            pipe.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
