"""Rows made ready for the network: aligned once, with a target for every lesson that they teach."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.evaluation.statistics import ranks
from dragoman.judge.features import Comparison, Tokens, compare, cosines
from dragoman.models.encoder import Floats
from dragoman.training.judge.data import ORACLE_LISTS, Row
from dragoman.training.judge.states import States
from dragoman.training.judge.yardsticks import by_collection, spreads

# One rater's outburst should not outweigh a row of ordinary differences.
_LARGEST_DIFFERENCE = 2.5
_RIVALS = 4


@dataclass(frozen=True, slots=True)
class Example:
    """A row's distinct translations. The targets run parallel to them, where the row has any."""

    row: Row
    translations: list[str]
    comparisons: list[Comparison]
    standing: Floats | None  # The rating's rank in its collection, at unit variance.
    advantage: Floats | None  # The rating against the row's others, in the collection's spread.
    lists: list[list[int]]  # The oracle's lists, each with the chosen translation first.
    # How well each token is matched in the references, or else in rival translations.
    support: list[Floats] | None


@dataclass(frozen=True, slots=True)
class Graded:
    """A row, with what only its whole collection can tell."""

    row: Row
    standing: dict[str, float]
    spread: float | None


def grade(rows: Sequence[Row]) -> list[Graded]:
    graded = []
    for kind in dict.fromkeys(row.kind for row in rows):
        for name, group in by_collection([row for row in rows if row.kind == kind]).items():
            standings = iter(ranks([rating for row in group for rating in row.ratings.values()]))
            spread = spreads(group)[name] if kind == "rated" else None
            for row in group:
                standing = {each: (next(standings) - 0.5) * 12**0.5 for each in row.ratings}
                graded.append(Graded(row, standing, spread))
    return graded


def prepare(rows: Iterable[Graded], cache: States) -> list[Example]:
    """Every text of `rows` must be in `cache`. Blank texts are left out."""
    examples = (_example(each.row, cache, each.standing, each.spread) for each in rows)
    return [example for example in examples if example]


def _example(
    row: Row, cache: States, standing: dict[str, float], spread: float | None
) -> Example | None:
    source = cache[row.source]
    texts = [text for text in row.translations if len(cache.stored(text))]
    if not texts or not len(source.ids):
        return None
    tokens = [cache[text] for text in texts]
    references = [cache[text] for text in row.references if len(cache.stored(text))]
    advantage = support = None
    if spread:
        ratings = _by_text(row, texts, row.ratings) / spread
        advantage = np.clip(ratings - np.median(ratings), -_LARGEST_DIFFERENCE, _LARGEST_DIFFERENCE)
        support = _support_of_rivals(tokens) if len(tokens) > 1 else None
    elif references:
        support = [_support(own, references) for own in tokens]
    return Example(
        row,
        texts,
        [compare(source, translation) for translation in tokens],
        _by_text(row, texts, standing) if standing else None,
        advantage,
        _oracle_lists(row, texts),
        support,
    )


def _by_text(row: Row, texts: list[str], values: dict[str, float]) -> Floats:
    """The mean value of the candidates that share each text."""
    shared = [[values[name] for name in values if row.candidates[name] == text] for text in texts]
    return np.array([np.mean(each) for each in shared], np.float32)


def _oracle_lists(row: Row, texts: list[str]) -> list[list[int]]:
    lists = []
    for peer, chosen in row.choices.items():
        offered = dict.fromkeys([chosen, *(row.candidates[name] for name in ORACLE_LISTS[peer])])
        if len(offered) > 1 and all(text in texts for text in offered):
            lists.append([texts.index(text) for text in offered])
    return lists


def _support_of_rivals(tokens: list[Tokens]) -> list[Floats]:
    return [
        _support(own, (tokens[index + 1 :] + tokens[:index])[:_RIVALS])
        for index, own in enumerate(tokens)
    ]


def _support(own: Tokens, others: list[Tokens]) -> Floats:
    support: Floats = np.mean([cosines(own, other).max(axis=1) for other in others], axis=0)
    return support
