"""The frozen encoder's vectors for units: of each piece in its sentence, and each word alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dragoman.models.encoder import Encoded, Floats, unit_length
from dragoman.techniques.sentences import Side

# In tokens. The encoder was trained on sentences, so a longer text is read a window at a time.
_WINDOW = 128
# A piece's two vectors take 6 kB, so a long list of units is read a part at a time.
_PIECES_AT_ONCE = 6_000
_WORDS_REMEMBERED = 10_000


class TextEncoder(Protocol):
    def encode(self, texts: Sequence[str], window: int | None = None) -> list[Encoded]: ...


@dataclass(frozen=True, slots=True)
class SideStates:
    side: Side
    sentence: Floats  # (pieces, width)
    # The same less the sentence's mean, and of length 1: what word alignment compares.
    directions: Floats
    words: Floats  # (words, width): each of the unit's words, encoded alone
    rarities: Floats  # (words,): the log of the highest token id, since ids follow frequency


class StateReader:
    """Encodes each distinct sentence of a call once, and remembers words between calls."""

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder = encoder
        self._words: dict[str, tuple[Floats, float]] = {}

    def read(self, units: Sequence[Sequence[Side]]) -> Iterator[tuple[int, list[SideStates]]]:
        """Each unit's index and the states of its sides, in no fixed order."""
        for part in _parts(units):
            sides = [side for index in part for side in units[index]]
            ends = {(side.text, side.ends): None for side in sides}
            encoded = self._encoder.encode([text for text, _ in ends], _WINDOW)
            sentences = {
                key: _piece_states(tokens, key[1])
                for key, tokens in zip(ends, encoded, strict=True)
            }
            words = self._read_words({word for side in sides for word in side.words})
            for index in part:
                states = []
                for side in units[index]:
                    alone = np.array([words[word][0] for word in side.words])
                    rarities = np.array([words[word][1] for word in side.words], np.float32)
                    in_context = sentences[side.text, side.ends]
                    states.append(SideStates(side, *in_context, alone, rarities))
                yield index, states

    def _read_words(self, wanted: set[str]) -> dict[str, tuple[Floats, float]]:
        # The table is replaced and never changed, so that threads may share it.
        known = self._words
        missing = sorted(wanted - known.keys())
        if len(known) > _WORDS_REMEMBERED:
            known = {word: known[word] for word in wanted & known.keys()}
        self._words = known = known | {
            word: (
                tokens.states.sum(0) / max(len(tokens.ids), 1),
                float(np.log1p(tokens.ids.max(initial=0))),
            )
            for word, tokens in zip(missing, self._encoder.encode(missing, _WINDOW), strict=True)
        }
        return known


def _piece_states(tokens: Encoded, ends: Sequence[int]) -> tuple[Floats, Floats]:
    owners = np.searchsorted(ends, tokens.spans[:, 1])
    present, starts, counts = np.unique(owners, return_index=True, return_counts=True)
    states = np.zeros((len(ends), tokens.states.shape[1]), np.float32)
    if len(owners):
        states[present] = np.add.reduceat(tokens.states, starts) / counts[:, None]
    # With two more in the count, a sentence of one piece keeps its direction.
    return states, unit_length(states - states.sum(0) / (len(ends) + 2))


def _parts(units: Sequence[Sequence[Side]]) -> Iterator[list[int]]:
    """Sorting brings the units of a sentence together."""
    part: list[int] = []
    texts: set[str] = set()
    pieces = 0
    for index in sorted(range(len(units)), key=lambda i: [side.text for side in units[i]]):
        new = [side for side in units[index] if side.text not in texts]
        if new and pieces >= _PIECES_AT_ONCE:
            yield part
            part, texts, pieces, new = [], set(), 0, list(units[index])
        part.append(index)
        texts.update(side.text for side in new)
        pieces += sum(len(side.ends) for side in new)
    if part:
        yield part
