"""What the networks see of a unit: a vector for each side, and measures of how the sides match."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Indel, JaroWinkler

from dragoman.models.encoder import Floats, unit_length
from dragoman.techniques.sentences import Side
from dragoman.techniques.states import SideStates, StateReader

# How many of the main directions describe each of a unit's two neighbours.
_NEIGHBOUR_WIDTH = 32
# What cosines are multiplied by before the softmax that aligns pieces.
_SHARPNESS = 20


@dataclass(frozen=True, slots=True)
class Space:
    """The centre of each language's states, and the main directions that both vary in."""

    context_centres: Floats  # (2, width): source, target
    word_centres: Floats  # (2, width)
    context_basis: Floats  # (width, directions)
    word_basis: Floats  # (width, directions)


@dataclass(frozen=True, slots=True)
class Features:
    """A row for each unit. The last two have no columns where no unit has a target."""

    source: Floats
    source_measures: Floats
    target: Floats
    pair_measures: Floats


def describe(units: Sequence[Sequence[Side]], reader: StateReader, space: Space) -> Features:
    """Each unit is its source side, or both sides. A missing target is described by zeros."""
    columns: dict[int, Floats] = {}
    for index, states in reader.read(units):
        sides = [_Centred(each, number, space) for number, each in enumerate(states)]
        parts: list[Floats | list[float]] = [sides[0].vector(space), sides[0].measures()]
        if len(sides) == 2:
            parts += [sides[1].vector(space), sides[1].measures() + _compare(*sides)]
        for number, part in enumerate(parts):
            if number not in columns:
                columns[number] = np.zeros((len(units), len(part)), np.float32)
            columns[number][index] = part
    nothing = np.zeros((len(units), 0), np.float32)
    return Features(*(columns.get(number, nothing) for number in range(4)))


def extent(values: Sequence[float] | Floats) -> list[float]:
    """The least, the mean and the most. Units are short, so plain Python is the faster."""
    numbers = values.tolist() if isinstance(values, np.ndarray) else values
    return [min(numbers), sum(numbers) / len(numbers), max(numbers)]


class _Centred:
    def __init__(self, states: SideStates, number: int, space: Space) -> None:
        self.states = states
        self.side = states.side
        self.span = list(self.side.span)
        self.text = " ".join(self.side.words)
        last = len(self.side.ends) - 1
        # At the edge of a sentence, a unit is its own neighbour.
        self.beside = [max(self.span[0] - 1, 0), min(self.span[-1] + 1, last)]
        self.place = sum(self.span) / len(self.span) / (last + 1)
        self.neighbours = states.sentence[self.beside] - space.context_centres[number]
        self.pieces = states.sentence[self.span] - space.context_centres[number]
        self.words = states.words - space.word_centres[number]
        self.in_context: Floats = self.pieces.sum(0) / len(self.pieces)
        self.alone: Floats = self.words.sum(0) / len(self.words)
        self.directions = unit_length(np.array([self.in_context, self.alone]))

    def vector(self, space: Space) -> Floats:
        neighbours = self.neighbours @ space.context_basis[:, :_NEIGHBOUR_WIDTH]
        in_context, alone = self.in_context @ space.context_basis, self.alone @ space.word_basis
        return np.concatenate([in_context, alone, neighbours.ravel() / 4])

    def measures(self) -> list[float]:
        return [
            math.log(len(self.side.words)),
            len(self.side.words) == 1,
            math.log(len(self.span)),
            math.log(len(self.text)),
            math.log(self.span[-1] - self.span[0] + 2 - len(self.span)),
            any(map(str.isdigit, self.text)),
            *extent(self.states.rarities),
            math.sqrt(self.in_context @ self.in_context),
            math.sqrt(self.alone @ self.alone),
            # Low where the sentence bends the words' usual sense.
            self.directions[0] @ self.directions[1],
        ]


def _compare(source: _Centred, target: _Centred) -> list[float]:
    spellings = [
        [JaroWinkler.similarity(word, other) for other in target.side.words]
        for word in source.side.words
    ]
    pieces = unit_length(source.pieces) @ unit_length(target.pieces).T
    return [
        *_alignment(source, target),
        *_alignment(target, source),
        *(source.directions @ target.directions.T).ravel(),
        *_best_matches(pieces),
        pieces[0, 0],
        pieces[-1, -1],
        *_best_matches(unit_length(source.words) @ unit_length(target.words).T),
        *_best_matches(np.array(spellings, np.float32)),
        Indel.normalized_similarity(source.text, target.text),
        source.text == target.text,
        len(source.side.words) == len(target.side.words),
        abs(source.place - target.place),
    ]


def _best_matches(likeness: Floats) -> list[float]:
    return extent(likeness.max(1)) + extent(likeness.max(0))


def _alignment(side: _Centred, other: _Centred) -> list[float]:
    """How surely the pieces of `side` pick the other unit from its whole sentence."""
    cosines = side.states.directions[side.span + side.beside] @ other.states.directions.T
    best = cosines.max(1)
    own, inside = cosines[:-2], cosines[:-2, other.span].max(1)
    weights = np.exp(_SHARPNESS * (own - best[:-2, None]))
    return [
        *extent(inside),
        *extent(best[:-2] - inside),
        *extent(weights[:, other.span].sum(1) / weights.sum(1)),
        # A unit whose neighbours were recast was often recast with them.
        *best[-2:],
        *cosines[[-2, -1], other.beside],
    ]
