"""The one `Translator` behind every API, with its queues, its budget and its store."""

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

from prometheus_client import Gauge

from dragoman.decision import Decision, Status
from dragoman.deliberation.costs import how_to_price, money
from dragoman.deliberation.course import Course
from dragoman.deliberation.scheduler import Job
from dragoman.engines.base import Engine
from dragoman.errors import DragomanError, UsageError
from dragoman.languages import ENGLISH, Language, parse_language
from dragoman.models.store import home
from dragoman.segment import Segment
from dragoman.server import languages, spending
from dragoman.server.access import Limits
from dragoman.server.metrics import Metrics
from dragoman.server.queue import Queue
from dragoman.server.refusals import Refusal, shutting_down
from dragoman.server.store import ClientStore
from dragoman.settings import Effort, Formality, Settings
from dragoman.translator import Translator

log = logging.getLogger("dragoman")

#: The segments of one large request that are in hand at once, so that large ones take turns too.
LARGE_WINDOW = 512
# Each takes memory for good, and with regions and scripts there is no end to them.
_MOST_COURSES = 20_000
# Weblate tries this pair before it accepts a server.
_FIRST_PAIR = ENGLISH, Language("de")


@dataclass(frozen=True)
class Way:
    """What a request may choose, besides its languages."""

    effort: Effort | None = None
    policy: str | None = None
    formality: Formality | None = None


