"""The keys and values that attention remembers of a batch's sentences."""

from collections.abc import Sequence

import numpy as np

from dragoman.models.transformer.arithmetic import right_hand_zero
from dragoman.models.transformer.attention import SLOT_STEP, Slots
from dragoman.models.transformer.network import Network
from dragoman.models.transformer.variables import Array

# Which axis of each of `Slots` counts the slots.
_SLOT_AXES = (-1, -2, -1, -1)


class Cache:
    """`Slots` for each layer of the decoder. An empty slot has scales of zero."""

    def __init__(self, network: Network, of: str, sentences: int, slots: int) -> None:
        self.slots = slots
        self._heads, depth, kind = network.heads, network.depth, right_hand_zero().dtype
        outer = sentences, network.heads
        self._layers = [
            [
                np.empty((*outer, depth, slots), kind),
                np.empty((*outer, slots, depth), kind),
                *(np.zeros((*outer, 1, slots), np.float32) for _ in range(2)),
            ]
            for _ in network.layers
        ]
        self._names = [name for layer in network.layers for name in Slots.names(f"{layer}/{of}")]

    def inputs(self) -> dict[str, Array]:
        arrays = (array for layer in self._layers for array in layer)
        return dict(zip(self._names, arrays, strict=True))

    def write(self, sentences: Array, slots: Array, entries: Sequence[Array]) -> None:
        """`entries` are a graph's, with a row for each of these slots of these sentences."""
        for part, (entry, axis) in enumerate(zip(entries, _SLOT_AXES, strict=True)):
            by_layer = entry.reshape(len(self._layers), len(slots), self._heads, -1)
            for layer, rows in zip(self._layers, by_layer, strict=True):
                layer[part].swapaxes(axis, -2)[sentences, :, slots] = rows

    def grow(self) -> None:
        """An array at a time, so that each can take the memory that the last gave up."""
        self.slots += SLOT_STEP
        for layer in self._layers:
            for part, axis in enumerate(_SLOT_AXES):
                shape = list(layer[part].shape)
                shape[axis] = SLOT_STEP
                layer[part] = np.concatenate(
                    [layer[part], np.zeros(shape, layer[part].dtype)], axis
                )

    def shrink(self, count: int, gaps: Array, moved: Array) -> None:
        """Keep `count` sentences, after those at `moved` have filled the `gaps`."""
        for layer in self._layers:
            for part, array in enumerate(layer):
                array[gaps] = array[moved]
                layer[part] = array[:count]
