"""The scheduler's two halves: the driver's sends out what needs a model, and a worker's does it."""

import asyncio
from collections.abc import Awaitable, Sequence
from typing import Any, cast

from dragoman.cluster.dispatcher import Dispatcher
from dragoman.cluster.messages import Brief, Kind, Models
from dragoman.decision import Candidate, Decision, Verdict
from dragoman.deliberation.menu import Recipe
from dragoman.deliberation.rounds import all_or_none
from dragoman.deliberation.scheduler import Job, Scheduler
from dragoman.deliberation.supplier import Purchase
from dragoman.judge.base import Case
from dragoman.memory.keys import Query
from dragoman.settings import Settings


class DriverScheduler(Scheduler):
    """A segment that needs only what the workers have travels once. For any other, the driver asks
    the policy and makes the paid calls, and each local candidate and each verdict is an errand.
    """

    def __init__(self, *parts: Any, address: str, brief: Brief, sends_judge: bool) -> None:
        super().__init__(*parts)
        self._sent_engines = set(brief.settings.engines)
        self._sends_judge = sends_judge
        self.dispatcher = Dispatcher(address, brief, self._models)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self.dispatcher.close()

    async def _deliberate(self, job: Job) -> Decision:
        engines = tuple(dict.fromkeys(recipe.option.engine for recipe in job.menu.values()))
        if not (self._sends_judge and self._sent_engines.issuperset(engines)):
            return await super()._deliberate(job)
        case = job.case
        kind = Kind("decide", case.source, case.target, engines, job.plan.policy_name)
        decision: Decision = await self._send(kind, case, job)
        await self._remember(job.query, decision, {})
        return decision

    async def _make(
        self, purchase: Purchase, case: Case, recipe: Recipe, settings: Settings
    ) -> Candidate:
        if purchase.name not in self._sent_engines:
            return await super()._make(purchase, case, recipe, settings)
        kind = Kind("make", case.source, case.target, (purchase.name,), recipe.option.name)
        return cast(Candidate, await self._send(kind, case, case, recipe, settings))

    def _assess(self, case: Case) -> Awaitable[Sequence[Verdict]]:
        if not self._sends_judge:
            return super()._assess(case)
        return self._send(Kind("assess", case.source, case.target), case, case)

    def _send(self, kind: Kind, case: Case, *arguments: Any) -> asyncio.Future[Any]:
        return self.dispatcher.submit(kind, arguments, len(case.segment.text))

    def _models(self, kind: Kind) -> Models:
        queues = (self._queues[name] for name in kind.engines)
        return {each.name: dict(each.engine.models(kind.source, kind.target)) for each in queues}


class WorkerScheduler(Scheduler):
    def perform(self, kind: Kind, errands: Sequence[tuple[Any, ...]]) -> list[Any]:
        """The errands start together, and so share the engines' batches."""
        step: Any = {"decide": self._deliberate, "make": self._buy, "assess": self._assess}[
            kind.verb
        ]

        async def perform() -> list[Any]:
            return await all_or_none([step(*arguments) for arguments in errands])

        return asyncio.run_coroutine_threadsafe(perform(), self._loop).result()

    async def _buy(self, case: Case, recipe: Recipe, settings: Settings) -> Candidate:
        query = Query(case.segment, case.source, case.target)
        purchase = Purchase(self._queues[recipe.option.engine], query, is_draft=False)
        return await self._make(purchase, case, recipe, settings)
