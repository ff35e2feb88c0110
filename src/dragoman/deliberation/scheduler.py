"""The long-lived scheduler: every segment deliberates on its own, and their calls share batches."""

import asyncio
import threading
from collections.abc import Awaitable, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from dragoman.decision import Candidate, Decision, Status, Verdict
from dragoman.deliberation.budget import Budget
from dragoman.deliberation.costs import FREE
from dragoman.deliberation.desk import Desk
from dragoman.deliberation.from_example import edit_example
from dragoman.deliberation.lane import PATIENT, Lane
from dragoman.deliberation.menu import Recipe
from dragoman.deliberation.order import make_candidate
from dragoman.deliberation.payments import PaidQueue
from dragoman.deliberation.reuse import objection, reused, without_engine
from dragoman.deliberation.rounds import Plan, deliberate
from dragoman.deliberation.store import Store
from dragoman.deliberation.supplier import EngineQueue, Purchase
from dragoman.engines.base import Engine
from dragoman.errors import DragomanError
from dragoman.judge.base import Case, Judge
from dragoman.memory.keys import Query
from dragoman.protection.codes import has_words
from dragoman.segment import Match, Usage
from dragoman.settings import Price, Settings

JUDGE_BATCH = 256


@dataclass(frozen=True, slots=True)
class Job:
    """One segment, with the candidates open to it and the way to choose among them."""

    case: Case
    menu: Mapping[str, Recipe]
    plan: Plan
    # As in its `Course`.
    setup: str
    suggest: bool

    @property
    def query(self) -> Query:
        return Query(self.case.segment, self.case.source, self.case.target, self.setup)

    @property
    def has_words(self) -> bool:
        return has_words(self.case.segment.prose)

    def case_with(self, examples: tuple[Match, ...]) -> Case:
        if not examples:
            return self.case
        return replace(self.case, segment=replace(self.case.segment, matches=examples))


@dataclass
class _Shared:
    """One deliberation, and how many callers still want it."""

    task: asyncio.Task[Decision]
    waiters: int = 0


