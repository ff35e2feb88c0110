"""How much likelier a sentence's tokens are if a run of the other side translates them.

This is IBM model 1 against a background, as in Moore's aligner, with the cosines of token vectors
for a dictionary. The evidence adds up over sentences, so no run of sentences has to be encoded.
"""

from dataclasses import dataclass

import numpy as np

from dragoman.alignment.linking import Indices
from dragoman.alignment.sentences.corridor import Corridor
from dragoman.alignment.sentences.sides import Side
from dragoman.models.encoder import Floats

LONGEST_RUN = 5
# The background is taken to have at least this many tokens, even in a document of two lines.
_BACKGROUND_TOKENS = 500
_SENTENCES_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Matching:
    """Chosen on the documents that `benchmarks.sentence_alignment` makes."""

    # What cosines are multiplied by before they are exponentiated.
    sharpness: float = 28.0
    # A cosine under this is no sign of translation, even where nothing nearby is more alike.
    floor: float = 0.3
    # The share of a sentence's tokens that have no counterpart in its translation.
    unmatched: float = 0.22


@dataclass(frozen=True, slots=True)
class Support:
    """The evidence of one side's sentences."""

    corridor: Corridor
    #: (LONGEST_RUN, cells + 1): the log of the odds that a cell's row is in the run of so many
    #: sentences that begins at its column. The last, for all that is outside, is minus infinity.
    odds: Floats
    #: Likewise: the dot product of the row's summed token vectors with the run's.
    dots: Floats
    #: (LONGEST_RUN, sentences + 1): the lengths of this side's own runs' summed vectors.
    norms: Floats
    #: The running sums of the sentences' tokens, and of their lengths on a scale that both share.
    tokens: Indices
    lengths: Floats
    endings: Indices


def gather(
    source: Side, target: Side, corridor: Corridor, anchors: Indices, matching: Matching
) -> tuple[Support, Support]:
    sides = (source, target, corridor), (target, source, corridor.transposed(len(target)))
    # Anchors give the ratio of the languages' lengths even where much is missing on one side.
    usual = [side.characters[anchors[:, n]].sum() + 20 for n, (side, _, _) in enumerate(sides)]
    forward, backward = (
        Support(
            cells,
            _odds(own, other, cells, matching),
            _dots(own, other, cells),
            _norms(own),
            own.token_edges(),
            np.cumsum([0, *own.characters]) * (max(usual) / length),
            own.endings,
        )
        for (own, other, cells), length in zip(sides, usual, strict=True)
    )
    return forward, backward


def _odds(own: Side, other: Side, corridor: Corridor, matching: Matching) -> Floats:
    offsets, edges = corridor.offsets, other.token_edges()
    odds = np.full((LONGEST_RUN, offsets[-1] + 1), -np.inf, np.float32)
    for row in range(len(own)):
        start, end = corridor.starts[row], min(corridor.ends[row], len(other))
        if start >= end:
            continue
        sums = _running_likeness(own.vectors(row, row + 1), other, edges, start, end, matching)
        counts = edges[start : end + 1]
        background = sums[:, -1:] / max(counts[-1] - counts[0], _BACKGROUND_TOKENS) + 1
        for length in range(1, min(LONGEST_RUN, end - start) + 1):
            size = np.maximum(counts[length:] - counts[:-length], 1)
            lift = (sums[:, length:] - sums[:, :-length]) / size
            chances = matching.unmatched + (1 - matching.unmatched) * lift / background
            odds[length - 1, offsets[row] : offsets[row] + len(size)] = np.log(chances).sum(0)
    return odds


def _dots(own: Side, other: Side, corridor: Corridor) -> Floats:
    offsets = corridor.offsets
    dots = np.zeros(offsets[-1] + LONGEST_RUN, np.float32)
    for row, vector in enumerate(own.sums):
        found = other.sums[corridor.starts[row] : corridor.ends[row]] @ vector
        dots[offsets[row] : offsets[row] + len(found)] = found
    # A run that spills into the next row is outside the corridor, and its odds say so.
    return np.cumsum([dots[step : step + offsets[-1] + 1] for step in range(LONGEST_RUN)], axis=0)


def _norms(own: Side) -> Floats:
    norms = np.ones((LONGEST_RUN, len(own) + 1), np.float32)
    total = np.zeros_like(own.sums)
    for step in range(min(LONGEST_RUN, len(own))):
        total[: len(own) - step] += own.sums[step:]
        norms[step, :-1] = np.linalg.norm(total, axis=1) + 1e-6
    return norms


def _running_likeness(
    tokens: Floats, other: Side, edges: Indices, start: int, end: int, matching: Matching
) -> Floats:
    """(tokens, sentences + 1): each token's likeness to all those before each sentence's end."""
    parts = [np.zeros((len(tokens), 1))]
    for first in range(start, end, _SENTENCES_AT_ONCE):
        last = min(first + _SENTENCES_AT_ONCE, end)
        cosines = tokens @ other.vectors(first, last).T
        likeness = np.exp(matching.sharpness * (cosines - matching.floor))
        running = np.cumsum(np.concatenate([parts[-1][:, -1:], likeness], axis=1), axis=1)
        parts.append(running[:, edges[first + 1 : last + 1] - edges[first]])
    return np.concatenate(parts, axis=1)
