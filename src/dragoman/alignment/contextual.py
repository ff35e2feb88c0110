"""Word alignment from a multilingual encoder's token vectors, for any pair of languages."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from unicodedata import normalize

import numpy as np

from dragoman.alignment.base import Alignment, TooLongError, WordAligner, Words
from dragoman.alignment.linking import Tokens, link_tokens
from dragoman.languages import Language
from dragoman.models.encoder import Encoded, Encoder, EncoderChoice, load_encoder, unit_length
from dragoman.terminology.words import is_running

# The quality estimator's encoder, so that the two share one download and one copy in memory.
LABSE = EncoderChoice("sentence-transformers/LaBSE", 8, "836121a0533e5664b21c7aacc5d22951f2b8b25b")
MAX_CHARACTERS = 50_000

# A token's vector takes 3 kB, so a long list of pairs is read a part at a time.
_CHARACTERS_AT_ONCE = 20_000
# In tokens. LaBSE was trained on sentences, so a longer text is read a window at a time.
_WINDOW = 128
# BERT's tokenizers give up on a word of more than 100 characters.
_LONGEST_RUN = 100


class ContextualAligner(WordAligner):
    """The encoder is loaded, and if need be fetched, when it is first needed."""

    def __init__(self, choice: EncoderChoice = LABSE) -> None:
        self._choice = choice
        self._encoder: Encoder | None = None

    def load(self) -> Encoder:
        self._encoder = self._encoder or load_encoder(self._choice)
        return self._encoder

    def align(
        self, pairs: Sequence[tuple[Words, Words]], source: Language, target: Language
    ) -> list[Alignment]:
        alignments: list[Alignment] = []
        for part in _parts(pairs):
            tokens = self.read([side for pair in part for side in pair])
            alignments += map(link_tokens, tokens[::2], tokens[1::2])
        return alignments

    def parts(self, word: str) -> list[str]:
        [encoded] = self.load().encode([word])
        cuts = sorted({0, *encoded.spans[1:, 0].tolist(), len(word)})
        return [word[start:end] for start, end in pairwise(cuts)]

    def read(self, sentences: Sequence[Words]) -> list[Tokens]:
        written = [list(_written(words)) for words in sentences]
        encoded = self.load().encode(["".join(words) for words in written], _WINDOW)
        return list(map(_tokens, written, encoded))


def check_length(words: Words) -> int:
    """The characters that the encoder would read."""
    length = sum(map(len, words)) + len(words) - 1
    if length > MAX_CHARACTERS:
        raise TooLongError(f"cannot align a text of more than {MAX_CHARACTERS:,} characters")
    return length + 1


def _written(words: Words) -> Iterator[str]:
    """Each word with the space before it. The encoder learnt Thai and its like without any."""
    run = 0
    for before, word in pairwise(["", *(normalize("NFC", each) for each in words)]):
        joins = is_running(before) and is_running(word) and run + len(word) <= _LONGEST_RUN
        run = run + len(word) if joins else len(word)
        yield word if joins else " " + word


def _tokens(written: Words, encoded: Encoded) -> Tokens:
    owners = np.searchsorted(list(accumulate(map(len, written))), encoded.spans[:, 1])
    # What a sentence's tokens share says nothing about any one of them, so it is taken out. With
    # two more in the count, a sentence of one token keeps its vector.
    states = encoded.states - encoded.states.sum(0) / (len(owners) + 2)
    return Tokens(unit_length(states), owners)


def _parts(pairs: Sequence[tuple[Words, Words]]) -> Iterator[list[tuple[Words, Words]]]:
    part, characters = [], 0
    for pair in pairs:
        part.append(pair)
        characters += sum(map(check_length, pair))
        if characters >= _CHARACTERS_AT_ONCE:
            yield part
            part, characters = [], 0
    if part:
        yield part
