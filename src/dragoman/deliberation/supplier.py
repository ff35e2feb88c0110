"""An engine behind its queue, and the calls that one candidate makes to it."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from dragoman.deliberation.lane import Lane
from dragoman.deliberation.plug_ins import CLOSING_SECONDS, PlugIn
from dragoman.engines.base import Engine, Request, Result
from dragoman.errors import DragomanError, EngineStoppedError
from dragoman.memory.keys import Query
from dragoman.segment import Usage

# A run ends at a spent quota or a refused key. A server lives on, and tries again after this.
_STOPPED_SECONDS = 300


class Supplier(Protocol):
    """What a candidate is made with."""

    name: str
    engine: Engine

    async def send(self, request: Request) -> Result: ...


class EngineQueue:
    """Pools the requests of every segment into one engine's batches."""

    def __init__(self, name: str, engine: Engine) -> None:
        self.name = name
        self.engine = engine
        self._lane: Lane[Any, Result] = Lane(self._serve, engine.batch_size, engine.concurrency)
        self._stopped, self._stopped_until = "", 0.0
        limit = engine.time_limit
        self._caller = PlugIn(engine, limit) if limit else engine

    async def send(self, request: Request, purchase: "Purchase") -> Result:
        engine = self.engine
        return await self._lane.submit(
            request, engine.batch_key(request), engine.batch_length(request)
        )

    def close(self) -> None:
        self._caller.close()
        # A local model's thread must leave native code before the interpreter ends.
        is_ours = self._caller is self.engine
        patience = 30 if is_ours else CLOSING_SECONDS / self.engine.concurrency
        self._lane.close(patience if self.engine.free else 0)

    def _serve(self, batch: Sequence[Any]) -> Sequence[Result]:
        """Different segments can share a sentence. It is translated, and counted, once."""
        distinct = list(dict.fromkeys(batch))
        results = dict(zip(distinct, self._call(distinct), strict=True))
        answers = []
        for request in batch:
            answers.append(results[request])
            results[request] = replace(results[request], usage=Usage())
        return answers

    def _call(self, requests: Sequence[Request]) -> Sequence[Result]:
        if time.monotonic() < self._stopped_until:
            raise EngineStoppedError(self._stopped)
        try:
            results = self._caller.translate(requests)
        except EngineStoppedError as error:
            self._stopped, self._stopped_until = str(error), time.monotonic() + _STOPPED_SECONDS
            raise
        except DragomanError:
            raise
        except Exception as error:  # A plug-in's own fault spoils its batch, not the run.
            return [Result(failure=f"{type(error).__name__}: {error}")] * len(requests)
        if not isinstance(results, Sequence) or not all(isinstance(r, Result) for r in results):
            return [Result(failure="its answer is not a list of Results")] * len(requests)
        if len(results) != len(requests):
            failure = f"gave {len(results)} answers to {len(requests)} requests"
            return [Result(failure=failure)] * len(requests)
        return results


class Purchase:
    """The supplier of one candidate. It notes how the calls went."""

    def __init__(
        self, queue: EngineQueue, query: Query, is_draft: bool, earlier: Iterable["Purchase"] = ()
    ) -> None:
        """`earlier` made the segment's other candidates, whose remedies this one may repeat."""
        self.name = queue.name
        self.engine = queue.engine
        self.query = query
        self.is_draft = is_draft
        #: The keys of the stored answers that it used.
        self.answers: list[bytes] = []
        #: Whether a call failed that might succeed another time.
        self.interrupted = False
        self.capped = False
        self._queue = queue
        same_engine = (each._searched for each in earlier if each._queue is queue)
        self._searched: dict[Request, Result] = next(same_engine, {})

    async def send(self, request: Request) -> Result:
        if self._searched and (known := self._searched.get(request)):
            return replace(known, usage=Usage())
        result = await self._queue.send(request, self)
        if result.failure is not None and not result.lasting:
            self.interrupted = True
        elif self.engine.searches and self.engine.free:
            self._searched[request] = result
        self.capped |= result.capped
        return result