class Scheduler:
    """Thread-safe. It owns the engines, and runs an event loop on a thread of its own."""

    def __init__(
        self,
        engines: Mapping[str, Engine],
        prices: Mapping[str, Price | None],
        judge: Judge,
        store: Store,
        budget: Budget,
    ) -> None:
        self._desk = Desk(store)
        self._budget = budget
        self._queues = {
            name: EngineQueue(name, engine)
            if engine.free and prices[name] == FREE
            else PaidQueue(name, engine, prices[name], budget, self._desk)
            for name, engine in engines.items()
        }
        self._judge = Lane(judge.assess, JUDGE_BATCH)
        self._in_flight: dict[tuple[Query, bool], _Shared] = {}
        self._tasks: set[asyncio.Task[Decision]] = set()
        self._closed = False
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="dragoman", daemon=True)
        self._thread.start()

    def submit(self, jobs: Sequence[Job], patient: bool = False) -> list[Future[Decision]]:
        """Start these. Cancelling a future withdraws its calls that have not yet been made.

        `patient` jobs give way to the others in every queue.
        """
        futures: list[Future[Decision]] = [Future() for _ in jobs]
        with self._lock:
            if self._closed:
                raise DragomanError("this translator is closed")
            self._loop.call_soon_threadsafe(self._start, jobs, futures, patient)
        return futures

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
        asyncio.run_coroutine_threadsafe(self._cancel_all(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        for queue in self._queues.values():
            queue.close()
        self._desk.close()
        self._judge.close(patience=30)

    def _start(self, jobs: Sequence[Job], futures: list[Future[Decision]], patient: bool) -> None:
        PATIENT.set(patient)  # Each task gets a copy of this callback's context.
        for job, future in zip(jobs, futures, strict=True):
            task = self._loop.create_task(self._decide(job))
            self._tasks.add(task)
            task.add_done_callback(partial(self._report, job, future))
            future.add_done_callback(partial(self._withdraw, task))

    def _report(self, job: Job, future: Future[Decision], task: asyncio.Task[Decision]) -> None:
        self._tasks.discard(task)
        self._budget.release(job.query)
        with suppress(InvalidStateError):  # The caller cancelled it first.
            if task.cancelled():
                future.set_exception(DragomanError("this translator is closed"))
            elif error := task.exception():
                future.set_exception(error)
            else:
                future.set_result(task.result())

    def _withdraw(self, task: asyncio.Task[Decision], future: Future[Decision]) -> None:
        if future.cancelled():
            with suppress(RuntimeError):  # The loop is closed, and the task with it.
                self._loop.call_soon_threadsafe(task.cancel)

    async def _cancel_all(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _decide(self, job: Job) -> Decision:
        if not job.has_words:
            return without_engine(job.query)
        if not job.menu:  # A person may have adapted it to the target's region.
            return reused(job.query, await self._desk.recall(job.query)) or without_engine(
                job.query
            )
        decision = await self._decide_once(job)
        if job.suggest and decision.needs_review and (found := await self._desk.similar(job.query)):
            return replace(decision, segment=replace(decision.segment, matches=found))
        return decision

    async def _decide_once(self, job: Job) -> Decision:
        """Equal segments that are in hand together share one deliberation."""
        # One that is in a hurry must not join one that waits at the back of a queue.
        key, segment = (job.query, PATIENT.get()), job.case.segment
        shared = self._in_flight.get(key)
        is_first = shared is None
        if shared is None:
            shared = self._in_flight[key] = _Shared(self._loop.create_task(self._resolve(job)))
        shared.waiters += 1
        try:
            decision = await asyncio.shield(shared.task)
        finally:
            shared.waiters -= 1
            if not shared.waiters:
                shared.task.cancel()
                del self._in_flight[key]
        if is_first:
            return decision
        if decision.status is Status.UNTRANSLATED:
            # It bought nothing itself, but its caller needs to know of a failure that may pass.
            failed = tuple(replace(c, usage=Usage()) for c in decision.candidates if c.interrupted)
            return replace(decision, segment=segment, candidates=failed, verdicts={}, drift=())
        return replace(decision, segment=segment, status=Status.REUSED)

    async def _resolve(self, job: Job) -> Decision:
        query = job.query
        recalled = await self._desk.recall(query)
        decision = reused(query, recalled) or await self._deliberate(job)
        if reason := objection(query, recalled):
            return replace(decision, reasons=(*decision.reasons, reason))
        return decision

    async def _deliberate(self, job: Job) -> Decision:
        query, purchases = job.query, dict[str, Purchase]()
        examples: tuple[Match, ...] | None = None
        made: list[Candidate] = []

        async def buy(name: str) -> Candidate:
            nonlocal examples
            recipe, case, is_draft = job.menu[name], job.case, not purchases
            purchase = purchases[name] = Purchase(
                self._queues[recipe.option.engine], query, is_draft, purchases.values()
            )
            with self._budget.drafting(query) if is_draft else nullcontext():
                if purchase.engine.takes_instructions or purchase.engine.edits_examples:
                    if examples is None:
                        examples = await self._desk.similar(query, as_examples=True)
                    case = job.case_with(examples)
                if purchase.engine.edits_examples:
                    return await edit_example(purchase, case, made[0])
                candidate = await self._make(purchase, case, recipe, job.plan.settings)
            made.append(candidate)
            return candidate

        options = tuple(recipe.option for recipe in job.menu.values())
        if editing := [each for each in options if self._queues[each.engine].engine.edits_examples]:
            examples = await self._desk.similar(query, as_examples=True)
            # Most segments have no example to edit, which is no failure of the engine.
            if not any(match.approved for match in examples):
                options = tuple(each for each in options if each not in editing)
        decision = await deliberate(job.case, options, job.plan, buy, self._assess)
        await self._remember(query, decision, purchases)
        return decision

    # A cluster's driver overrides `_deliberate` and these two, and its workers call them.

    async def _make(
        self, purchase: Purchase, case: Case, recipe: Recipe, settings: Settings
    ) -> Candidate:
        candidate = await make_candidate(purchase, case, recipe, settings)
        if candidate.failure and purchase.interrupted:
            candidate = replace(candidate, interrupted=True)
        return replace(candidate, capped=True) if purchase.capped else candidate

    def _assess(self, case: Case) -> Awaitable[Sequence[Verdict]]:
        return self._judge.submit(case)

    async def _remember(
        self, query: Query, decision: Decision, purchases: Mapping[str, Purchase]
    ) -> None:
        """A decision cut short is not kept, so it is taken up again, from its stored answers."""
        if decision.choice is None:
            # The checks rejected these. Replayed, they would leave it untranslated for ever.
            rejected = [each for each in purchases.values() if not each.interrupted]
            await self._desk.drop_answers([key for each in rejected for key in each.answers])
        elif not (decision.is_cut_short or decision.is_provisional):
            self._desk.store.keep(query, decision)
