"""One document as the aligner holds it: a small vector for each token and each sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dragoman.alignment.linking import Indices
from dragoman.models.encoder import Encoder, Floats, unit_length

_SENTENCES_AT_ONCE = 256
_WINDOW = 128
# Of a longer sentence only the two ends are compared, since the cost is the square of the length.
_MOST_TOKENS = 400
# A sentence that ends in none of these, such as a heading, is of a kind of its own.
_ENDINGS = (".。।…", ":;,：；，", "?？؟", "!！")
PAUSE = 1


@dataclass(frozen=True, slots=True)
class Side:
    #: For each sentence, (tokens, width). Bytes take a quarter of the room, and lose nothing here.
    tokens: list[NDArray[np.int8]]
    sums: Floats  # (sentences, width): of each sentence's token vectors
    characters: Indices  # (sentences,), without spaces
    endings: Indices  # (sentences,): the kind of mark that each ends in

    def __len__(self) -> int:
        return len(self.tokens)

    def picked(self, sentences: Indices) -> "Side":
        tokens = [self.tokens[index] for index in sentences]
        return Side(
            tokens, self.sums[sentences], self.characters[sentences], self.endings[sentences]
        )

    def vectors(self, start: int, end: int) -> Floats:
        """The tokens of these sentences, each of length 1."""
        return unit_length(np.concatenate(self.tokens[start:end], dtype=np.float32))

    def token_edges(self) -> Indices:
        return np.cumsum([0, *map(len, self.tokens)])


def read_side(sentences: Sequence[str], encoder: Encoder) -> Side:
    tokens, sums = [], np.zeros((len(sentences), encoder.width), np.float32)
    total, count = np.zeros(encoder.width, np.float32), 0
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        batch = encoder.encode(sentences[start : start + _SENTENCES_AT_ONCE], _WINDOW)
        total += sum(each.states.sum(0) for each in batch)
        count += sum(len(each.states) for each in batch)
        for index, each in enumerate(batch, start):
            states = each.states
            if len(states) > _MOST_TOKENS:
                states = np.concatenate([states[: _MOST_TOKENS // 2], states[-_MOST_TOKENS // 2 :]])
            # What all of a document's tokens share is its language, not its meaning.
            vectors = unit_length(states - total / np.float32(count + 2))
            sums[index] = vectors.sum(0)
            largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
            tokens.append(np.rint(vectors * (127 / largest)).astype(np.int8))
    characters = np.array([len("".join(sentence.split())) for sentence in sentences])
    return Side(tokens, sums, characters, np.array(list(map(_ending, sentences))))


def _ending(sentence: str) -> int:
    last = sentence.rstrip(" \"'”’»«“)）」")[-1:]
    return next((kind for kind, marks in enumerate(_ENDINGS) if last in marks), len(_ENDINGS))
