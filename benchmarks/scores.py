"""A metric's score, as the tables give it."""

from dragoman.evaluation.scored import Scored
from dragoman.evaluation.significance import interval


def with_interval(scored: Scored) -> str:
    found = interval(scored)
    return f"{found.value:.1f} ({found.low:.1f} to {found.high:.1f})"
