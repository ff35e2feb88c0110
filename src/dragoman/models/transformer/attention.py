"""Attention for rows that belong to sentences, any number to each.

In the encoder a row is a token, and in the decoder a hypothesis. A sentence keeps its keys and
values in slots that all its rows share, and a bias hides the slots that a row must not see.
"""

from typing import NamedTuple, Self

import numpy as np

from dragoman.models.transformer.arithmetic import (
    LAST_AXIS,
    Rows,
    left_hand,
    right_hand,
    right_hand_zero,
)
from dragoman.models.transformer.graph import FLOAT, Graph, integers
from dragoman.models.transformer.variables import Array

# Products are fastest on a multiple of this many slots, and a softmax then rounds the same way
# however many hidden ones follow.
SLOT_STEP = 16


class Slots(NamedTuple):
    keys: str  # [sentences, heads, depth, slots]
    values: str  # [sentences, heads, slots, depth]
    key_scales: str  # [sentences, heads, 1, slots]
    value_scales: str  # [sentences, heads, 1, slots]

    @classmethod
    def names(cls, prefix: str) -> Self:
        return cls(*(f"{prefix}/{field}" for field in cls._fields))

    @classmethod
    def inputs(cls, graph: Graph, prefix: str) -> Self:
        kinds = 2 * [right_hand_zero().dtype] + 2 * [np.dtype(np.float32)]
        named = zip(cls.names(prefix), kinds, strict=True)
        return cls(*(graph.input(name, kind, 4) for name, kind in named))

    @classmethod
    def entries(cls, graph: Graph, keys: str, values: str) -> Self:
        """What some rows put in their slots: each [rows * heads, depth], or 1 for a scale."""
        first, second = right_hand(graph, keys), right_hand(graph, values)
        return cls(first.integers, second.integers, first.scales, second.scales)

    def in_grid(self, graph: Graph, seated: "Seating") -> "Slots":
        """Entries as slots, one for each seat."""
        keys, values, *scales = (graph("Gather", each, seated.grid) for each in self)
        scales = [graph("Reshape", each, integers(0, 0, 1, -1)) for each in scales]
        return Slots(graph("Transpose", keys, perm=[0, 1, 3, 2]), values, *scales)


class Seating(NamedTuple):
    """Where each head of each row sits in a grid of [sentences, heads, most rows]."""

    grid: str = "grid"
    seats: str = "seats"
    owners: str = "owners"

    @classmethod
    def inputs(cls, graph: Graph) -> Self:
        return cls(*(graph.input(name, np.int64, 3 if name == "grid" else 1) for name in cls()))


def whole_steps(slots: int) -> int:
    return -(-slots // SLOT_STEP) * SLOT_STEP


def seating(sentences: Array, places: Array, heads: int, width: int) -> dict[str, Array]:
    """The inputs for rows that have these places in these sentences, both counted from 0."""
    count = int(sentences.max()) + 1
    owners = (sentences[:, None] * heads + np.arange(heads)).ravel()
    seats = owners * width + places.repeat(heads)
    grid = np.zeros(count * heads * width, np.int64)
    grid[seats] = np.arange(len(seats))
    return dict(zip(Seating(), (grid.reshape(count, heads, width), seats, owners), strict=True))


def attend(
    graph: Graph,
    queries: str,
    slots: Slots,
    seated: Seating,
    bias: str,
    own: tuple[str, str] | None = None,
) -> str:
    """`queries` and the result are [rows * heads, depth], and `bias` is [rows * heads, slots].

    `own` is each row's key and value, where no slot has them yet. They stand in for the first
    slot, which must be empty.
    """

    def times(left: Rows, right: str) -> str:
        in_grid = graph("Gather", left.integers, seated.grid)
        sums = graph("MatMulInteger", in_grid, right, left.zero, right_hand_zero())
        by_row = graph("Gather", graph("Flatten", sums, axis=3), seated.seats)
        return graph("Mul", graph("Cast", by_row, to=FLOAT), left.scales)

    def scaled(rows: str, scales: str) -> str:
        return graph("Mul", rows, graph("Gather", graph("Flatten", scales, axis=3), seated.owners))

    scores = scaled(times(left_hand(graph, queries), slots.keys), slots.key_scales)
    if own:
        own_score = graph("ReduceSum", graph("Mul", queries, own[0]), LAST_AXIS)
        others = graph("Slice", scores, integers(1), integers(2**31), LAST_AXIS)
        scores = graph("Concat", own_score, others, axis=1)
    weights = graph("Softmax", graph("Add", scores, bias))
    mixed = times(left_hand(graph, scaled(weights, slots.value_scales), True), slots.values)
    if own:
        own_weight = graph("Slice", weights, integers(0), integers(1), LAST_AXIS)
        return graph("Add", mixed, graph("Mul", own[1], own_weight))
    return mixed
