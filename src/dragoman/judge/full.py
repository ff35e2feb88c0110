"""The full judge: hard checks, the estimator, consensus, and each engine's record."""

import copy
import hashlib
import logging
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from dragoman.decision import Fault, Severity, Verdict, worst
from dragoman.judge.base import Case, Judge
from dragoman.judge.basic import basic_verdicts
from dragoman.judge.consensus import consensus
from dragoman.judge.faults import faults_of, penalised
from dragoman.judge.scoring import Pair, ScoreCache
from dragoman.profile import Profile, from_log_odds, log_odds

if TYPE_CHECKING:
    from dragoman.judge.estimator import Estimate, Estimator

log = logging.getLogger("dragoman")

_ESTIMATOR_NOTES = Path(__file__).with_name("weights") / "estimator.json"
# The advantage for a unit of mean log-probability, among one model's own candidates.
_CONFIDENCE_WEIGHT = 2.0
# The estimator cannot know the terms and the style that a project's translators have settled on.
_KINSHIP_WEIGHT = 0.5
# A name or a code that rightly stays as it is. The estimator would take it for untranslated.
_KEPT_SCORE = 0.99
_MOST_VOTES = 8
# At fetching the encoder, for a server or a long run.
_SECONDS_BETWEEN_TRIES = 300


class FullJudge(Judge):
    """A score is the chance that people would not rate the translation among the worst fifth.

    With `always`, the estimator runs even where a case is not `thorough`, and must be had.
    """

    def __init__(
        self, profile: Profile, always: bool, estimator: "Estimator | None" = None
    ) -> None:
        self.profile = profile
        self._always = always
        self._estimator = estimator
        self._estimates = ScoreCache(self._estimate)
        self._next_try = 0.0
        self.revision = hashlib.sha256(_ESTIMATOR_NOTES.read_bytes()).hexdigest()

    def using(self, profile: Profile) -> "FullJudge":
        """The same judge with another profile. They share their estimates."""
        other = copy.copy(self)
        other.profile = profile
        return other

    def assess(self, cases: Sequence[Case]) -> list[list[Verdict]]:
        wanted = [self._always or case.thorough for case in cases]
        estimates = iter(
            self._estimates_if_possible([c for c, w in zip(cases, wanted, strict=True) if w])
        )
        verdicts = []
        for case, is_wanted in zip(cases, wanted, strict=True):
            found = next(estimates, None) if is_wanted else None
            made = self._verdicts(case, found) if found else basic_verdicts(case)
            if is_wanted and found is None:
                made = [replace(verdict, provisional=True) for verdict in made]
            verdicts.append(made)
        return verdicts

    def _estimates_if_possible(self, cases: list[Case]) -> list[list["Estimate"]]:
        if not cases or time.monotonic() < self._next_try:
            return []
        from dragoman.models.hub import HubFaultError, HubRefusedError

        try:
            return self._estimates.scores(cases)
        except (HubFaultError, HubRefusedError) as error:
            if self._always:
                raise
            log.warning("segments go unscored, as the judge's encoder is out of reach: %s", error)
            self._next_try = time.monotonic() + _SECONDS_BETWEEN_TRIES
            return []

    def _estimate(self, pairs: Sequence[Pair]) -> list["Estimate"]:
        if self._estimator is None:
            from dragoman.judge.estimator import Estimator

            self._estimator = Estimator()
        return self._estimator.estimate([(pair.source, pair.translation) for pair in pairs])

    def _verdicts(self, case: Case, estimates: list["Estimate"]) -> list[Verdict]:
        scale = self.profile.scale
        faults = faults_of(case)
        evidence = self._evidence(case, estimates, faults)
        advantages = self._advantages(case, evidence)
        # The leader is scored by its own estimate, so that a poor rival cannot drag it down.
        sound = [worst(found) < Severity.SUSPECT for found in faults]
        leader = max(range(len(faults)), key=lambda index: (sound[index], advantages[index]))
        level = scale.intercept + scale.quality * log_odds(estimates[leader].quality)
        verdicts = []
        for candidate, found, signals, advantage in zip(
            case.candidates, faults, evidence, advantages, strict=True
        ):
            if (
                not found
                and candidate.text.strip() == case.segment.text.strip()
                and len(faults) == 1
            ):
                verdicts.append(Verdict(_KEPT_SCORE, scored=False))
                continue
            score = from_log_odds(level + scale.advantage * (advantage - advantages[leader]))
            low = score < scale.review_below
            doubts = [Fault(Severity.DOUBT, "the estimator rates it low")] if low else []
            verdicts.append(Verdict(penalised(score, found), (*found, *doubts), signals))
        return verdicts

    def _evidence(
        self, case: Case, estimates: list["Estimate"], faults: list[tuple[Fault, ...]]
    ) -> list[dict[str, float]]:
        agreement = consensus(case.candidates, faults)
        evidence = []
        for candidate, estimate, agreed in zip(case.candidates, estimates, agreement, strict=True):
            signals = {
                "estimate": estimate.quality,
                "preference": estimate.preference,
                "consensus": agreed,
                "confidence": candidate.confidence,
                "kinship": candidate.kinship or None,
                "record": self.profile.record(candidate.name, case.pair) or None,
            }
            evidence.append({name: value for name, value in signals.items() if value is not None})
        return evidence

    def _advantages(self, case: Case, evidence: list[dict[str, float]]) -> list[float]:
        blend = self.profile.blend
        # The only candidate that passes the checks has no voter, and is not to lose by that.
        unopposed = max(signals.get("consensus", 0) for signals in evidence)
        votes = consensus_votes(case)
        return [
            blend.preference * signals["preference"]
            + blend.consensus * votes * signals.get("consensus", unopposed)
            + signals.get("record", 0)
            + _KINSHIP_WEIGHT * signals.get("kinship", 0)
            + _CONFIDENCE_WEIGHT * sureness
            for signals, sureness in zip(evidence, _sureness(case), strict=True)
        ]


def consensus_votes(case: Case) -> int:
    """Consensus says little between two candidates, and more with each further one."""
    return min(len(case.candidates) - 1, _MOST_VOTES)


def _sureness(case: Case) -> list[float]:
    """Each candidate's log-probability less its own model's mean: models cannot be compared."""
    by_engine: dict[str, list[float]] = {}
    for candidate in case.candidates:
        if candidate.confidence:
            by_engine.setdefault(candidate.engine, []).append(math.log(candidate.confidence))
    return [
        math.log(c.confidence) - fmean(by_engine[c.engine]) if c.confidence else 0.0
        for c in case.candidates
    ]