class Service:
    """Making one is quick and needs no engine's key. `prepare` does the rest, or first use will."""

    def __init__(
        self, settings: Settings, limits: Limits | None = None, store_text: bool = False
    ) -> None:
        self.settings, self.limits = settings, limits or Limits()
        self.store_text = store_text
        self.queue, self.large_queue = Queue(self.limits.queue), Queue(self.limits.large_queue)
        self.budget = spending.DailyBudget(home() / spending.FILE_NAME, settings.max_cost)
        self.store = ClientStore(settings, store_text)
        self.metrics = Metrics()
        #: Apart from the loop's own threads, where small requests would wait behind them.
        self.large_reading = ThreadPoolExecutor(2, "reading")
        self.is_closed = False
        #: Since the server started.
        self.characters = 0
        self._translator: Translator | None = None
        self._making, self._warming = threading.Lock(), threading.Lock()
        self._courses: dict[tuple[Language, Language, Way], Course] = {}
        self._pairs: languages.Pairs | None = None
        # While it is held, the judge and the aligner get this same one.
        self._encoder: object = None
        for name, meaning, read in (
            ("queue_length", "Small requests in hand.", lambda: self.queue.length),
            ("large_queue_length", "Files and long texts.", lambda: self.large_queue.length),
            ("spent_today", "Spent on paid engines since midnight, UTC.", self.budget.spent_today),
            ("daily_cap", "The most that a day may cost.", lambda: self.budget.limit),
        ):
            Gauge(f"dragoman_{name}", meaning, registry=self.metrics.registry).set_function(read)

    @property
    def translator(self) -> Translator:
        if self._translator is None:
            with self._making:
                if self.is_closed:
                    raise shutting_down()
                self._translator = self._translator or self._make_translator()
        return self._translator

    @property
    def drafter(self) -> Engine:
        return self.translator.engines[self.settings.engines[0]]

    def prepare(self, with_encoder: bool = False) -> None:
        """Fetch and load what the owner asked for. No request can fetch a model afterwards.

        The encoder takes 600 MB, so unless it is asked for, it waits for the first text that
        needs it, or is loaded where the judge will score every usual request.
        """
        engines = self.translator.engines.values()
        try:
            for engine in engines:
                engine.may_fetch = True
            self._ready_pairs()
        finally:
            for engine in engines:
                engine.may_fetch = False
        self._pairs = None
        languages.detect([Segment("This loads the identifier.")], ())
        if with_encoder or self._judge_needs_encoder():
            self._load_encoder()

    def pairs(self) -> languages.Pairs:
        """It reads the disk now and then, since the owner may have fetched a model."""
        if (pairs := self._pairs) is None:
            pairs = self._pairs = languages.offered(self.drafter, self._named()[1])
        return pairs

    def course(self, source: Language, target: Language, way: Way) -> Course:
        key = source, target, way
        if key not in self._courses:
            if len(self._courses) >= _MOST_COURSES:
                raise UsageError(f"this server has met its limit of {_MOST_COURSES:,} pairs")
            course = self.translator.course(source, target, suggest=False, **vars(way))
            with self._warming:
                for name in course.models:
                    self.translator.engines[name].warm_up(source, target)
            self._courses[key] = course
        return self._courses[key]

    def is_ready(self, source: Language, target: Language, way: Way) -> bool:
        """Whether `course` would return at once."""
        return (source, target, way) in self._courses

    async def decide(
        self, jobs: Iterable[Job], is_large: bool, counts: bool = True
    ) -> list[Decision]:
        """If it `counts`, raises where the cap or an outage left a segment with no translation."""
        remaining = iter(jobs)
        pending: deque[asyncio.Future[Decision]] = deque()
        decisions: list[Decision] = []
        try:
            while True:
                if len(pending) <= LARGE_WINDOW // 2:
                    more = list(islice(remaining, LARGE_WINDOW // 2))
                    started = self.translator.submit(more, patient=is_large) if more else ()
                    pending += map(asyncio.wrap_future, started)
                if not pending:
                    return decisions
                decision = await pending.popleft()
                decisions.append(self.checked(decision) if counts else decision)
        finally:
            for future in pending:
                if not future.cancel():
                    future.exception()  # Or asyncio would log it as never retrieved.

    def checked(self, decision: Decision) -> Decision:
        """Count a decision, and make it fit for a client."""
        self.metrics.count([decision])
        self.characters += len(decision.source)
        if decision.status is Status.UNTRANSLATED:
            if decision.capped:
                raise self.cap_reached()
            if any(candidate.interrupted for candidate in decision.candidates):
                raise Refusal(502, f"cannot translate: {'; '.join(decision.reasons)}", libre=500)
        if decision.status is Status.REUSED and not (decision.approved or self.store_text):
            # That another client has just sent the same text is not this one's business.
            return replace(decision, status=Status.TRANSLATED)
        return decision

    def cap_reached(self, why: str = "is spent") -> Refusal:
        return Refusal(
            429,
            f"the server's daily cap of {money(self.budget.limit)} {why}: it renews at 00:00 UTC",
            deepl=456,
            retry_after=self.budget.seconds_to_tomorrow(),
        )

    def tidy(self) -> None:
        """Call this every `store.AGE_EVERY` seconds."""
        self.store.age()
        self._pairs = None

    def close(self) -> None:
        """Work that is still in hand fails. Closing twice does no harm."""
        self.is_closed = True
        with self._making:
            if self._translator:
                self._translator.close()
            self.store.close()
            self.budget.close()
        self.large_reading.shutdown(wait=False)

    def _make_translator(self) -> Translator:
        translator = Translator(settings=self.settings, store=self.store, budget=self.budget)
        try:
            if uncounted := translator.uncounted:
                advice = (
                    "use another" if uncounted[0] == "the judge" else how_to_price(uncounted[0])
                )
                raise UsageError(
                    f"the daily cap cannot hold, since {uncounted[0]} has no known price: {advice}"
                )
            if translator.is_paid:
                self.budget.check()
        except DragomanError:
            translator.close()
            raise
        for engine in translator.engines.values():
            engine.may_fetch = False
        return translator

    def _judge_needs_encoder(self) -> bool:
        if self.settings.judge not in (None, "auto"):
            return self.settings.judge == "full"
        # An engine that cannot list its pairs has readied none.
        unlisted = [self.translator.course(None, ENGLISH)] if self.drafter.pairs() is None else []
        return any(
            course.plan.is_thorough([recipe.option for recipe in course.menu.values()])
            for course in self._courses.values() or unlisted
        )

    def _load_encoder(self) -> None:
        from dragoman.alignment.contextual import ContextualAligner

        try:
            self._encoder = ContextualAligner().load()
        except DragomanError as error:
            log.warning("the encoder for scores and inline tags is not ready: %s", error)

    def _named(self) -> tuple[Language, list[Language]]:
        """The source and the targets that the owner named, on the command line or in a project."""
        settings, listed = self.settings, [t for each in self.settings.files for t in each.targets]
        source = settings.source if settings.source not in (None, "auto") else None
        targets = dict.fromkeys(map(parse_language, settings.targets or listed))
        return parse_language(source or ENGLISH), list(targets)

    def _ready_pairs(self) -> None:
        source, targets = self._named()
        self.translator.course(None, ENGLISH)  # This refuses a cap that cannot hold.
        for target in targets:
            self.course(source, target, Way())
        if targets or (at_hand := self.drafter.pairs()) is None:
            return
        if at_hand:
            self.drafter.may_fetch = False
            self.course(*(_FIRST_PAIR if _FIRST_PAIR in at_hand else at_hand[0]), Way())
            return
        log.info("no model is installed, so one is fetched for en to de: name others with --to")
        try:
            self.course(*_FIRST_PAIR, Way())
        except DragomanError as error:
            log.warning("nothing can be translated until `dragoman models fetch` is run: %s", error)
