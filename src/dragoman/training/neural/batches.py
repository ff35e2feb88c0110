"""The endless stream of batches. A place in it is two numbers, so resuming is exact."""

import logging
import random
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from dragoman.corpus.reading import TextPair
from dragoman.errors import UsageError
from dragoman.neural.network import Batch
from dragoman.neural.vocabulary import Vocabulary
from dragoman.training.neural.examples import Examples
from dragoman.training.neural.masking import Masker
from dragoman.training.neural.settings import NeuralSettings

log = logging.getLogger("dragoman")

Encoded = tuple[list[int], list[int]]
# The number of a pool, and of a batch in it.
Place = tuple[int, int]
_POOL_PAIRS = 2048
_LEXICON_PAIRS = 6000


def shares(sizes: Sequence[int], temperature: float) -> list[float]:
    """How often each direction is drawn. A higher temperature evens them out."""
    weights = [size ** (1 / temperature) for size in sizes]
    return [weight / sum(weights) for weight in weights]


def encode(pairs: Sequence[TextPair], examples: Examples, vocabulary: Vocabulary) -> list[Encoded]:
    sources = vocabulary.encode_sources([source for source, _ in pairs], *examples.direction)
    targets = vocabulary.encode_targets([target for _, target in pairs])
    return list(zip(sources, targets, strict=True))


def grouped(pairs: Sequence[Encoded], tokens: int, sentences: int = 0) -> list[list[Encoded]]:
    """Batches of like length, with about `tokens` target tokens each, or else `sentences` pairs."""
    ordered = sorted(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))
    # A long source costs memory however short its target is.
    sizes = [1 if sentences else max(len(target), len(source) // 2) for source, target in ordered]
    total = sum(sizes)
    batches: list[list[Encoded]] = [[] for _ in range(-(-total // (sentences or tokens)))]
    before = 0
    for pair, size in zip(ordered, sizes, strict=True):
        batches[before * len(batches) // total].append(pair)
        before += size
    return [batch for batch in batches if batch]


def as_batch(pairs: Sequence[Encoded]) -> Batch:
    return Batch.of([source for source, _ in pairs], [target for _, target in pairs])


class Batches:
    """Each direction is shuffled anew for each pass. A pool takes the next pairs of them all."""

    def __init__(
        self, corpus: Sequence[Examples], vocabulary: Vocabulary, settings: NeuralSettings
    ) -> None:
        self._corpus = corpus
        self._vocabulary = vocabulary
        self._data, self._training = settings.data, settings.training
        size = max(_POOL_PAIRS, self._training.batch_tokens, 8 * self._training.batch_sentences)
        # Copies of a pair in one pool would be sorted into one batch.
        size = min(size, sum(map(len, corpus)))
        drawn = shares([len(examples) for examples in corpus], self._data.temperature)
        self._quotas = [max(1, round(size * share)) for share in drawn]
        self._maskers = [
            Masker(examples.sample(_LEXICON_PAIRS // len(corpus)) if self._data.masks else [])
            for examples in corpus
        ]
        self._orders: dict[int, tuple[int, NDArray[np.int64]]] = {}

    def after(self, place: Place) -> Iterator[tuple[list[Encoded], Place]]:
        """The batches from `place` on, each with the place that follows it."""
        pool, skipped = place
        for number in count(pool):
            for index, batch in enumerate(self._pool(number)[skipped:], start=skipped + 1):
                yield batch, (number, index)
            skipped = 0

    def _pool(self, number: int) -> list[list[Encoded]]:
        chance = random.Random(f"{self._training.seed} {number}")
        longest = min(self._data.max_tokens, self._vocabulary.model.max_tokens)
        encoded = []
        for index, (examples, quota) in enumerate(zip(self._corpus, self._quotas, strict=True)):
            turns = range(number * quota, (number + 1) * quota)
            pairs = [
                self._maskers[index](pair, chance) if chance.random() < self._data.masks else pair
                for pair in examples.read(self._drawn(index, turn) for turn in turns)
            ]
            encoded += encode(pairs, examples, self._vocabulary)
        kept = [pair for pair in encoded if max(map(len, pair)) <= longest]
        if len(kept) < 0.95 * len(encoded):
            advice = "split them into sentences, or raise 'data.max_tokens'"
            if not kept:
                raise UsageError(f"the pairs have more than {longest} tokens: {advice}")
            log.warning("many pairs have over %d tokens, and are left out: %s", longest, advice)
        batches = grouped(kept, self._training.batch_tokens, self._training.batch_sentences)
        chance.shuffle(batches)
        return batches

    def _drawn(self, index: int, turn: int) -> int:
        size = len(self._corpus[index])
        epoch, place = divmod(turn, size)
        if index not in self._orders or self._orders[index][0] != epoch:
            order = np.random.default_rng([self._training.seed, index, epoch]).permutation(size)
            self._orders[index] = epoch, order
        return int(self._orders[index][1][place])
