"""Calling an engine that someone else wrote, which may hang or answer with anything."""

import contextvars
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

from dragoman.engines.base import Engine, Request, Result
from dragoman.remote.response import is_text
from dragoman.segment import Usage

#: Seconds for a plug-in to close, and then for its calls to end.
CLOSING_SECONDS = 2.0


class PlugIn:
    """A call that is given up cannot be stopped, so it keeps its place until it ends."""

    def __init__(self, engine: Engine, time_limit: float) -> None:
        self._engine, self._limit = engine, min(time_limit, threading.TIMEOUT_MAX)
        self._places = threading.Semaphore(engine.concurrency)
        self._overdue: set[Future[Any]] = set()

    def translate(self, requests: Sequence[Request]) -> Any:
        failure = f"no answer in {self._limit:g} s"
        is_stuck = len(self._overdue) >= self._engine.concurrency
        if is_stuck or not self._places.acquire(timeout=self._limit):
            return [Result(failure=f"{failure} to an earlier call", usage=Usage())] * len(requests)
        call = _started(self._engine.translate, requests)
        call.add_done_callback(lambda _: self._places.release())
        if not wait([call], self._limit).done:
            self._overdue.add(call)
            call.add_done_callback(self._overdue.discard)
            return [Result(failure=failure)] * len(requests)
        results = call.result()
        return list(map(_checked, results)) if isinstance(results, Sequence) else results

    def close(self) -> None:
        if wait([closing := _started(self._engine.close)], CLOSING_SECONDS).done:
            closing.result()


def _started(work: Callable[..., Any], *arguments: object) -> Future[Any]:
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:  # Such as a library's `sys.exit`.
            future.set_exception(RuntimeError(repr(error)))

    # With the caller's context, where the HTTP client finds its meter.
    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future


def _checked(result: Any) -> Any:
    if not isinstance(result, Result):
        return result
    usage, score = result.usage, result.log_probability
    if not isinstance(usage, Usage) or not all(
        _is_number(amount) and amount >= 0
        for amount in (usage.calls, usage.characters, usage.input_tokens, usage.output_tokens)
    ):
        return Result(failure="its usage is not a count of what it used")
    if result.failure is not None:
        is_told = is_text(result.failure) and result.failure
        return result if is_told else Result(failure=f"{result.failure!r}", usage=usage)
    if not is_text(result.text):
        return Result(failure="the answer has no text", usage=usage)
    if score is not None and not (_is_number(score) and score < 100):
        return Result(failure="its log-probability is not that of a text", usage=usage)
    return result


def _is_number(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except (TypeError, OverflowError):
        return False
