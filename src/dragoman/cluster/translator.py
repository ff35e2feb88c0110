"""The `Translator` whose models run on a cluster."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dragoman.cluster.connection import check_address
from dragoman.cluster.messages import Brief
from dragoman.cluster.scheduler import DriverScheduler
from dragoman.deliberation.costs import FREE
from dragoman.deliberation.scheduler import Scheduler
from dragoman.deliberation.window import WINDOW
from dragoman.engines.base import Engine
from dragoman.errors import need_extra
from dragoman.judge.base import Judge
from dragoman.languages import Language
from dragoman.models.store import home
from dragoman.settings import Price
from dragoman.translator import Translator

# Enough for more workers than one driver can feed.
_MOST_IN_HAND = 131_072


class ClusterTranslator(Translator):
    """A `Translator`, with the same arguments after the cluster's address.

    `address` is the head's `HOST:PORT`, `auto` for the cluster that runs on this machine, or
    `local` to start one. A program that has called `ray.init` keeps its connection instead.
    """

    _scheduler: DriverScheduler

    def __init__(
        self,
        address: str,
        target: str | Language | None = None,
        source: str | Language | None = None,
        **options: Any,
    ) -> None:
        need_extra("ray")
        check_address(address)
        self._address = address
        self._has_own_judge = options.get("judge") is not None
        super().__init__(target, source, **options)

    def _window(self) -> int:
        return min(WINDOW * self._scheduler.dispatcher.workers, _MOST_IN_HAND)

    def _open_scheduler(
        self,
        engines: Mapping[str, Engine],
        prices: Mapping[str, Price | None],
        judge: Judge,
        *rest: Any,
    ) -> Scheduler:
        settings = self.settings
        sent = [name for name, each in engines.items() if _can_leave(each, prices[name])]
        # An LLM judge needs a key, and has a rate limit.
        sends_judge = not (self._has_own_judge or (settings.judge or "").startswith("openai"))
        local = dict(settings.engine.get("local", {}))
        cores = local.pop("workers", 0) or 1
        brief = Brief(
            os.urandom(8).hex(),
            # A segment carries its terms, so the glossary's file is not needed.
            replace(
                settings,
                engines=tuple(sent),
                judge=settings.judge if sends_judge else "basic",
                engine={**settings.engine, "local": local},
                glossary=None,
                max_cost=None,
                files=(),
            ),
            Path(settings.profile).read_bytes() if settings.profile else None,
            Path.cwd(),
            home(),
            cores=cores,
            has_gpu=local.get("device") == "cuda",
        )
        return DriverScheduler(
            *(engines, prices, judge, *rest),
            address=self._address,
            brief=brief,
            sends_judge=sends_judge,
        )


def _can_leave(engine: Engine, price: Price | None) -> bool:
    """Whether it needs no money, and no examples from the memory."""
    wants_examples = engine.takes_instructions or engine.edits_examples
    return engine.free and price == FREE and not wants_examples
