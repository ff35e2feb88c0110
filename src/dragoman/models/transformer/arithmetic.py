"""Matrix products in 8-bit integers.

Each row is scaled on its own, and integer sums are exact in any order. So a sentence gets the
same numbers in whatever batch it is.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from dragoman.models.transformer.graph import Graph, integers
from dragoman.models.transformer.variables import Array

LAST_AXIS = integers(-1)
_ONE = np.float32(1)
_MIDDLE = np.uint8(128)
# Keeps a row of zeros from being divided by zero.
_LEAST_PEAK = np.float32(1e-20)


class Rows(NamedTuple):
    """A row is `(integers - zero) * scale`."""

    integers: str
    scales: str  # [rows, 1]
    zero: np.generic


@cache
def right_hand_zero() -> np.generic:
    """Zero in the type of a product's right-hand side.

    Signed is faster, but processors with AVX2 and no VNNI then overflow in 16 bits.
    """
    graph = Graph()
    left, right = graph.input("left", np.uint8, 2), graph.input("right", np.int8, 2)
    extremes = {left: np.full((4, 64), 255, np.uint8), right: np.full((64, 16), 127, np.int8)}
    (sums,) = graph.load(graph("MatMulInteger", left, right))(extremes)
    return np.int8(0) if (sums == 64 * 255 * 127).all() else _MIDDLE


def left_hand(graph: Graph, rows: str, is_positive: bool = False) -> Rows:
    if is_positive:
        return _rounded(graph, rows, rows, 255, np.uint8(0))
    return _rounded(graph, rows, graph("Abs", rows), 127, _MIDDLE)


def right_hand(graph: Graph, rows: str) -> Rows:
    return _rounded(graph, rows, graph("Abs", rows), 127, right_hand_zero())


def times_weights(graph: Graph, rows: Rows, weights: Array, scales: Array) -> str:
    """`weights` has a row, and `scales` a number, for each column of the result."""
    zero = right_hand_zero()
    columns = graph("Transpose", weights.view(np.uint8) ^ _MIDDLE if zero else weights)
    return graph(
        "MatMulIntegerToFloat", rows.integers, columns, rows.scales, scales, rows.zero, zero
    )


def _rounded(graph: Graph, rows: str, sizes: str, levels: int, zero: np.generic) -> Rows:
    peaks = graph("Add", graph("ReduceMax", sizes, LAST_AXIS), _LEAST_PEAK)
    factors = graph("Div", np.float32(levels), peaks)
    rounded = graph("QuantizeLinear", graph("Mul", rows, factors), _ONE, zero)
    return Rows(rounded, graph("Reciprocal", factors), zero)
