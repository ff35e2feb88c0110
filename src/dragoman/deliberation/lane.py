"""A queue that pools single items into batches for a blocking function."""

import asyncio
import itertools
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from queue import SimpleQueue
from typing import Generic, NamedTuple, TypeVar

from dragoman.deliberation.batching import Entry, Waiting

Item = TypeVar("Item")
Answer = TypeVar("Answer")

#: Whether the running task's items give way to others, as a server's large files do.
PATIENT = ContextVar("patient", default=False)
# While both kinds wait, one batch in this many is the patient items'.
_PATIENT_TURN = 4
# For this long after a hurried item, another is likely.
_BUSY_SECONDS = 3.0
# The longest wait for a finished batch's callers to come back, as a share of what it took.
_GATHERING_SHARE, _MOST_GATHERING_SECONDS = 0.15, 0.06


class _Batch(NamedTuple):
    entries: list[Entry]
    patient: bool
    started: float


class Lane(Generic[Item, Answer]):
    """Runs up to `concurrency` batches at once. Use it from one event loop only.

    A batch cannot be interrupted, so while hurried items are about, patient ones go in small
    batches and leave a thread free.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Sequence[Answer]],
        batch_size: int,
        concurrency: int = 1,
    ) -> None:
        self._work = work
        self._batch_size = batch_size
        self._concurrency = concurrency
        # These two are by whether the items are patient.
        self._waiting = Waiting(), Waiting()
        self._running = [0, 0]
        self._tickets = itertools.count()
        self._batches: SimpleQueue[_Batch | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._dispatch_is_due = False
        self._busy_until = 0.0
        self._passed_over = 0
        self._has_lengths = False
        self._gathering: asyncio.TimerHandle | None = None
        self._expected = 0

    def submit(self, item: Item, key: Hashable = None, length: int = 0) -> asyncio.Future[Answer]:
        """`Waiting` says what the key and the length do."""
        loop, patient, now = asyncio.get_running_loop(), PATIENT.get(), time.monotonic()
        entry = Entry(next(self._tickets), now, item, loop.create_future())
        self._waiting[patient].add(entry, key, length)
        self._has_lengths |= bool(length)
        if not patient:
            self._busy_until = now + _BUSY_SECONDS
            self._expected -= 1
        if not self._dispatch_is_due and (self._gathering is None or self._expected <= 0):
            # Not at once, so that items submitted together share a batch.
            self._dispatch_is_due = True
            loop.call_soon(self._dispatch)
        return entry.future

    def close(self, patience: float) -> None:
        """Let the threads end, once the loop has stopped. Waits that long for each at most."""
        for _ in self._threads:
            self._batches.put(None)
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join(patience)

    def _dispatch(self) -> None:
        self._dispatch_is_due = False
        if self._gathering:
            self._gathering.cancel()
            self._gathering = None
        while sum(self._running) < self._concurrency and (patient := self._next_kind()) is not None:
            part = (4 if self._is_busy else 2) if patient else 1
            idle = self._concurrency - sum(self._running)
            if entries := self._waiting[patient].take(max(1, self._batch_size // part), idle):
                self._running[patient] += 1
                self._batches.put(_Batch(entries, patient, time.monotonic()))
                if sum(self._running) > len(self._threads):
                    # A daemon, so that a call that hangs cannot keep the process alive.
                    self._threads.append(threading.Thread(target=self._serve, daemon=True))
                    self._threads[-1].start()

    def _next_kind(self) -> bool | None:
        """Whether the next batch is of patient items. None if there is to be none now."""
        hurried, patient = (bool(each.count) for each in self._waiting)
        has_room = not self._is_busy or self._running[True] < max(1, self._concurrency - 1)
        if patient and has_room and (not hurried or self._passed_over >= _PATIENT_TURN - 1):
            self._passed_over = 0
            return True
        self._passed_over += patient and hurried
        return False if hurried else None

    @property
    def _is_busy(self) -> bool:
        return time.monotonic() < self._busy_until

    def _serve(self) -> None:
        while (batch := self._batches.get()) and self._run(batch):
            del batch  # An idle thread must not hold on to anyone's text.

    def _run(self, batch: _Batch) -> bool:
        outcome: Sequence[Answer] | Exception
        try:
            outcome = self._work([entry.item for entry in batch.entries])
        except Exception as error:
            outcome = error
        try:
            batch.entries[0].future.get_loop().call_soon_threadsafe(self._finish, batch, outcome)
        except RuntimeError:  # The loop closed meanwhile, so nobody is waiting.
            return False
        return True

    def _finish(self, batch: _Batch, outcome: Sequence[Answer] | Exception) -> None:
        self._running[batch.patient] -= 1
        for index, entry in enumerate(batch.entries):
            if entry.future.cancelled():
                continue
            if isinstance(outcome, Exception):
                entry.future.set_exception(outcome)
            else:
                entry.future.set_result(outcome[index])
        is_sparse = 2 * self._waiting[False].count < self._batch_size
        if self._has_lengths and is_sparse and not batch.patient and self._gathering is None:
            self._gather(batch)
        else:
            self._dispatch()

    def _gather(self, finished: _Batch) -> None:
        """Those who were just answered mostly ask again at once, and would just miss the batch."""
        took = time.monotonic() - finished.started
        self._expected = len(finished.entries)
        self._gathering = asyncio.get_running_loop().call_later(
            min(_GATHERING_SHARE * took, _MOST_GATHERING_SECONDS), self._dispatch
        )
