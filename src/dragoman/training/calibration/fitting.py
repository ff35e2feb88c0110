"""Fitting the judge's blend and scale, and the stopping rule, by judging rated rows."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, pvariance

import numpy as np

from dragoman.decision import Severity
from dragoman.deliberation.replay import replay
from dragoman.deliberation.rounds import Plan
from dragoman.deliberation.value import Value
from dragoman.judge.base import Case
from dragoman.judge.full import FullJudge, consensus_votes
from dragoman.profile import Blend, Profile, from_log_odds, log_odds
from dragoman.settings import Settings
from dragoman.training.calibration import USUAL_CALLS, USUAL_SAMPLE
from dragoman.training.calibration.ratings import Rated
from dragoman.training.calibration.records import learn_records
from dragoman.training.regression import log_linear, logistic

FEWEST_FOR_JUDGE = 500
_WORST_SHARE, _REVIEWED_SHARE = 0.2, 0.1
# One slip of a rater is not to outweigh many rows.
_LARGEST_LEAD = 2.5
# Columns of weights for the preference and for consensus.
_MIXES = np.array([[1.0, weight] for weight in (0, 0.25, 0.5, 0.75, 1)]).T
_PRIOR_FIRMNESS = 5.0
# With no records, all gain comes from the judge, which is also surer where ratings lie far apart.
_UNNAMED_POWER = 2.5
_PRICE_RANGE, _PRICE_STEPS = (0.0005, 2.0), 9


def calibrate(
    rows: Sequence[Rated],
    judge: FullJudge,
    *,
    calls: float = USUAL_CALLS,
    sample: int = USUAL_SAMPLE,
    fit_judge: bool = False,
    named: bool = True,
) -> Profile:
    """Improve on the judge's profile. Records come from all rows, the rest from `sample` of them.

    The price is set so that `value` makes about `calls` calls a segment beyond the draft.
    """
    chance = random.Random(0)
    judged = chance.sample(list(rows), min(sample, len(rows)))
    profile = replace(judge.profile, records={})
    if fit_judge:
        profile = replace(profile, blend=_blend(judged, judge.using(profile), chance))
        profile = _with_scale(judged, judge.using(profile), chance)
    profile = _with_stakes(judged, judge.using(profile), chance, 1 if named else _UNNAMED_POWER)
    if named:
        profile = replace(profile, records=learn_records(rows))
    return _with_price([row.drawn(chance) for row in judged], judge.using(profile), calls)


def _blend(rows: Sequence[Rated], judge: FullJudge, chance: random.Random) -> Blend:
    """The mix that chooses best, scaled so that an advantage foretells a lead in ratings."""
    signals, leads = [], []
    for count in (3, 5, 7, 9):
        cases = [row.drawn(chance, count) for row in rows]
        for row, case, verdicts in zip(rows, cases, judge.assess(cases), strict=True):
            if all("consensus" in verdict.evidence for verdict in verdicts):
                seen = np.array(
                    [(v.evidence["preference"], v.evidence["consensus"]) for v in verdicts]
                )
                seen[:, 1] *= consensus_votes(case)
                ratings = np.array([row.ratings[candidate.name] for candidate in case.candidates])
                signals.append(seen - seen.mean(axis=0))
                leads.append((ratings - ratings.mean()).clip(-_LARGEST_LEAD, _LARGEST_LEAD))
    if not signals:
        return judge.profile.blend
    gains = sum(
        lead[(seen @ _MIXES).argmax(axis=0)] for seen, lead in zip(signals, leads, strict=True)
    )
    mix = _MIXES[:, np.argmax(gains)]
    mixed = np.vstack(signals) @ mix
    size = max(mixed @ np.concatenate(leads) / (mixed @ mixed + 1e-9), 0.1)
    return Blend(*(size * mix).tolist())


def _with_scale(rows: Sequence[Rated], judge: FullJudge, chance: random.Random) -> Profile:
    """First from each translation's own estimate, then from how far it trails the leader."""
    old = judge.profile.scale
    cases = [row.drawn(chance) for row in rows]
    estimates, trails, acceptable = [], [], []
    for row, case, verdicts in zip(rows, cases, judge.assess(cases), strict=True):
        sound = [
            (c.name, v)
            for c, v in zip(case.candidates, verdicts, strict=True)
            if v.severity < Severity.SUSPECT and v.scored
        ]
        for name, verdict in sound:
            leader = max((verdict for _, verdict in sound), key=lambda verdict: verdict.score)
            estimates.append((1.0, log_odds(verdict.evidence["estimate"])))
            trail = (log_odds(verdict.score) - log_odds(leader.score)) / old.advantage
            trails.append((1.0, log_odds(leader.evidence["estimate"]), trail))
            acceptable.append(row.ranks[name] >= _WORST_SHARE)
    weights = logistic(estimates, acceptable)
    low = float(np.quantile(np.array(estimates) @ weights, _REVIEWED_SHARE))
    scale = replace(
        old,
        intercept=float(weights[0]),
        quality=float(weights[1]),
        advantage=max(float(logistic(trails, acceptable)[2]), 0.1),
        review_below=from_log_odds(low),
    )
    return replace(judge.profile, scale=scale)


def _with_stakes(
    rows: Sequence[Rated], judge: FullJudge, chance: random.Random, power: float
) -> Profile:
    """The stakes are a power of the variance in ratings that a segment's score foretells."""
    profile, old = judge.profile, judge.profile.stopping
    cases = [row.drawn(chance) for row in rows]
    features, variances, varieties = [], [], []
    for row, verdicts in zip(rows, judge.assess(cases), strict=True):
        levels = [
            log_odds(verdict.score) for verdict in verdicts if verdict.severity < Severity.SUSPECT
        ]
        if len(levels) > 1:
            features.append((1.0, max(levels[:2])))
            variances.append(pvariance(row.ratings.values()))
            varieties.append(float(np.var(levels, ddof=1)) / profile.scale.advantage**2)
    if not features:
        return profile
    prior = old.stakes / _UNNAMED_POWER, old.stakes_by_score / _UNNAMED_POWER
    stakes, by_score = (power * log_linear(features, variances, prior, _PRIOR_FIRMNESS)).tolist()
    stopping = replace(
        old,
        stakes=stakes,
        stakes_by_score=by_score,
        variety=max(math.sqrt(fmean(varieties)), 0.01),
    )
    return replace(profile, stopping=stopping)


def _with_price(cases: Sequence[Case], judge: FullJudge, calls: float) -> Profile:
    cheap, dear = _PRICE_RANGE
    for _ in range(_PRICE_STEPS):
        price = math.sqrt(cheap * dear)
        decisions = replay(
            cases, Plan(Settings(), "value", Value(judge.profile.at_price(price))), judge
        )
        if fmean(len(decision.asked) - 1 for decision in decisions) > calls:
            cheap = price
        else:
            dear = price
    return judge.profile.at_price(dear)
