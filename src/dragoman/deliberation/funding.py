"""Whether a run may go ahead at what it would cost."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from dragoman.deliberation.budget import Budget
from dragoman.deliberation.costs import FREE, how_to_price, money, price_of
from dragoman.deliberation.estimate import CostEstimate, Estimator
from dragoman.deliberation.scheduler import Job
from dragoman.deliberation.store import Store
from dragoman.engines.base import Engine
from dragoman.errors import UsageError
from dragoman.judge.base import Judge
from dragoman.settings import Settings

log = logging.getLogger("dragoman")


class Funding:
    def __init__(
        self, settings: Settings, engines: Mapping[str, Engine], judge: Judge, budget: Budget
    ) -> None:
        self.prices = {name: price_of(name, engine, settings) for name, engine in engines.items()}
        self._stated = settings.prices
        self._engines = engines
        self._budget = budget
        self._noticed: set[str] = set()
        self._judge_is_paid = judge.is_paid
        if self._judge_is_paid and budget.cap is not None:
            raise UsageError("a cost cap cannot cover a paid judge's calls: use another judge")

    @property
    def is_paid(self) -> bool:
        return any(price not in (None, FREE) for price in self.prices.values())

    @property
    def uncounted(self) -> list[str]:
        unpriced = [name for name, price in self.prices.items() if price is None]
        return unpriced + ["the judge"] * self._judge_is_paid

    @property
    def cap_notice(self) -> str:
        limit = money(self._budget.limit)
        if self._budget.lost:
            kind = "default ceiling" if self._budget.cap is None else "cost cap"
            return (
                f"stopped at the {kind} of {limit}, of which {money(self._budget.lost)} went on "
                f"calls that were lost but may be billed ({self._budget.last_loss}): "
                "check the service, and run it again"
            )
        if self._budget.cap is None:
            return f"stopped at the default ceiling of {limit}: give --max-cost to spend more"
        if not self._budget.spent:
            return (
                f"the cost cap of {limit} is below the most that the next call can cost: raise it"
            )
        return f"stopped at the cost cap of {limit}: run it again to go on from there"

    def admit(self, names: Sequence[str]) -> None:
        """Refuse a cap that could not hold for these engines, or say what goes uncounted."""
        unpriced = [name for name in names if self.prices[name] is None]
        if self._budget.cap is None:
            for name in sorted(set(unpriced) - self._noticed):
                self._noticed.add(name)
                log.warning(
                    "%s has no known price, so its cost is neither counted nor limited: %s",
                    name,
                    how_to_price(name),
                )
            return
        if all(self.prices[name] == FREE for name in names):
            # The cap can only be meant for a server on this machine, so that is a paid gateway.
            unpriced = [n for n in names if not self._engines[n].free and n not in self._stated]
        if unpriced:
            raise UsageError(
                f"--max-cost cannot hold, since {unpriced[0]} has no known price: "
                f"{how_to_price(unpriced[0])}"
            )

    def estimate(self, jobs: Iterable[Job], store: Store) -> CostEstimate:
        if self._judge_is_paid:
            log.warning("the judge's calls are paid for, and are not in the estimate")
        return Estimator(self._engines, self.prices, store).run(jobs)

    def fund(self, jobs: Iterable[Job], store: Store) -> None:
        budget = self._budget
        estimate = Estimator(self._engines, self.prices, store, expected_only=True).run(jobs)
        if budget.cap is None and estimate.expected > max(budget.limit - budget.spent, 0):
            spent = f", of which {money(budget.spent)} is spent" if budget.spent else ""
            raise UsageError(
                f"this run is expected to cost {money(estimate.expected)}, past the default "
                f"ceiling of {money(budget.limit)}{spent}: allow it with --max-cost AMOUNT"
            )
        # An LLM's most is several times its likely cost. Under the default ceiling, setting that
        # aside would deny refinements to a run that was just found to fit.
        budget.set_aside(
            {
                query: likely if budget.cap is None else most
                for query, (likely, most) in estimate.drafts.items()
            }
        )
