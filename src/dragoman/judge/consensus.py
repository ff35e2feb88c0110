"""Agreement among a segment's candidates."""

from collections.abc import Sequence
from statistics import fmean

import fastchrf

from dragoman.decision import Candidate, Fault, Severity, worst


def consensus(
    candidates: Sequence[Candidate], faults: Sequence[tuple[Fault, ...]]
) -> list[float | None]:
    """Each candidate's mean chrF, from 0 to 1, against the other voters. None if there is none.

    A broken candidate has no vote. chrF weighs recall above precision, so of two texts the fuller
    one agrees more. Each engine has one vote, and cannot lift its own candidates over another's by
    repeating itself.
    """
    if len(candidates) < 2:
        return [None] * len(candidates)
    voters = [worst(found) < Severity.BROKEN for found in faults]
    texts = [candidate.text for candidate in candidates]
    table = fastchrf.pairwise_chrf([texts], [texts])[0]
    own: list[float | None] = []
    outside: list[float | None] = []
    for index, row in enumerate(table):
        votes: dict[str, list[float]] = {}
        for other, chrf in enumerate(row):
            if other != index and voters[other]:
                votes.setdefault(candidates[other].engine, []).append(chrf / 100)
        own.append(_mean(votes.pop(candidates[index].engine, [])))
        outside.append(_mean([fmean(of_engine) for of_engine in votes.values()]))

    agreement = []
    for candidate, among_own, among_others in zip(candidates, own, outside, strict=True):
        if among_own is None or among_others is None:
            agreement.append(among_others if among_own is None else among_own)
            continue
        siblings = zip(candidates, own, strict=True)
        usual = fmean(
            vote for c, vote in siblings if c.engine == candidate.engine and vote is not None
        )
        agreement.append(min(max(among_others + among_own - usual, 0.0), 1.0))
    return agreement


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
