"""A worker process: one translator, made for its first block and kept for all the rest."""

import gc
import logging
import os
import pickle
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dragoman.cluster.connection import one_line
from dragoman.cluster.copying import DriversStore
from dragoman.cluster.messages import Block, Brief, Reply
from dragoman.cluster.scheduler import WorkerScheduler
from dragoman.deliberation.store import RecentWork
from dragoman.errors import DragomanError, UsageError
from dragoman.languages import Language
from dragoman.models import store
from dragoman.translator import Translator

log = logging.getLogger("dragoman")


class Worker(Translator):
    _scheduler: WorkerScheduler

    def __init__(self, brief: Brief, driver: str) -> None:
        self.id = brief.id
        store.mirror = DriversStore(driver, brief.home)
        os.environ["DRAGOMAN_CORES"] = str(brief.cores)
        if not brief.has_gpu:  # Or each core's worker would load its models onto one card.
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        if not os.environ.get("DRAGOMAN_HOME") and brief.home.is_dir():
            os.environ["DRAGOMAN_HOME"] = str(brief.home)
        self._ready: set[tuple[str, Language, Language]] = set()
        # With only a judge to run, it has the default engine and never readies it.
        settings = replace(brief.settings, engines=brief.settings.engines or ("local",))
        with TemporaryDirectory() as folder:
            if brief.profile is not None:
                (profile := Path(folder, "profile.json")).write_bytes(brief.profile)
                settings = replace(settings, profile=str(profile))
            super().__init__(settings=settings, store=RecentWork(0))
        gc.freeze()  # Ray's and pandas's objects are many, and the collector would walk them often.

    def answer(self, block: Block, reply: Reply) -> None:
        kind = block.kind
        for name, models in block.models.items():
            if (name, kind.source, kind.target) not in self._ready:
                self._prepare(name, kind.source, kind.target, models)
        started = time.monotonic()
        reply.outcomes = self._scheduler.perform(kind, block.errands)
        reply.seconds = time.monotonic() - started

    def _open_scheduler(self, *parts: Any) -> WorkerScheduler:
        return WorkerScheduler(*parts)

    def _prepare(
        self, name: str, source: Language, target: Language, wanted: Mapping[str, str]
    ) -> None:
        engine = self.engines[name]
        # Finding a model copies it. Left to choose, the engine might fetch a newer one.
        engine.may_fetch = None in [store.find(model) for model in wanted]
        engine.prepare(source, target)
        if (found := dict(engine.models(source, target))) != wanted:
            raise DragomanError(
                f"{name} is {_listed(found)} there, but {_listed(wanted)} on the driver: "
                "update one with `dragoman models`, or remove the worker's so that it gets a copy"
            )
        self._ready.add((name, source, target))


_worker: Worker | None = None


def serve(message: bytes) -> bytes:
    """A pickled `Reply` for a pickled `Block`."""
    global _worker
    reply = Reply()
    try:
        block: Block = pickle.loads(message)
        with ExitStack() as stack:
            stack.enter_context(_noting(reply))
            if block.brief.folder.is_dir():
                stack.enter_context(chdir(block.brief.folder))
            if _worker is None or _worker.id != block.brief.id:
                if _worker:
                    _worker.close()
                _worker = Worker(block.brief, block.driver)
            _worker.answer(block, reply)
    except Exception as error:
        is_ours = isinstance(error, DragomanError)
        cause = str(error) if is_ours else f"{type(error).__name__}: {one_line(error)}"
        reply.failure = f"the worker on {socket.gethostname()}: {cause}"
        reply.is_misuse = isinstance(error, UsageError)
        if not is_ours:
            log.exception("a block failed")  # Into Ray's log of this worker.
    return pickle.dumps(reply)


@contextmanager
def _noting(reply: Reply) -> Iterator[None]:
    """Notes are for the user, who is at the driver."""

    class Noting(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            reply.notes.append((record.levelno, record.getMessage()))

    log.setLevel(logging.INFO)
    log.addHandler(handler := Noting())
    try:
        yield
    finally:
        log.removeHandler(handler)


def _listed(models: Mapping[str, str]) -> str:
    return " and ".join(f"{name} at {revision[:10]}" for name, revision in models.items())
