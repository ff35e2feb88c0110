"""Matrix products in 8-bit integers.

Each row is scaled on its own, and integer sums are exact in any order. So a sentence gets the
same numbers in whatever batch it is.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from dragoman.models.transformer.graph import Graph, Operand, integers, run
from dragoman.models.transformer.variables import Array

LAST_AXIS = integers(-1)
_MIDDLE = np.uint8(128)
# Keeps a row of zeros from being divided by zero.
_LEAST_PEAK = np.float32(1e-30)


class Rows(NamedTuple):
    """A row is `(integers - zero) * unit * peak`."""

    integers: str
    peaks: str  # [rows, 1]
    unit: np.float32
    zero: np.generic


@cache
def right_hand_zero() -> np.generic:
    """Zero in the type of a product's right-hand side.

    Signed is faster, but processors with AVX2 and no VNNI then overflow in 16 bits.
    """
    graph = Graph()
    left, right = graph.input("left", np.uint8, 2), graph.input("right", np.int8, 2)
    extremes = {left: np.full((4, 64), 255, np.uint8), right: np.full((64, 16), 127, np.int8)}
    (sums,) = run(graph.load(graph("MatMulInteger", left, right)), extremes)
    return np.int8(0) if (sums == 64 * 255 * 127).all() else _MIDDLE


def left_hand(graph: Graph, rows: str, is_positive: bool = False) -> Rows:
    if is_positive:
        return _rounded(graph, rows, rows, 255, np.uint8(0))
    return _rounded(graph, rows, graph("Abs", rows), 127, _MIDDLE)


def right_hand(graph: Graph, rows: str) -> Rows:
    return _rounded(graph, rows, graph("Abs", rows), 127, right_hand_zero())


def right_hand_weights(weights: Array) -> Array:
    return weights.view(np.uint8) ^ _MIDDLE if right_hand_zero() else weights


def product(graph: Graph, left: Rows, right: Operand, column_scales: Operand) -> str:
    """Each row of the result is still to be multiplied by its peak."""
    zeros = left.zero, right_hand_zero()
    return graph("MatMulIntegerToFloat", left.integers, right, left.unit, column_scales, *zeros)


def _rounded(graph: Graph, rows: str, sizes: str, levels: int, zero: np.generic) -> Rows:
    peaks = graph("Add", graph("ReduceMax", sizes, LAST_AXIS), _LEAST_PEAK)
    unit = np.float32(1 / levels)
    return Rows(graph("QuantizeLinear", graph("Div", rows, peaks), unit, zero), peaks, unit, zero)
