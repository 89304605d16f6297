"""The process that holds the model. It reads one line of orders, prints its address, and ends when its input does."""

import json
import os
import sys
import threading
from typing import Any

import joblib
import xllamacpp

_ERRORS_ONLY = 1


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    address_pipe = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # nobody drains the pipe later, so whatever llama.cpp prints must go to the log
    server = xllamacpp.Server(_params(**orders))
    print(server.listening_address, file=address_pipe, flush=True)
    threading.Event().wait()


def _end_with_parent() -> None:
    """The system closes the pipe however the parent ends, kill -9 included."""
    sys.stdin.read()
    os._exit(0)


def _params(path: str, name: str, template: str, api_key: str, slots: int, context: int) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = path
    params.model_alias = {name}
    params.chat_template = template
    params.n_parallel = slots
    params.n_ctx = context * slots
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.cache_ram_mib = 0  # each slot keeps the fixed prefix, and no item comes twice
    params.warmup = False
    params.verbosity = _ERRORS_ONLY
    # By default anyone on this machine, and any page in a browser, may use the server.
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [api_key]
    params.cors_origins = ""
    params.cors_credentials = params.ui = params.endpoint_slots = False
    return params


def _threads() -> int:
    """Threads wait for each other at every step, so one more than the cores that we may use slows them all."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else int(joblib.cpu_count(only_physical_cores=True))


if __name__ == "__main__":
    main()
