"""The value policy: buy the candidate with the most expected gain for its cost, while any pays."""

import math
from dataclasses import dataclass
from statistics import NormalDist, fmean

from dragoman.decision import Severity, Verdict
from dragoman.deliberation.evidence import Ask, Evidence, Kind, Option, Stop
from dragoman.profile import Profile, log_odds

# A wider search seldom changes what a model wrote with more confidence than this.
_SEARCH_BELOW = 0.52
# While no candidate passes the checks, this many are tried whatever they cost.
_MOST_WHILE_UNSOUND = 4
# How many candidates' worth of weight the usual variety has beside a segment's own.
_PRIOR_WEIGHT = 0.5
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Value:
    profile: Profile

    def __call__(self, evidence: Evidence) -> Ask | Stop:
        remaining = evidence.remaining
        if free := next((option for option in remaining if _pays_its_time(option, evidence)), None):
            return Ask((free.name,))
        best = evidence.bought[evidence.best] if evidence.best else None
        if best is None or best.severity >= Severity.SUSPECT:
            if remaining and len(evidence.bought) < _MOST_WHILE_UNSOUND:
                return Ask((self._likeliest_rescue(evidence, remaining).name,))
            return Stop(evidence.best, "no candidate passed every check")

        for_sale = [option for option in remaining if option.cost]
        if not for_sale:
            searched = len(evidence.bought) > 1
            return Stop(
                evidence.best,
                "no further search was worth its time" if searched else "the draft raised no doubt",
            )
        gains = self._gains(evidence, best, for_sale)
        option = max(for_sale, key=lambda option: gains[option.name] / option.cost)
        gain, price = gains[option.name], self.profile.stopping.price * option.cost
        if gain > price:
            return Ask((option.name,))
        return Stop(
            evidence.best,
            f"no further candidate was worth its cost: {option.name} came closest "
            f"(expected gain {gain:.3f}, needed {price:.3f})",
        )

    def _gains(self, evidence: Evidence, best: Verdict, options: list[Option]) -> dict[str, float]:
        """How much each option is expected to improve on the best so far, in spreads."""
        stopping, scale = self.profile.stopping, self.profile.scale
        top = log_odds(best.score)
        # What the judge has seen in each sound candidate beyond its record, against the best one.
        surprises = [
            (log_odds(verdict.score) - top) / scale.advantage
            - self.profile.record(name, evidence.pair)
            for name, verdict in evidence.bought.items()
            if verdict and verdict.severity < Severity.SUSPECT
        ]
        usual, count = fmean(surprises), len(surprises)
        scatter = _PRIOR_WEIGHT * stopping.variety**2 + sum((s - usual) ** 2 for s in surprises)
        # The next one varies about `usual`, which is itself known from only `count` candidates.
        deviation = math.sqrt(scatter / (_PRIOR_WEIGHT + count - 1) * (1 + 1 / count))
        stakes = math.exp(min(stopping.stakes + stopping.stakes_by_score * top, 5))
        return {
            option.name: stakes
            * _mean_excess(usual + self.profile.record(option.name, evidence.pair), deviation)
            for option in options
        }

    def _likeliest_rescue(self, evidence: Evidence, remaining: list[Option]) -> Option:
        """An engine that has not yet had a try comes first."""
        tried = {option.engine for option in evidence.options if option.name in evidence.bought}
        return max(
            remaining,
            key=lambda o: (o.engine not in tried, self.profile.record(o.name, evidence.pair)),
        )


def _pays_its_time(option: Option, evidence: Evidence) -> bool:
    """A free engine is always asked, and searched once more where it doubts its first answer."""
    if option.cost:
        return False
    if option.kind is not Kind.SEARCH:
        return True
    answers = [
        evidence.bought[o.name]
        for o in evidence.options
        if o.engine == option.engine and o.name in evidence.bought
    ]
    if len(answers) != 1:
        return False
    (first,) = answers
    return (
        first is None
        or first.severity >= Severity.SUSPECT
        or first.evidence.get("confidence", 1) < _SEARCH_BELOW
    )


def _mean_excess(mean: float, deviation: float) -> float:
    """The mean of max(0, x), for x normally distributed."""
    z = mean / deviation
    return mean * _NORMAL.cdf(z) + deviation * _NORMAL.pdf(z)
