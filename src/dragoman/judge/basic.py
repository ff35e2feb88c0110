"""The judge that needs no model of its own: hard checks, consensus and the engine's confidence."""

from collections.abc import Sequence

from dragoman.decision import Candidate, Fault, Severity, Verdict
from dragoman.judge.base import Case, Judge
from dragoman.judge.consensus import consensus
from dragoman.judge.faults import faults_of, penalised

# What a candidate is taken to have when its engine reports none: a local model's on a good day.
_USUAL_CONFIDENCE = 0.8
_LOW_CONFIDENCE = 0.52
_LOW_CONSENSUS = 0.35
_CONSENSUS_WEIGHT = 0.4


class BasicJudge(Judge):
    def assess(self, cases: Sequence[Case]) -> list[list[Verdict]]:
        return [basic_verdicts(case) for case in cases]


def basic_verdicts(case: Case) -> list[Verdict]:
    faults = faults_of(case)
    agreement = consensus(case.candidates, faults)
    return list(map(_verdict, case.candidates, faults, agreement))


def _verdict(candidate: Candidate, found: tuple[Fault, ...], agreement: float | None) -> Verdict:
    doubts = []
    evidence = {}
    score = _USUAL_CONFIDENCE
    if candidate.confidence is not None:
        score = evidence["confidence"] = candidate.confidence
        if score < _LOW_CONFIDENCE:
            doubts.append("the model is unsure of it")
    elif candidate.kinship:
        evidence["kinship"] = candidate.kinship
        score += (1 - score) * candidate.kinship
    if agreement is not None:
        evidence["consensus"] = agreement
        score += _CONSENSUS_WEIGHT * (agreement - score)
        if agreement < _LOW_CONSENSUS:
            doubts.append("the candidates disagree")
    faults = (*found, *(Fault(Severity.DOUBT, doubt) for doubt in doubts))
    return Verdict(penalised(score, found), faults, evidence, scored=False)
