"""A batch of sentences on its way through a network, with all that attention remembers.

A sentence's hypotheses share its slots, so branching copies nothing, and a slot is used again
once no hypothesis descends from it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from dragoman.models.transformer.arithmetic import right_hand_zero
from dragoman.models.transformer.attention import SLOT_STEP, Slots, seating, whole_steps
from dragoman.models.transformer.graph import run
from dragoman.models.transformer.network import Network
from dragoman.models.transformer.positions import UNSEEN
from dragoman.models.transformer.variables import Array

# This many tokens' activations stay in the processor's cache.
_ENCODED_AT_ONCE = 256
# Which axis of each of `Slots` counts the slots.
_SLOT_AXES = (-1, -2, -1, -1)
_LEAST_PROBABILITY = 1e-30


class _Cache:
    """`Slots` for each layer of the decoder."""

    def __init__(self, network: Network, of: str, sentences: int, slots: int) -> None:
        self._names = [Slots.names(f"{layer}/{of}") for layer in network.layers]
        self._heads, self._depth = network.heads, network.depth
        self._allot(slots, sentences)

    def _allot(self, slots: int, sentences: int) -> None:
        self.slots, depth = slots, self._depth
        outer, kind = (len(self._names), sentences, self._heads), right_hand_zero().dtype
        self._arrays = [
            np.zeros((*outer, depth, slots), kind),
            np.zeros((*outer, slots, depth), kind),
            *(np.zeros((*outer, 1, slots), np.float32) for _ in range(2)),
        ]

    def inputs(self) -> dict[str, Array]:
        return {
            name: array[layer]
            for layer, names in enumerate(self._names)
            for name, array in zip(names, self._arrays, strict=True)
        }

    def write(self, sentences: Array, slots: Array, entries: Sequence[Array]) -> None:
        for array, axis, entry in zip(self._arrays, _SLOT_AXES, entries, strict=True):
            rows = entry.reshape(len(array), len(slots), array.shape[2], -1).swapaxes(0, 1)
            array.swapaxes(axis, -2)[:, sentences, :, slots] = rows

    def grow(self) -> None:
        old = self._arrays
        self._allot(self.slots + SLOT_STEP, old[0].shape[1])
        for array, kept in zip(self._arrays, old, strict=True):
            array[tuple(map(slice, kept.shape))] = kept

    def shrink(self, count: int, gaps: Array, moved: Array) -> None:
        for array in self._arrays:
            array[:, gaps] = array[:, moved]
        self._arrays = [array[:, :count] for array in self._arrays]


class Progress:
    """It starts with a row for each source."""

    def __init__(self, network: Network, sources: Sequence[Sequence[int]]) -> None:
        self._network = network
        count, lengths = len(sources), np.array([len(source) for source in sources])
        self._source = _Cache(network, "source", count, whole_steps(lengths.max()))
        # One is left for each row's own token, which has no slot yet.
        self._target = _Cache(network, "target", count, SLOT_STEP - 1)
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
        inputs = {
            "embedded": network.target_embeddings(np.array(tokens), positions),
            **seating(sentences, places, network.heads, places.max() + 1),
            **network.decoder_bias.inputs(np.column_stack([positions, self._seen]), positions),
            **network.source_bias.inputs(self._source_seen, positions),
            **network.choice_inputs(choices),
            **self._source.inputs(),
            **self._target.inputs(),
        }
        likeliest, probabilities, *entries = run(network.step, inputs)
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
        self._source.write(first + sentences, positions, run(network.encode, inputs))


def _positions_within(lengths: Array, width: int) -> Array:
    return np.where(np.arange(width) < lengths[:, None], np.arange(width), UNSEEN)


def _spans(lengths: Array) -> Iterator[tuple[int, int]]:
    size = max(1, _ENCODED_AT_ONCE // int(lengths.mean()))
    return ((first, first + size) for first in range(0, len(lengths), size))
