"""Starting a model's server on first use, and keeping it for as long as this process lives."""

import atexit
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from judgecal.errors import BadInput, CannotJudge

SLOTS = 1
CONTEXT = 8192  # tokens for one call, prompt and reply together
_EXTRA = ("xllamacpp", "huggingface_hub", "gguf")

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
            f"local:{model} needs judgecal's extra `local`. "
            "Install judgecal again with it: in a checkout, pip install '.[local]'."
        )
    from judgecal.judges.local.weights import find_weights

    path, name = find_weights(model)
    api_key = secrets.token_urlsafe()
    orders = dict(path=str(path), name=name, api_key=api_key, slots=SLOTS, context=CONTEXT, threads=_threads())  # noqa: C408
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
            env={"GOMP_SPINCOUNT": "3000", **os.environ},
            start_new_session=True,  # Ctrl-C is for the parent, which may want to finish its calls
        )
        atexit.register(_stop, process)
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(orders).encode() + b"\n")  # not as arguments, which others can read
        if address := process.stdout.readline().decode().strip():
            return LocalServer(f"{address}/v1", api_key, SLOTS, process)
        _stop(process)
        log.seek(0)
        raise CannotJudge(f"local:{model} did not start: {log.read().decode(errors='replace')}")


def _threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0)))


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()
