"""The public `Translator`: a thin, thread-safe front on the scheduler."""

import threading
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from dragoman.charsets import is_encodable
from dragoman.decision import Decision
from dragoman.deliberation.budget import Budget
from dragoman.deliberation.course import Course, Courses, engines_for
from dragoman.deliberation.estimate import CostEstimate
from dragoman.deliberation.funding import Funding
from dragoman.deliberation.policies import make_plan
from dragoman.deliberation.rounds import Plan
from dragoman.deliberation.scheduler import Job, Scheduler
from dragoman.deliberation.store import RecentWork, Store
from dragoman.deliberation.window import WINDOW, in_order
from dragoman.detection import SAMPLE_CHARACTERS, detect_language
from dragoman.engines.base import Engine
from dragoman.engines.registry import create_engines
from dragoman.errors import UsageError
from dragoman.judge.base import Judge
from dragoman.judge.registry import create_judge
from dragoman.languages import Language, parse_language
from dragoman.memory.store import Memory
from dragoman.protection.codes import has_words, with_codes
from dragoman.protection.protector import Protector
from dragoman.remote.limiter import RateLimiter
from dragoman.segment import Segment
from dragoman.settings import Effort, Formality, Price, Settings, overridden

Passenger = TypeVar("Passenger")


class Translator:
    """Translates text. Make one and keep it: it holds the models, and threads share its batches.

    The arguments override `settings`. No file is read unless you pass `load_settings(path)`.

    `memory` is a file, True for the project's own, or False for none. By default there is one only
    if the settings name one or come from a file. A `store`, a `budget` and `limiters` (by engine)
    can be shared with other translators, and are not closed with this one.
    """

    def __init__(
        self,
        target: str | Language | None = None,
        source: str | Language | None = None,
        *,
        engines: str | Sequence[str] | None = None,
        effort: Effort | None = None,
        policy: str | None = None,
        settings: Settings | None = None,
        judge: Judge | None = None,
        memory: str | Path | bool | None = None,
        max_cost: float | None = None,
        store: Store | None = None,
        budget: Budget | None = None,
        limiters: Mapping[str, RateLimiter] | None = None,
    ) -> None:
        self.settings = overridden(
            settings or Settings(), engines=engines, effort=effort, policy=policy, max_cost=max_cost
        )
        named = [_one_language(target)] if target else self.settings.targets
        self._targets = list(dict.fromkeys(map(parse_language, named)))
        self.source = _language(source, self.settings.source)
        self._plans: dict[tuple[str | None, ...], Plan] = {}
        self._plan(None, None)
        self.budget = budget or Budget(self.settings.max_cost)
        with ExitStack() as owned:
            protector = Protector(self.settings)
            ready = create_engines(self.settings, limiters)
            #: By the names that the settings give them.
            self.engines: Mapping[str, Engine] = ready
            if judge is None:
                judge = create_judge(self.settings)
                owned.callback(judge.close)
            self._courses = Courses(self.settings, ready, judge, protector)
            self._funding = Funding(self.settings, ready, judge, self.budget)
            if store is None and (store := _open_memory(memory, self.settings)):
                owned.enter_context(store)
            self.memory = store if isinstance(store, Memory) else None
            self._store = store or RecentWork()
            self._scheduler = self._open_scheduler(
                ready, self._funding.prices, judge, self._store, self.budget
            )
            owned.callback(self._scheduler.close)
            self._owned = owned.pop_all()
        self._finalizer = weakref.finalize(self, _close_unasked, self._owned)

    @property
    def targets(self) -> list[Language]:
        """The languages to translate into. Text goes into the first, and files into each."""
        if not self._targets:
            raise UsageError("no target language: give one with --to")
        return self._targets

    @property
    def is_paid(self) -> bool:
        """Whether any engine has a price, so that a run should be funded first."""
        return self._funding.is_paid

    @property
    def uncounted(self) -> list[str]:
        """What may cost money that no cap can count: engines with no price, and "the judge"."""
        return self._funding.uncounted

    @property
    def cap_notice(self) -> str:
        """What to tell a user when a decision is `capped`."""
        return self._funding.cap_notice

    def translate(
        self,
        texts: str | Segment | Iterable[str | Segment],
        *,
        target: str | Language | None = None,
        source: str | Language | None = None,
        effort: Effort | None = None,
        policy: str | None = None,
    ) -> list[Decision]:
        """A decision for each text, in order. One source language is detected for all of them."""
        segments = list(_segments(texts))
        known = _language(source, self.source) or detect_source(segments)
        course = self.course(known, target, effort=effort, policy=policy)
        jobs: Iterable[Job] = map(course.job, segments)
        if self.is_paid:
            self.fund(jobs := list(jobs))
        return list(self.run(jobs, chunk=WINDOW // 2))

    def stream(
        self,
        texts: Iterable[str | Segment],
        *,
        target: str | Language | None = None,
        source: str | Language | None = None,
        effort: Effort | None = None,
        policy: str | None = None,
    ) -> Iterator[Decision]:
        """Like `translate`, for input of any length. Decisions come in order, as they are made."""
        known = _language(source, self.source)
        if known is None:
            raise UsageError("a stream needs its source language: pass source=")
        course = self.course(known, target, effort=effort, policy=policy)
        return self.run(map(course.job, _segments(texts)))

    def course(
        self,
        source: Language | None,
        target: str | Language | None = None,
        *,
        effort: Effort | None = None,
        policy: str | None = None,
        formality: Formality | None = None,
        suggest: bool = True,
    ) -> Course:
        """Ready the engines for a pair, fetching a model if need be.

        `source` is None for text that has no words, and so needs no engine. Turn `suggest` off
        where nobody will see the memory's matches for segments that need review.
        """
        into = _one_language(target) if target else self.targets[0]
        plan = self._plan(effort, policy, formality)
        self._funding.admit(engines_for(plan))
        return replace(self._courses.get(source, into, plan), suggest=suggest)

    def estimate(self, jobs: Iterable[Job]) -> CostEstimate:
        """The expected and the worst cost of what the memory lacks. No engine is called."""
        return self._funding.estimate(jobs, self._store)

    def fund(self, jobs: Iterable[Job]) -> None:
        """Set aside the money for these drafts. With no cap, refuse a run past the ceiling."""
        self._funding.fund(jobs, self._store)

    def submit(self, jobs: Sequence[Job], patient: bool = False) -> list[Future[Decision]]:
        """Start these, without waiting. `patient` jobs, such as a file's, give way to others."""
        return self._scheduler.submit(jobs, patient)

    def run(
        self,
        items: Iterable[Job | Passenger],
        chunk: int = 1,
        on_decided: Callable[[], object] | None = None,
        patience: int | None = None,
    ) -> Generator[Decision | Passenger, None, None]:
        """Turn each job into its decision, in order. Other items ride along untouched.

        `on_decided` is called from another thread as each job ends, which is in any order. With
        `patience`, the jobs are patient, and only so many are in hand at once.
        """

        def start(batch: list[Job | Passenger]) -> list[Future[Decision] | Passenger]:
            jobs = [item for item in batch if isinstance(item, Job)]
            futures = self.submit(jobs, patient=patience is not None)
            if on_decided:
                for future in futures:
                    future.add_done_callback(lambda _: on_decided())
            started = iter(futures)
            return [next(started) if isinstance(item, Job) else item for item in batch]

        return in_order(items, start, chunk, patience or self._window())

    def close(self) -> None:
        if self._finalizer.detach():
            self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_scheduler(
        self,
        engines: Mapping[str, Engine],
        prices: Mapping[str, Price | None],
        judge: Judge,
        store: Store,
        budget: Budget,
    ) -> Scheduler:
        return Scheduler(engines, prices, judge, store, budget)

    def _window(self) -> int:
        """How many items of a stream are in hand at once."""
        return WINDOW

    def _plan(
        self, effort: Effort | None, policy: str | None, formality: Formality | None = None
    ) -> Plan:
        key = effort, policy, formality
        if key not in self._plans:
            settings = overridden(self.settings, effort=effort, policy=policy, formality=formality)
            self._plans.setdefault(key, make_plan(settings))
        return self._plans[key]


def detect_source(segments: Iterable[Segment]) -> Language | None:
    """None if there is no prose."""
    return detect_language(sample) if (sample := prose_sample(segments)) else None


def prose_sample(segments: Iterable[Segment]) -> str:
    """The first few thousand characters that have words, without codes."""
    sample: list[str] = []
    size = 0
    for segment in segments:
        prose = with_codes(segment).prose
        if has_words(prose):
            sample.append(prose)
            size += len(prose)
            if size >= SAMPLE_CHARACTERS:
                break
    return "\n".join(sample)[:SAMPLE_CHARACTERS]


def _close_unasked(owned: ExitStack) -> None:
    # The garbage collector runs anywhere, even on a thread of ours that closing would wait for.
    if threading.current_thread().daemon:
        threading.Thread(target=owned.close, daemon=False).start()
    else:
        owned.close()


def _open_memory(choice: str | Path | bool | None, settings: Settings) -> Memory | None:
    if isinstance(choice, str | Path):
        return Memory(choice)
    wanted = bool(settings.memory or settings.folder) if choice is None else choice
    return Memory.of_project(settings) if wanted and not settings.no_memory else None


def _language(*choices: str | Language | None) -> Language | None:
    given = next((choice for choice in choices if choice is not None), None)
    return None if given is None or given == "auto" else _one_language(given)


def _one_language(given: Any) -> Language:
    if not isinstance(given, str | Language):
        raise UsageError(f"give one language, such as 'de', not a {type(given).__name__}")
    return parse_language(given)


def _segments(texts: Any) -> Iterator[Segment]:
    if isinstance(texts, Mapping):
        raise UsageError("a mapping cannot be translated: pass its values")
    is_several = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    return map(_segment, texts if is_several else [texts])


def _segment(text: Any) -> Segment:
    segment = Segment(text) if isinstance(text, str) else text
    if not isinstance(segment, Segment):
        raise UsageError(f"only text can be translated, not {type(text).__name__}")
    if not is_encodable(segment.text):
        raise UsageError("the text holds half of a surrogate pair, so it was not decoded properly")
    return segment
