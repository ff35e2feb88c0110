"""A paid engine's queue: look for the answer, reserve its most, call, store, settle."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from dragoman.deliberation.budget import Budget, Reservation
from dragoman.deliberation.costs import FREE, cost_of
from dragoman.deliberation.desk import Desk
from dragoman.deliberation.store import RecentWork
from dragoman.deliberation.supplier import EngineQueue, Purchase
from dragoman.engines.base import Engine, Request, Result
from dragoman.memory.database import MemoryFullError
from dragoman.memory.keys import PaidAnswer, Query, digest
from dragoman.remote.meter import Meter
from dragoman.segment import Usage
from dragoman.settings import Price

log = logging.getLogger("dragoman")

# On closing, how long calls in flight get to come back, and how much of that passes in silence.
_CLOSING_SECONDS, _SILENT_SECONDS = 3.0, 0.5
# How often a call goes back to wait for money, when a retry needs more than it holds.
_MOST_TURNS = 5


def call_key(name: str, engine: Engine, request: Request) -> bytes:
    models = sorted(engine.models(request.source, request.target).items())
    return digest(name, models, engine.wording(request))


def replayed(answer: PaidAnswer) -> Result:
    return Result(answer.text, log_probability=answer.log_probability, usage=Usage())


@dataclass
class _Call:
    request: Request
    key: bytes
    query: Query
    most: Usage
    # None where the engine has no price.
    reservation: Reservation | None
    # Set where an attempt needed this much, and the budget could not give it at once.
    needs: Usage | None = None
    _taken: threading.Lock = field(default_factory=threading.Lock)

    def claim(self) -> bool:
        """True once: for the engine's thread, or else for a caller that gave up. It must settle."""
        return self._taken.acquire(blocking=False)


