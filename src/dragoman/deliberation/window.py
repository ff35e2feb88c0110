"""Running a stream through the scheduler in order, with a bounded part of it in hand."""

import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")

# Enough for full batches of each sentence length.
WINDOW = 4096
_END = object()
# On Windows, Ctrl-C is not noticed until a wait ends.
_LONGEST_WAIT = 0.25


def in_order(
    items: Iterable[Item],
    start: Callable[[list[Item]], Sequence[Any]],
    chunk: int,
    window: int = WINDOW,
) -> Generator[Any, None, None]:
    """Yield what `start` makes of each item, waiting for it where that is a future.

    Items are read on another thread, `chunk` at a time, so an input that stalls holds back no
    finished output. Closing the iterator cancels what is still pending.
    """
    pending: SimpleQueue[Any] = SimpleQueue()
    room = threading.Semaphore(window)
    closed = threading.Event()

    def feed() -> None:
        source = iter(items)
        try:
            while batch := list(islice(source, chunk)):
                for _ in batch:
                    room.acquire()
                if closed.is_set():
                    break
                for outcome in start(batch):
                    pending.put(outcome)
        except BaseException as error:
            failure: Future[None] = Future()
            failure.set_exception(error)
            pending.put(failure)
        pending.put(_END)
        if closed.is_set():
            _cancel(pending)

    threading.Thread(target=feed, daemon=True).start()
    outcome = None
    try:
        while (outcome := _next(pending)) is not _END:
            yield _result(outcome) if isinstance(outcome, Future) else outcome
            room.release()
    finally:
        closed.set()
        room.release(window)
        pending.put(outcome)
        _cancel(pending)


def _next(pending: SimpleQueue[Any]) -> Any:
    while True:
        try:
            return pending.get(timeout=_LONGEST_WAIT)
        except Empty:
            continue


def _result(future: Future[Any]) -> Any:
    while not future.done():
        wait([future], _LONGEST_WAIT)
    return future.result()


def _cancel(pending: SimpleQueue[Any]) -> None:
    with suppress(Empty):
        while True:
            if isinstance(outcome := pending.get_nowait(), Future):
                outcome.cancel()
