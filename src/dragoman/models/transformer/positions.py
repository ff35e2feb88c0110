"""What a stack is told of its tokens: their embeddings, and where they stand."""

import math

import numpy as np

from dragoman.models.transformer.graph import Graph
from dragoman.models.transformer.variables import Array, UnfamiliarModelError, Variables

#: In place of a position, for a slot that a row must not see.
UNSEEN = -1
NEVER = -1e30


class Embeddings:
    def __init__(self, variables: Variables, side: str, most_tokens: int) -> None:
        name = f"{side}/embeddings" + ("_0" if side == "encoder" else "")
        self._table, self._scales = variables.matrix(name)
        self.count, width = self._table.shape
        # It is a switch, or else the factor itself.
        scale = variables[f"{side}/scale_embeddings"]
        self._scales *= math.sqrt(width * int(scale) or 1) if scale.dtype == np.int8 else scale
        self._positions: Array | None = None
        if (stored := f"{side}/position_encodings/encodings") in variables:
            self._positions = variables[stored][: most_tokens + 1].astype(np.float32)
        elif _bias_name(side, 0) not in variables:
            self._positions = _sinusoids(most_tokens + 1, width)
        zero = f"{side}/start_from_zero_embedding"
        self._starts_from_zero = zero in variables and bool(variables[zero])

    def __call__(self, tokens: Array, positions: Array) -> Array:
        vectors: Array = self._table[tokens] * self._scales[tokens, None]
        if self._starts_from_zero:
            vectors[positions == 0] = 0
        return vectors if self._positions is None else vectors + self._positions[positions]


class Bias:
    """Added to attention scores: it hides slots, and in T5 tells how far away each is."""

    def __init__(self, name: str, by_distance: Array) -> None:
        """`by_distance` is [distances, heads], with a distance of 0 in the middle."""
        self._name = name
        self._reach = len(by_distance) // 2
        self._table = np.vstack([by_distance, np.full_like(by_distance[:1], NEVER)])

    @classmethod
    def flat(cls, name: str, heads: int) -> "Bias":
        return cls(name, np.zeros((1, heads), np.float32))

    @classmethod
    def of_self_attention(cls, variables: Variables, side: str, layers: int, heads: int) -> "Bias":
        if _bias_name(side, 0) not in variables:
            return cls.flat(side, heads)
        names = [_bias_name(side, layer) for layer in range(layers)]
        table, *others = map(variables.floats, names)
        reaches = {int(variables[name.replace("_bias", "_max_distance")]) for name in names}
        if len(reaches) > 1 or not all(np.array_equal(table, other) for other in others):
            raise UnfamiliarModelError("each layer has a position bias of its own")
        return cls(side, table[_buckets(len(table), reaches.pop(), side == "encoder")])

    def in_graph(self, graph: Graph) -> str:
        """[rows * heads, slots]"""
        found = graph("Gather", self._table, graph.input(self._name, np.int64, 2))
        return graph("Flatten", graph("Transpose", found, perm=[0, 2, 1]), axis=2)

    def inputs(self, seen: Array, own: Array) -> dict[str, Array]:
        """`seen` is the position in each slot, [rows, slots], and `own` that of each row."""
        distances = np.clip(seen - own[:, None], -self._reach, self._reach)
        return {self._name: np.where(seen == UNSEEN, -1, distances + self._reach)}


def _bias_name(side: str, layer: int) -> str:
    return f"{side}/layer_{layer}/self_attention/relative_attention_bias"


def _buckets(count: int, reach: int, both_ways: bool) -> Array:
    """T5's bucket for each distance from -reach to reach. Far ones share, on a log scale."""
    distances = np.arange(-reach, reach + 1)
    each_way = count // 2 if both_ways else count
    sizes, exact = np.abs(distances), each_way // 2
    shares = np.log(np.maximum(sizes, exact) / exact) / math.log(reach / exact)
    far = np.minimum(exact + (shares * (each_way - exact) + 1e-6).astype(int), each_way - 1)
    buckets: Array = np.where(sizes < exact, sizes, far) + each_way * (both_ways & (distances > 0))
    return buckets


def _sinusoids(count: int, width: int) -> Array:
    """CTranslate2's own, for a model that stores none. They count from one."""
    half = width // 2
    angles = np.arange(1, count + 1)[:, None] / 10_000 ** (np.arange(half) / (half - 1))
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1, dtype=np.float32)