class PaidQueue(EngineQueue):
    """Answers are stored and settled on the engine's thread, even if nobody waits for them."""

    def __init__(
        self, name: str, engine: Engine, price: Price | None, budget: Budget, desk: Desk
    ) -> None:
        super().__init__(name, engine)
        self._price = price
        self._budget = budget
        self._desk = desk
        self._in_flight: dict[bytes, asyncio.Event] = {}
        # Above 1 once a server has billed more than a call's most, as one with a hidden prompt can.
        self._overrun = 1.0
        self._is_closing = self._is_store_full = False
        self._batches_out = 0
        self._returned = threading.Condition()

    async def send(self, request: Request, purchase: Purchase) -> Result:
        key = call_key(self.name, self.engine, request)
        while twin := self._in_flight.get(key):
            await twin.wait()
        self._in_flight[key] = asyncio.Event()
        try:
            stored = await self._desk.recall_answer(key)
            result = replayed(stored) if stored else await self._buy(request, key, purchase)
        finally:
            self._in_flight.pop(key).set()
        if result.failure is None:
            purchase.answers.append(key)
        return result

    def close(self) -> None:
        """A call that has left is paid for in any case, so its answer is worth a short wait."""
        self._is_closing = True
        is_worth_it = self._price != FREE and not isinstance(self._desk.store, RecentWork)
        if is_worth_it and not self._wait_for_calls(_SILENT_SECONDS):
            log.info("waiting a moment for answers that %s may bill", self.name)
            self._wait_for_calls(_CLOSING_SECONDS - _SILENT_SECONDS)
        super().close()

    def _wait_for_calls(self, seconds: float) -> bool:
        with self._returned:
            return self._returned.wait_for(lambda: not self._batches_out, seconds)

    async def _buy(self, request: Request, key: bytes, purchase: Purchase) -> Result:
        usage, most = Usage(), self.engine.most_usage(request)
        for _ in range(_MOST_TURNS):
            amount = self._cost(most) * self._overrun
            reservation = self._budget.reserve(amount, purchase.is_draft) if amount else None
            call = _Call(request, key, purchase.query, most, reservation)
            try:
                if reservation and not await asyncio.wrap_future(reservation.granted):
                    break
                result = await self._lane.submit(call, self.engine.batch_key(request))
            finally:
                if call.claim():
                    self._settle(call, 0.0)
            usage += result.usage
            if call.needs is None:
                return replace(result, usage=usage)
            most = call.needs
        failure = "the cost cap leaves no money for it"
        if self._budget.last_loss:
            failure += f", after calls were lost ({self._budget.last_loss})"
        return Result(failure=failure, usage=usage, capped=True)

    def _serve(self, batch: Sequence[_Call]) -> Sequence[Result]:
        with self._returned:
            self._batches_out += 1
        try:
            calls = iter(batch)
            parts = self.engine.parts([call.request for call in batch])
            return [r for part in parts for r in self._serve_part(list(islice(calls, len(part))))]
        finally:
            with self._returned:
                self._batches_out -= 1
                self._returned.notify_all()

    def _serve_part(self, batch: Sequence[_Call]) -> Sequence[Result]:
        # What could not be kept would be paid for again, as the output is unlikely to fit either.
        if self._is_store_full and self._price != FREE and not self._keep([]):
            failure = "not bought, since the memory has no room for it: make room, and run again"
            return [Result(failure=failure, usage=Usage())] * len(batch)
        claimed = [call.claim() for call in batch]
        calls = [call for call, ours in zip(batch, claimed, strict=True) if ours]
        results = iter(self._pay_for(calls) if calls else ())
        return [next(results) if ours else Result(failure="withdrawn") for ours in claimed]

    def _pay_for(self, calls: Sequence[_Call]) -> list[Result]:
        most = sum((call.most for call in calls), Usage())
        meter = Meter(most, lambda total: self._afford(calls, total))
        results: Sequence[Result] = [Result(failure="not sent", usage=Usage())] * len(calls)
        try:
            if self._afford(calls, most):
                with meter.running():
                    results = self._call([call.request for call in calls])
            else:
                meter.refused = most
            self._keep(
                [
                    (call.query, PaidAnswer(call.key, result.text, result.log_probability))
                    for call, result in zip(calls, results, strict=True)
                    if result.failure is None
                ]
            )
        finally:
            costs = self._costs(calls, results, meter)
            for call, cost in zip(calls, costs, strict=True):
                self._settle(call, cost)
        for call, result in zip(calls, results, strict=True):
            if meter.refused and result.failure:
                call.needs = meter.refused if len(calls) == 1 else call.most
        return [
            replace(result, usage=replace(result.usage, cost=cost))
            for result, cost in zip(results, costs, strict=True)
        ]

    def _keep(self, answers: Sequence[tuple[Query, PaidAnswer]]) -> bool:
        try:
            self._desk.store.keep_answers(answers)
        except MemoryFullError:
            self._is_store_full = True
            return False
        self._is_store_full = False
        return True

    def _afford(self, calls: Sequence[_Call], total: Usage) -> bool:
        """It cannot wait: the money that it would wait for may be held by calls behind it."""
        if self._is_closing:
            return False
        held = [call.reservation for call in calls if call.reservation]
        extra = self._cost(total) * self._overrun - sum(each.amount for each in held)
        return not held or extra <= 1e-12 or self._budget.extend(held[0], extra)

    def _costs(
        self, calls: Sequence[_Call], results: Sequence[Result], meter: Meter
    ) -> list[float]:
        """What the engine reported, and the most for what it may be billed unseen."""
        billed = [self._cost(result.usage) for result in results]
        mosts = [self._cost(call.most) for call in calls]
        if not sum(mosts):
            return billed
        expected = max(sum(mosts), self._cost(meter.answered))
        self._overrun = max(self._overrun, sum(billed) / expected)
        if not meter.used:  # A plug-in with a client of its own.
            return [
                cost or (most if result.usage.calls else 0.0)
                for cost, most, result in zip(billed, mosts, results, strict=True)
            ]
        lost = self._cost(meter.lost)
        if lost and meter.fault:
            self._budget.note_loss(lost, meter.fault)
        unseen = lost + (0.0 if any(billed) else self._cost(meter.answered))
        return [cost + unseen * most / sum(mosts) for cost, most in zip(billed, mosts, strict=True)]

    def _settle(self, call: _Call, cost: float) -> None:
        if call.reservation:
            self._budget.settle(call.reservation, cost)

    def _cost(self, usage: Usage) -> float:
        return cost_of(usage, self._price)
