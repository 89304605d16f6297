"""The one event loop that makes every call, so that threads, notebooks and other loops share one pace."""

import asyncio
import gc
import os
import threading
from collections.abc import Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

OBJECTS_IN_FLIGHT = 50_000

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork inherits the loop but not its thread
_starting = threading.Lock()


def loop() -> asyncio.AbstractEventLoop:
    with _starting:
        if (process := os.getpid()) not in _loops:
            _loops[process] = asyncio.new_event_loop()
            threading.Thread(target=_loops[process].run_forever, name="judgecal calls", daemon=True).start()
        return _loops[process]


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, loop())


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Wait for the result. Ctrl-C cancels the work."""
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()


async def together(works: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """All of the results, or the first exception as it was raised, with the rest cancelled."""
    tasks = list(map(asyncio.create_task, works))
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Calls in flight hold many short-lived objects, and the collector would spend a fifth of a run walking them."""
    before = gc.get_threshold()
    if ours := 0 < before[0] < OBJECTS_IN_FLIGHT:
        gc.set_threshold(OBJECTS_IN_FLIGHT)
    try:
        yield
    finally:
        if ours:
            gc.set_threshold(*before)
