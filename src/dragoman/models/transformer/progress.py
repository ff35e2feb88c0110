"""A batch of sentences on its way through a network, with all that attention remembers.

A sentence's hypotheses share its slots, so branching copies nothing, and a slot is used again
once no hypothesis descends from it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from dragoman.models.transformer.attention import SLOT_STEP, seating, whole_steps
from dragoman.models.transformer.cache import Cache
from dragoman.models.transformer.network import Network
from dragoman.models.transformer.positions import UNSEEN
from dragoman.models.transformer.variables import Array

# This many tokens' activations stay in the processor's cache.
_ENCODED_AT_ONCE = 256
_LEAST_PROBABILITY = 1e-30


class Progress:
    """It starts with a row for each source."""

    def __init__(self, network: Network, sources: Sequence[Sequence[int]]) -> None:
        self._network = network
        count, lengths = len(sources), np.array([len(source) for source in sources])
        self._source = Cache(network, "source", count, whole_steps(lengths.max()))
        self._target = Cache(network, "target", count, SLOT_STEP)
        for first, end in _spans(lengths):
            self._encode(sources[first:end], first)
        self._position = 0
        # These three have a row for each hypothesis.
        self._sentences = np.arange(count)
        self._seen = np.full((count, self._target.slots), UNSEEN)
        self._source_seen = _positions_within(lengths, self._source.slots)

    def step(self, tokens: Sequence[int], choices: int) -> tuple[Array, Array]:
        """From each row's latest token, the likeliest next ones and their log-probabilities."""
        network, sentences = self._network, self._sentences
        positions = np.full(len(tokens), self._position)
        starts = np.flatnonzero(np.diff(sentences, prepend=-1))
        groups = np.cumsum(np.diff(sentences, prepend=sentences[0]) != 0)
        places = np.arange(len(tokens)) - starts[groups]
        self._seen[:, 0] = self._position  # The first slot stands for each row's own token.
        inputs = {
            "embedded": network.target_embeddings(np.array(tokens), positions),
            **seating(sentences, places, network.heads, places.max() + 1),
            **network.decoder_bias.inputs(self._seen, positions),
            **network.source_bias.inputs(self._source_seen, positions),
            **network.choice_inputs(choices),
            **self._source.inputs(),
            **self._target.inputs(),
        }
        likeliest, probabilities, *entries = network.step(inputs)
        slots = self._free_slots(starts, groups, places)
        self._target.write(sentences, slots, entries)
        self._seen[np.arange(len(tokens)), slots] = self._position
        self._position += 1
        return likeliest, np.log(np.maximum(probabilities, _LEAST_PROBABILITY))

    def keep(self, parents: Sequence[int]) -> None:
        """Make new rows from these. A sentence's rows must be neighbours."""
        rows, count = np.array(parents), self._sentences.max() + 1
        self._sentences = self._sentences[rows]
        self._seen, self._source_seen = self._seen[rows], self._source_seen[rows]
        is_open = np.bincount(self._sentences, minlength=count) > 0
        if (left := int(is_open.sum())) < count:
            # The last sentences take the places of those that ended.
            gaps, moved = np.flatnonzero(~is_open[:left]), left + np.flatnonzero(is_open[left:])
            places = np.arange(count)
            places[moved] = gaps
            self._sentences = places[self._sentences]
            for cache in (self._source, self._target):
                cache.shrink(left, gaps, moved)

    def _free_slots(self, starts: Array, groups: Array, places: Array) -> Array:
        """Each row's slot: its sentence's first free ones, so that the batch has no say."""
        while True:
            used = np.logical_or.reduceat(self._seen != UNSEEN, starts)
            if (places < (~used).sum(axis=1)[groups]).all():
                slots: Array = np.argsort(used, axis=1, kind="stable")[groups, places]
                return slots
            self._target.grow()
            self._seen = np.pad(self._seen, ((0, 0), (0, SLOT_STEP)), constant_values=UNSEEN)

    def _encode(self, sources: Sequence[Sequence[int]], first: int) -> None:
        network, lengths = self._network, np.array([len(source) for source in sources])
        width = whole_steps(lengths.max())
        seen = _positions_within(lengths, width)
        sentences, positions = np.nonzero(seen != UNSEEN)
        inputs = {
            "embedded": network.source_embeddings(np.concatenate(sources), positions),
            **seating(sentences, positions, network.heads, width),
            **network.encoder_bias.inputs(seen[sentences], positions),
        }
        self._source.write(first + sentences, positions, network.encode(inputs))


def _positions_within(lengths: Array, width: int) -> Array:
    return np.where(np.arange(width) < lengths[:, None], np.arange(width), UNSEEN)


def _spans(lengths: Array) -> Iterator[tuple[int, int]]:
    size = max(1, _ENCODED_AT_ONCE // int(lengths.mean()))
    return ((first, first + size) for first in range(0, len(lengths), size))
