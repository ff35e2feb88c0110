"""A judge made of the hard checks and one scorer, such as an LLM or CometKiwi."""

from abc import abstractmethod
from collections.abc import Sequence

from dragoman.decision import Fault, Severity, Verdict
from dragoman.judge.base import Case, Judge
from dragoman.judge.faults import faults_of, penalised
from dragoman.judge.scoring import Pair, ScoreCache

# What a candidate is taken to have when its scorer fails on it.
_NEUTRAL = 0.5


class ScorerJudge(Judge):
    #: What the score is called in a report's evidence and reasons.
    name: str
    #: A score below this needs review.
    low: float

    def __init__(self) -> None:
        self._cache = ScoreCache(self.score)

    @abstractmethod
    def score(self, pairs: Sequence[Pair]) -> Sequence[float | None]:
        """A score from 0 to 1 for each pair, or None where there is none to be had."""

    def assess(self, cases: Sequence[Case]) -> list[list[Verdict]]:
        return [
            [
                self._verdict(score, found)
                for score, found in zip(scores, faults_of(case), strict=True)
            ]
            for case, scores in zip(cases, self._cache.scores(cases), strict=True)
        ]

    def _verdict(self, score: float | None, faults: tuple[Fault, ...]) -> Verdict:
        if score is None:
            unscored = Fault(Severity.DOUBT, f"{self.name} gave it no score")
            return Verdict(
                penalised(_NEUTRAL, faults), (*faults, unscored), scored=False, provisional=True
            )
        score = min(max(score, 0.0), 1.0)
        doubts = [Fault(Severity.DOUBT, f"{self.name} rates it low")] if score < self.low else []
        return Verdict(penalised(score, faults), (*faults, *doubts), {self.name: score})
