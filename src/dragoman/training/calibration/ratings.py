"""Rated candidates, on a scale that is the same for every file."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, pvariance

from dragoman.errors import UsageError
from dragoman.evaluation.statistics import ranks
from dragoman.formats.rows import Row, read_rows
from dragoman.judge.base import Case
from dragoman.runs.recorded import recorded_case

MOST_DRAWN = 9


@dataclass(frozen=True, slots=True)
class Rated:
    case: Case
    # By name: the rating in spreads, and its rank from 0 to 1 among all those of its file.
    ratings: dict[str, float]
    ranks: dict[str, float]

    def drawn(self, chance: random.Random, count: int = MOST_DRAWN) -> Case:
        """Some of the candidates, in a random order."""
        candidates = self.case.candidates
        return replace(
            self.case, candidates=tuple(chance.sample(candidates, min(count, len(candidates))))
        )


def read_ratings(path: Path) -> list[Rated]:
    return rated_rows(list(read_rows(path)), str(path))


def rated_rows(rows: Sequence[Row], name: str, spread: float | None = None) -> list[Rated]:
    """The rows of one set, whose raters shared a scale. Candidates with no rating are left out."""
    cases = [recorded_case(row) for row in rows]
    ratings = [_ratings(row, case) for row, case in zip(rows, cases, strict=True)]
    if not any(len(row) > 1 for row in ratings):
        raise UsageError(f"{name}: no row has ratings for two of its candidates")
    spread = spread or spread_of(ratings)
    places = iter(ranks([rating for row in ratings for rating in row.values()]).tolist())
    return [
        Rated(
            replace(case, candidates=tuple(c for c in case.candidates if c.name in row)),
            {name: rating / spread for name, rating in row.items()},
            {name: next(places) for name in row},
        )
        for case, row in zip(cases, ratings, strict=True)
        if len(row) > 1
    ]


def spread_of(ratings: Sequence[dict[str, float]]) -> float:
    """The root of the mean variance within a row."""
    return float(fmean(pvariance(row.values()) for row in ratings if len(row) > 1) ** 0.5) or 1.0


def _ratings(row: Row, case: Case) -> dict[str, float]:
    human = row.fields.get("human")
    if not isinstance(human, dict):
        raise row.error("'human' must map candidates' names to their ratings")
    names = [candidate.name for candidate in case.candidates]
    given = {name: human[name] for name in names if human.get(name) is not None}
    for name, rating in given.items():
        if type(rating) not in (int, float) or not abs(rating) < 1e9:
            raise row.error(f"the rating of {name!r} must be a number")
    return {name: float(rating) for name, rating in given.items()}
