"""Sends errands to the cluster in blocks, and gives each its outcome exactly once."""

import asyncio
import logging
import pickle
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from dragoman.cluster.backlog import Backlog, Errand
from dragoman.cluster.connection import LOCAL, connected, node_sizes, one_line
from dragoman.cluster.messages import Block, Brief, Kind, Models, Reply
from dragoman.errors import DragomanError, UsageError

if TYPE_CHECKING:
    from dragoman.cluster.pipeline import Pipeline

log = logging.getLogger("dragoman")

# One at work and one in the queue.
_BLOCKS_A_WORKER = 2
# For errands that were submitted together to come in.
_GATHERING_SECONDS = 0.02
_RECOUNT_SECONDS = 5.0
# Datasets in a row that may break without answering a block.
_MOST_BREAKS = 3
_CLOSING_SECONDS = 20


class _Sent(NamedTuple):
    kind: Kind
    errands: list[Errand]
    block: bytes


class Dispatcher:
    """One thread holds the connection and takes replies. Another cuts and posts the blocks."""

    def __init__(self, address: str, brief: Brief, models: Callable[[Kind], Models]) -> None:
        self._address, self._brief, self._models = address, brief, models
        self._changed = threading.Condition()
        self._backlog = Backlog()
        self._sent: dict[int, _Sent] = {}
        self._numbers = count()
        self._pipeline: Pipeline | None = None
        self._node = ""
        self._workers = 1
        self._failure: DragomanError | None = None
        self._first_count: Future[int] = Future()
        self._thread = threading.Thread(target=self._run, name="dragoman-ray", daemon=True)
        self._thread.start()

    @property
    def workers(self) -> int:
        """How many the cluster has room for. It waits for the connection."""
        self._first_count.result()
        return self._workers

    def submit(self, kind: Kind, arguments: tuple[Any, ...], length: int) -> asyncio.Future[Any]:
        """Call it from one event loop only."""
        future = asyncio.get_running_loop().create_future()
        with self._changed:
            if self._failure:
                raise self._failure
            if not self._backlog:
                self._changed.notify_all()
            self._backlog.add(kind, arguments, length, future)
        return future

    def close(self) -> None:
        self._fail(DragomanError("this translator is closed"))
        self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        try:
            with connected(self._address) as node:
                self._node = node
                if most := max(cores for cores, _ in node_sizes()):
                    self._brief = replace(self._brief, cores=min(self._brief.cores, most))
                self._count_workers()
                self._first_count.set_result(self._workers)
                sender = threading.Thread(target=self._send_all, daemon=True)
                sender.start()
                try:
                    self._receive_all()
                except Exception as error:
                    self._fail(error)
                sender.join()
        except Exception as error:
            self._fail(error)
            if not self._first_count.done():
                self._first_count.set_exception(self._failure)

    def _count_workers(self) -> None:
        brief, found = self._brief, 0
        for cores, gpus in node_sizes():
            found += min(cores // brief.cores, gpus) if brief.has_gpu else cores // brief.cores
        if not found and self._address == LOCAL:
            raise UsageError("device is set to cuda, but no CUDA device was found")
        if not found:
            needs = f"{brief.cores} of its cores" + " and a GPU" * brief.has_gpu
            log.warning("waiting for a node of the cluster that can give a worker %s", needs)
        self._workers = max(1, found)

    def _receive_all(self) -> None:
        """Ray mends the loss of a worker or a node. After any other, all is sent again."""
        from dragoman.cluster.pipeline import Pipeline

        breaks = 0
        while True:
            with self._changed:
                if self._failure:
                    return
                pipeline = self._pipeline = Pipeline(self._brief, self._node)
                for number, sent in self._sent.items():
                    pipeline.post(number, sent.block)
                self._changed.notify_all()
            try:
                for number, reply, fault in pipeline.replies():
                    breaks = 0
                    self._receive(number, Reply(failure=fault) if fault else pickle.loads(reply))
            except Exception as error:
                log.debug("Ray's dataset broke: %s", error)
                if (breaks := breaks + 1) == _MOST_BREAKS:
                    # Ray's message holds a chain of tracebacks, with the first cause on top.
                    found = re.search(r"^\w+Error: (.+)", str(error), re.MULTILINE)
                    cause = found[1][:300] if found else one_line(error)
                    raise DragomanError(f"the cluster cannot do the work: {cause}") from error
            finally:
                pipeline.end()

    def _receive(self, number: int, reply: Reply) -> None:
        for level, note in reply.notes:
            log.log(level, "%s", note)
        with self._changed:
            if (sent := self._sent.pop(number, None)) is None:
                return
            if reply.failure is None:
                self._backlog.time(sent.kind, sent.errands, reply.seconds)
            self._changed.notify_all()
        if reply.failure is None:
            _settle(sent.errands, reply.outcomes)
        else:
            error = (UsageError if reply.is_misuse else DragomanError)(reply.failure)
            _settle(sent.errands, [error] * len(sent.errands))

    def _send_all(self) -> None:
        counted_at = time.monotonic()
        try:
            while not self._failure:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._failure or self._can_send(), _RECOUNT_SECONDS
                    )
                time.sleep(_GATHERING_SECONDS)
                while self._send_one():
                    pass
                if time.monotonic() > counted_at + _RECOUNT_SECONDS:
                    self._count_workers()
                    counted_at = time.monotonic()
        except Exception as error:
            self._fail(error)

    def _can_send(self) -> bool:
        has_room = len(self._sent) < _BLOCKS_A_WORKER * self._workers
        return bool(self._backlog and has_room and self._pipeline and not self._failure)

    def _send_one(self) -> bool:
        with self._changed:
            if not (self._can_send() and self._pipeline):
                return False
            kind, errands = self._backlog.take(self._workers)
            if errands:
                # Entered first, so that they hear of it if they cannot be sent.
                number = next(self._numbers)
                self._sent[number] = _Sent(kind, errands, b"")
                arguments = [errand.arguments for errand in errands]
                block = pickle.dumps(
                    Block(self._brief, self._node, kind, self._models(kind), arguments)
                )
                self._sent[number] = _Sent(kind, errands, block)
                self._pipeline.post(number, block)
            return True

    def _fail(self, error: Exception) -> None:
        """End every errand, and all later ones."""
        if not isinstance(error, DragomanError):
            error = DragomanError(f"the cluster failed: {one_line(error)}")
        with self._changed:
            if self._failure:
                return
            self._failure = error
            errands = [errand for sent in self._sent.values() for errand in sent.errands]
            errands += self._backlog.clear()
            self._sent.clear()
            self._changed.notify_all()
            _settle(errands, [error] * len(errands))
            if self._pipeline:
                self._pipeline.end()


def _settle(errands: list[Errand], outcomes: list[Any]) -> None:
    def settle() -> None:
        for errand, outcome in zip(errands, outcomes, strict=True):
            if errand.future.done():
                continue
            if isinstance(outcome, Exception):
                errand.future.set_exception(outcome)
            else:
                errand.future.set_result(outcome)

    if errands:
        with suppress(RuntimeError):  # The loop is closed, so nobody is waiting.
            errands[0].future.get_loop().call_soon_threadsafe(settle)
