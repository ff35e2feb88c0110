"""What speaks for a bead and against it. A bead's gain is a weighted sum of these signs."""

from dataclasses import dataclass

import numpy as np

from dragoman.alignment.linking import Indices
from dragoman.alignment.sentences.evidence import Support
from dragoman.alignment.sentences.sides import PAUSE
from dragoman.models.encoder import Floats

# The variance of a translation's length, for each character, as Gale and Church measured it.
_VARIANCE = 6.8
_USUAL_TOKENS = 25


@dataclass(frozen=True, slots=True)
class Weights:
    """In the units of log odds. `python -m benchmarks.sentence_alignment tune` chose them."""

    #: For the tokens' evidence, which is discounted since they are not independent witnesses.
    tokens: float = 0.049
    #: For the same, with a short sentence's tokens counting for more than a long one's.
    sentences: float = 0.035
    #: For the cosine of the two sides' mean vectors.
    gist: float = 0.62
    #: For ending alike, where that is not with a full stop.
    same_ending: float = 0.56
    #: For each join after a colon, a semicolon or a comma.
    pause: float = 1.55
    #: Against lengths that differ.
    length: float = 0.96
    #: Against each sentence beyond one a side.
    joining: float = 2.54
    #: For several sentences on both sides, which the dilution of their matches holds back.
    crossing: float = 0.44
    #: Against a sentence that the other side lacks, and against the log of its tokens.
    omission: float = 1.43
    omitted_length: float = 1.06

    @property
    def of_signs(self) -> Floats:
        weights = self.tokens, self.sentences, self.gist, self.same_ending, self.pause
        return np.array([*weights, -self.length, -self.joining, self.crossing], np.float32)

    def omissions(self, support: Support) -> Floats:
        """The cost of leaving out the sentence that ends at each boundary."""
        tokens = np.diff(support.tokens, prepend=0)
        return (self.omission + self.omitted_length * np.log1p(tokens)).astype(np.float32)


def signs(
    supports: tuple[Support, Support], ends: tuple[Indices, Indices], shape: tuple[int, int]
) -> Floats:
    """(signs, cells), as `Weights.of_signs` has them, for beads of one shape that end there.

    The first is minus infinity for a bead that leaves the corridor.
    """
    starts = [np.maximum(end - count, 0) for end, count in zip(ends, shape, strict=True)]
    found = np.zeros((8, len(ends[0])), np.float32)
    tokens, sentences, gist, same_ending, pauses, surprise, joins, crossing = found
    lengths, endings = [], []
    for side, support in enumerate(supports):
        other_start, other_count = ends[1 - side] - shape[1 - side], shape[1 - side]
        for step in range(shape[side]):
            rows = ends[side] - shape[side] + step
            cells = support.corridor.find(rows, other_start)
            odds = support.odds[other_count - 1, cells]
            rows = np.clip(rows, 0, len(support.endings) - 1)
            tokens += odds
            size = np.maximum(np.diff(support.tokens)[rows], 1) / _USUAL_TOKENS
            sentences += np.where(np.isfinite(odds), odds, 0) / np.sqrt(size)
            if side == 0:
                gist += support.dots[other_count - 1, cells]
            if step < shape[side] - 1:
                pauses += support.endings[rows] == PAUSE
        lengths.append(support.lengths[ends[side]] - support.lengths[starts[side]])
        endings.append(support.endings[ends[side] - 1])
    for support, start, count in zip(supports, starts, shape, strict=True):
        gist /= support.norms[count - 1, start]
    gist *= sum(shape) / 2
    same_ending[:] = (endings[0] == endings[1]) & (endings[0] > 0)
    # Free translations have far heavier tails than the normal distribution.
    surprise[:] = np.log1p((lengths[0] - lengths[1]) ** 2 / (_VARIANCE * (sum(lengths) + 1) / 2))
    joins[:], crossing[:] = sum(shape) - 2, min(shape) - 1
    return found
