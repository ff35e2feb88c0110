"""Two lists of sentences to beads: encode each sentence once, find a corridor, search it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

from dragoman.alignment.contextual import LABSE, check_length
from dragoman.alignment.sentences.beads import Bead, Lattice
from dragoman.alignment.sentences.corridor import Corridor, anchors
from dragoman.alignment.sentences.costs import Weights
from dragoman.alignment.sentences.evidence import Matching, gather
from dragoman.alignment.sentences.second_look import MARGIN, settle
from dragoman.alignment.sentences.sides import Side, read_side
from dragoman.models.encoder import Encoder, EncoderChoice, Floats, load_encoder, unit_length
from dragoman.models.hub import HubFaultError, HubRefusedError

log = logging.getLogger("dragoman")

# LaBSE's sentence vector needs all twelve layers. Its dense layer is BERT's pooler.
WHOLE_LABSE = replace(LABSE, layers=None, pooled=True)
# How many sentences the beads may stray from the line through the anchors.
_RADIUS = 5


class SentenceAligner:
    """An encoder is loaded, and if need be fetched, when it is first needed.

    `second` is the pooled encoder that settles close calls. With None, the tokens alone decide.
    """

    def __init__(
        self, first: EncoderChoice = LABSE, second: EncoderChoice | None = WHOLE_LABSE
    ) -> None:
        self._first, self._second = first, second
        self._encoders: dict[EncoderChoice, Encoder] = {}

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[Bead]:
        """Every sentence of both sides is in exactly one bead, and the beads are in order."""
        if not (source and target):
            dropped = [Bead(range(i, i + 1), range(0)) for i in range(len(source))]
            return dropped + [Bead(range(0), range(j, j + 1)) for j in range(len(target))]
        for sentence in (*source, *target):
            check_length([sentence])
        # The encoder reads a letter and its combining accent as other tokens than the two in one.
        source, target = ([normalize("NFC", each) for each in side] for side in (source, target))
        lattice = lattice_of(self.read(source), self.read(target), Matching())
        if second := self._second:

            def embed(texts: Sequence[str]) -> Floats:
                return self._load(second).pool(texts)

            try:
                return settle(lattice.contenders(Weights(), MARGIN), source, target, embed)
            except (HubFaultError, HubRefusedError) as error:
                log.warning("close calls get no second look: %s", error)
                self._second = None
        return lattice.best(Weights())

    def read(self, sentences: Sequence[str]) -> Side:
        return read_side(sentences, self._load(self._first))

    def _load(self, choice: EncoderChoice) -> Encoder:
        if choice not in self._encoders:
            self._encoders[choice] = load_encoder(choice)
        return self._encoders[choice]


def lattice_of(source: Side, target: Side, matching: Matching) -> Lattice:
    matched = anchors(unit_length(source.sums), unit_length(target.sums))
    corridor = Corridor.along(matched, len(source), len(target), _RADIUS)
    return Lattice(gather(source, target, corridor, matched, matching))
