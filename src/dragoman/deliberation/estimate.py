"""What a run would cost, found by making its candidates with engines that are never called."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice

from dragoman.deliberation.attempts import MOST_PAID_ATTEMPTS
from dragoman.deliberation.costs import FREE, cost_of, how_to_price, money
from dragoman.deliberation.foreseeing import stand_in_notes
from dragoman.deliberation.menu import Recipe
from dragoman.deliberation.order import make_candidate
from dragoman.deliberation.payments import call_key, replayed
from dragoman.deliberation.reuse import reused
from dragoman.deliberation.scheduler import Job
from dragoman.deliberation.store import Store
from dragoman.engines.base import Engine, Request, Result
from dragoman.languages import Language
from dragoman.memory.keys import Query
from dragoman.segment import Usage
from dragoman.settings import Price

# What a policy that weighs each call buys from paid engines beyond the draft, on average.
_FURTHER_CALLS = 2
# The policies that always buy the first so many options.
_FIXED = {"draft": 1, "max-routing": 2, "all": None}
_CHUNK = 256


@dataclass
class CostEstimate:
    """Only what the memory lacks is counted."""

    segments: int = 0
    #: Those that are not in the memory, nor repeats, nor without words.
    new_segments: int = 0
    #: By engine and target, for the engines that are not free.
    expected_usage: defaultdict[tuple[str, Language], Usage] = field(
        default_factory=lambda: defaultdict(Usage)
    )
    worst_usage: defaultdict[tuple[str, Language], Usage] = field(
        default_factory=lambda: defaultdict(Usage)
    )
    #: The engines in use that have no known price, and so are not in the sums.
    unpriced: set[str] = field(default_factory=set)
    #: Each paid draft's likely cost, and its most.
    drafts: dict[Query, tuple[float, float]] = field(default_factory=dict, repr=False)

    @property
    def expected(self) -> float:
        return sum(usage.cost for usage in self.expected_usage.values())

    @property
    def worst(self) -> float:
        return sum(usage.cost for usage in self.worst_usage.values())

    def lines(self) -> list[str]:
        lines = [f"segments: {self.segments:,}, of which {self.new_segments:,} to translate"]
        for (name, target), worst in self.worst_usage.items():
            expected, priced = self.expected_usage[name, target], name not in self.unpriced
            lines.append(
                f"  {name} into {target}: expected {_describe(expected, priced)}; "
                f"at worst {_describe(worst, priced)}"
            )
        if self.unpriced and not self.worst:
            lines.append("expected cost: unknown; worst cost: unknown")
        else:
            lines.append(f"expected cost: {money(self.expected)}; worst cost: {money(self.worst)}")
        lines += [f"{name} has no known price: {how_to_price(name)}" for name in self.unpriced]
        return lines


def _describe(usage: Usage, priced: bool) -> str:
    counts = {
        "calls": usage.calls,
        "characters": usage.characters,
        "tokens in": usage.input_tokens,
        "tokens out": usage.output_tokens,
    }
    used = (
        ", ".join(f"{count:,.0f} {unit}" for unit, count in counts.items() if count) or "no calls"
    )
    return f"{money(usage.cost)} ({used})" if priced else used


@dataclass
class _DryRun:
    """A supplier that counts the calls for which there is no stored answer."""

    name: str
    engine: Engine
    store: Store
    counted: set[bytes]
    likely: Usage = field(default_factory=Usage)
    most: Usage = field(default_factory=Usage)
    # The most, if every translation is rejected and asked for again.
    worst: Usage = field(default_factory=Usage)

    async def send(self, request: Request) -> Result:
        key = call_key(self.name, self.engine, request)
        if stored := self.store.recall_answers([key])[0]:
            return replayed(stored)
        if key not in self.counted:
            self.counted.add(key)
            most = self.engine.most_usage(request)
            self.likely += self.engine.likely_usage(request)
            self.most += most
            if request.question:  # The answer is read again with each translation.
                self.worst += most + Usage(input_tokens=most.output_tokens * MOST_PAID_ATTEMPTS)
            else:
                self.worst += _times(most, MOST_PAID_ATTEMPTS)
        # A stand-in of an analysis's usual length, and another for each question.
        return Result(key.hex() * 10) if request.question else Result(failure="a dry run")


class Estimator:
    """For one estimate. It is quicker with `expected_only`, but its worst is then too low."""

    def __init__(
        self,
        engines: Mapping[str, Engine],
        prices: Mapping[str, Price | None],
        store: Store,
        expected_only: bool = False,
    ) -> None:
        self._engines = engines
        self._prices = prices
        self._store = store
        self._expected_only = expected_only
        self._estimate = CostEstimate()
        self._seen: set[Query] = set()
        self._counted: set[bytes] = set()

    def run(self, jobs: Iterable[Job]) -> CostEstimate:
        remaining = iter(jobs)
        # On a thread of its own, since the caller's may be running an event loop already.
        with ThreadPoolExecutor(1) as thread:
            while chunk := list(islice(remaining, _CHUNK)):
                thread.submit(asyncio.run, self._count(chunk)).result()
        return self._estimate

    async def _count(self, jobs: Sequence[Job]) -> None:
        self._estimate.segments += len(jobs)
        new = {job.query: job for job in jobs if job.menu and job.has_words}
        queries = [query for query in new if query not in self._seen]
        self._seen.update(queries)
        for query, recalled in zip(queries, self._store.recall(queries), strict=True):
            if not reused(query, recalled):
                self._estimate.new_segments += 1
                await self._count_job(new[query])

    async def _count_job(self, job: Job) -> None:
        estimate, examples = self._estimate, None
        for position, (recipe, share) in enumerate(self._shares(job)):
            name = recipe.option.engine
            engine, price = self._engines[name], self._prices[name]
            if not self._is_counted(name) or (self._expected_only and not share):
                continue
            if engine.takes_instructions and examples is None:
                examples = self._store.similar(job.query, as_examples=True)
            run = _DryRun(name, engine, self._store, self._counted)
            case = job.case_with(examples if examples and engine.takes_instructions else ())
            await make_candidate(run, case, recipe, job.plan.settings, stand_in_notes)
            likely, worst = (replace(u, cost=cost_of(u, price)) for u in (run.likely, run.worst))
            estimate.expected_usage[name, case.target] += _times(likely, share)
            estimate.worst_usage[name, case.target] += worst
            if price is None:
                estimate.unpriced.add(name)
            if position == 0 and likely.cost:
                # Where there is something to lose, a draft may well need its second try.
                most = run.worst if case.segment.codes or case.segment.terms else run.most
                estimate.drafts[job.query] = likely.cost, cost_of(most, price)

    def _shares(self, job: Job) -> list[tuple[Recipe, float]]:
        """Each option that the policy could buy, and how much of it is expected."""
        recipes = list(job.menu.values())
        if job.plan.policy_name in _FIXED:
            return [(recipe, 1.0) for recipe in recipes[: _FIXED[job.plan.policy_name]]]
        shares, left = [(recipes[0], 1.0)], float(_FURTHER_CALLS)
        for recipe in recipes[1:]:
            if self._is_counted(recipe.option.engine):
                calls = 2 if recipe.question else 1
                shares.append((recipe, min(left / calls, 1.0)))
                left = max(left - calls, 0.0)
        return shares

    def _is_counted(self, name: str) -> bool:
        return not self._engines[name].free or self._prices[name] != FREE


def _times(usage: Usage, factor: float) -> Usage:
    counts = usage.calls, usage.characters, usage.input_tokens, usage.output_tokens
    calls, characters, read, written = (round(count * factor) for count in counts)
    return Usage(calls, characters, read, written, usage.cost * factor)
