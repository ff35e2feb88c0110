"""Timing a feature at one size, through one interface."""

import gc
import logging
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from benchmarks.features.feature import Feature, Texts, configure
from benchmarks.instant import InstantEngine, sentences
from benchmarks.plug_in import install_engine
from benchmarks.processes import DRAGOMAN, time_process
from benchmarks.serving.servers import listening, metric
from dragoman.memory.location import project_database

INTERFACES = ("library", "command", "http")
_WARMING_SIZE = 12


class Bench:
    def __init__(self, cleanup: ExitStack, by_cpu: bool) -> None:
        self._cleanup, self._by_cpu = cleanup, by_cpu
        self._root = Path(cleanup.enter_context(TemporaryDirectory()))
        os.environ.update(install_engine(self._root, "instant", InstantEngine))
        sys.path.append(str(self._root))
        logging.disable()
        self._numbers = count(1)
        self._plain_server = ""

    def measure(self, feature: Feature, interfaces: list[str], sizes: list[int]) -> list[dict]:
        """For each size, the seconds by interface."""
        warm = [
            each
            for each in interfaces
            if each == "library" or (each == "http" and not feature.server)
        ]
        self._measure(feature, warm, _WARMING_SIZE)
        return [self._measure(feature, interfaces, size) for size in sizes]

    def _measure(self, feature: Feature, interfaces: list[str], size: int) -> dict[str, float]:
        # New text each time, since caches would otherwise answer for it.
        texts = list(sentences(size, start=1009 * next(self._numbers)))
        with self._project() as prepared:
            configure()
            if feature.prepare:
                feature.prepare(texts)
            seconds = {}
            for interface in (each for each in interfaces if getattr(feature, each)):
                with self._project(prepared):
                    seconds[interface] = getattr(self, f"_{interface}")(feature, texts)
        return seconds

    def _library(self, feature: Feature, texts: Texts) -> float:
        gc.collect()
        gc.freeze()  # The collector is not to walk what all the other features have imported.
        return self._timed(lambda: feature.library(texts))

    def _command(self, feature: Feature, _: Texts) -> float:
        finished = time_process([*DRAGOMAN, *feature.command.split()])
        return finished.cpu_seconds if self._by_cpu else finished.seconds

    def _http(self, feature: Feature, texts: Texts) -> float:
        with ExitStack() as stack:
            if feature.server:
                url = stack.enter_context(self._serving(feature.server, Path.cwd()))
            else:
                url = self._plain_server = self._plain_server or self._cleanup.enter_context(
                    self._serving("serve --from en --to de --engine instant")
                )
            checked = {"response": [httpx2.Response.raise_for_status]}
            client = httpx2.Client(base_url=url, timeout=600, trust_env=False, event_hooks=checked)
            stack.enter_context(client)
            used = (lambda: metric(url, "process_cpu_seconds_total")) if self._by_cpu else None
            return self._timed(lambda: feature.http(client, texts), used)

    def _serving(self, arguments: str, folder: Path | None = None) -> AbstractContextManager[str]:
        return listening([*DRAGOMAN, *arguments.split(), "--port", "0"], None, folder)

    def _timed(self, work: Callable[[], object], used: Callable[[], float] | None = None) -> float:
        clock = used or (time.process_time if self._by_cpu else time.perf_counter)
        start = clock()
        work()
        return clock() - start

    @contextmanager
    def _project(self, like: Path | None = None) -> Iterator[Path]:
        with TemporaryDirectory(dir=self._root) as name, chdir(name):
            if like:
                shutil.copytree(like, name, dirs_exist_ok=True)
            yield Path(name)
            edits = project_database("reviews", Path(name))
            for path in edits.parent.glob(f"{edits.name}*"):
                path.unlink()
