"""Settling close calls by the encoder's own vectors for whole sentences.

Token matches say where the words went, and these say whether two runs mean the same. They cost
an encoding for each run, so only the beads that have a close rival get one.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from dragoman.alignment.sentences.beads import Bead
from dragoman.models.encoder import Floats, unit_length

#: In log odds: a bead contends if the best chain through it is this close to the best of all.
MARGIN = 4.0

# Fitted by likelihood on the documents that `benchmarks.sentence_alignment` makes.
_NEARNESS, _PAIRING, _JOINING, _CROSSING = 1.44, 0.96, 0.25, -0.55
_USUAL_DISTANCE, _LEAST_DISTANCE = 0.2, 0.01
_BEADS_AT_ONCE = 1024

Embed = Callable[[Sequence[str]], Floats]


def settle(
    contenders: dict[Bead, float], source: Sequence[str], target: Sequence[str], embed: Embed
) -> list[Bead]:
    """The best chain among `contenders`, which map to their gains so far."""
    gains = dict(contenders)
    rows = Counter(i for bead in gains for i in bead.source)
    columns = Counter(j for bead in gains for j in bead.target)
    contested = (
        bead
        for bead in contenders
        if bead.source and bead.target
        if any(rows[i] > 1 for i in bead.source) or any(columns[j] > 1 for j in bead.target)
    )
    while beads := list(islice(contested, _BEADS_AT_ONCE)):
        texts = [(_text(source, bead.source), _text(target, bead.target)) for bead in beads]
        distinct = list(dict.fromkeys(text for pair in texts for text in pair))
        vectors = dict(zip(distinct, unit_length(embed(distinct)), strict=True))
        for bead, (first, second) in zip(beads, texts, strict=True):
            gains[bead] += _gain(bead, float(vectors[first] @ vectors[second]))
    return _best_chain(gains, (len(source), len(target)))


def _text(sentences: Sequence[str], run: range) -> str:
    return " ".join(sentences[run.start : run.stop])


def _gain(bead: Bead, cosine: float) -> float:
    sizes = len(bead.source), len(bead.target)
    nearness = -math.log(max(1 - cosine, _LEAST_DISTANCE) / _USUAL_DISTANCE)
    return (
        _NEARNESS * nearness * sum(sizes) / 2
        + _PAIRING
        + _JOINING * (sum(sizes) - 2)
        + _CROSSING * (min(sizes) - 1)
    )


def _best_chain(gains: dict[Bead, float], corner: tuple[int, int]) -> list[Bead]:
    totals: dict[tuple[int, int], float] = {(0, 0): 0.0}
    lasts: dict[tuple[int, int], Bead] = {}
    for bead in sorted(gains, key=lambda bead: bead.end):
        total = totals.get(bead.start, -math.inf) + gains[bead]
        if total > totals.get(bead.end, -math.inf):
            totals[bead.end], lasts[bead.end] = total, bead
    chain = [lasts[corner]]
    while chain[-1].start != (0, 0):
        chain.append(lasts[chain[-1].start])
    return chain[::-1]
