"""The layers of an encoder or a decoder, written into a graph. Each takes [rows, width]."""

from itertools import count

import numpy as np

from dragoman.models.transformer.arithmetic import Rows, left_hand, times_weights
from dragoman.models.transformer.attention import Seating, Slots, attend
from dragoman.models.transformer.graph import Attribute, Graph, integers
from dragoman.models.transformer.positions import Bias
from dragoman.models.transformer.variables import UnfamiliarModelError, Variables

# By CTranslate2's numbers.
_RELU = 0
_ACTIVATIONS: dict[int, tuple[str, dict[str, Attribute]]] = {
    _RELU: ("Relu", {}),
    1: ("Gelu", {"approximate": "tanh"}),
    2: ("QuickGelu", {"alpha": 1.0}),  # Swish
    3: ("Gelu", {}),
}


class Stack:
    def __init__(self, variables: Variables, side: str, epsilon: float | None) -> None:
        self.graph = Graph()
        self._variables, self._side, self._epsilon = variables, side, epsilon
        layers = next(
            n for n in count() if f"{side}/layer_{n}/ffn/linear_0/weight" not in variables
        )
        self.layers = [f"{side}/layer_{number}" for number in range(layers)]
        self.heads = int(variables[f"{side}/num_heads"])
        projected = variables.height(f"{side}/layer_0/self_attention/linear_0/weight")
        self.depth = projected // (3 * self.heads)
        self.bias = Bias.of_self_attention(variables, side, layers, self.heads)
        self._normalises_first = bool(variables[f"{side}/pre_norm"])
        self._activation = int(variables[f"{side}/activation"])
        if self._activation not in _ACTIVATIONS:
            raise UnfamiliarModelError("its activation is another")
        self._seated = Seating.inputs(self.graph)
        self._own_bias = self.bias.in_graph(self.graph)

    def embedded(self) -> str:
        rows = self.graph.input("embedded", np.float32, 2)
        return self.normalised(f"{self._side}/layernorm_embedding", rows)

    def normalised(self, scope: str, rows: str) -> str:
        if f"{scope}/gamma" not in self._variables:
            return rows
        gamma = self._variables.floats(f"{scope}/gamma")
        if f"{scope}/beta" not in self._variables:
            return self.graph("RMSNormalization", rows, gamma, epsilon=self._epsilon or 1e-6)
        beta = self._variables.floats(f"{scope}/beta")
        return self.graph("LayerNormalization", rows, gamma, beta, epsilon=self._epsilon or 1e-5)

    def linear(self, scope: str, rows: Rows, factor: float = 1.0) -> str:
        graph = self.graph
        weights, scales = self._variables.matrix(scope)
        result = times_weights(graph, rows, weights, scales * factor)
        if f"{scope}/bias" in self._variables:
            return graph("Add", result, self._variables.floats(f"{scope}/bias"))
        return result

    def self_attention(self, layer: str, rows: str, slots: Slots | None) -> tuple[str, Slots]:
        """Also gives what the rows put in their slots. Without `slots`, they see each other."""
        scope = f"{layer}/self_attention"
        queries, keys, values = self._heads(f"{scope}/linear_0", self._entering(scope, rows), 3)
        entries = Slots.entries(self.graph, keys, values)
        own = (keys, values) if slots else None
        slots = slots or entries.in_grid(self.graph, self._seated)
        mixed = self._attend(scope, queries, slots, self._own_bias, own)
        return self._leaving(scope, rows, self.linear(f"{scope}/linear_1", mixed)), entries

    def source_entries(self, layer: str, encoded: Rows) -> Slots:
        """What a layer of the decoder will see of the encoder's rows."""
        return Slots.entries(self.graph, *self._heads(f"{layer}/attention/linear_1", encoded, 2))

    def source_attention(self, layer: str, rows: str, slots: Slots, bias: str) -> str:
        scope = f"{layer}/attention"
        (queries,) = self._heads(f"{scope}/linear_0", self._entering(scope, rows), 1)
        mixed = self._attend(scope, queries, slots, bias, None)
        return self._leaving(scope, rows, self.linear(f"{scope}/linear_2", mixed))

    def feed_forward(self, layer: str, rows: str) -> str:
        scope, graph = f"{layer}/ffn", self.graph
        entering = self._entering(scope, rows)
        operator, attributes = _ACTIVATIONS[self._activation]
        inner = graph(operator, self.linear(f"{scope}/linear_0", entering), **attributes)
        is_gated = f"{scope}/linear_0_noact/weight" in self._variables
        if is_gated:
            inner = graph("Mul", inner, self.linear(f"{scope}/linear_0_noact", entering))
        rounded = left_hand(graph, inner, is_positive=self._activation == _RELU and not is_gated)
        return self._leaving(scope, rows, self.linear(f"{scope}/linear_1", rounded))

    def final(self, rows: str) -> Rows:
        return left_hand(self.graph, self.normalised(f"{self._side}/layer_norm", rows))

    def _entering(self, scope: str, rows: str) -> Rows:
        if self._normalises_first:
            rows = self.normalised(f"{scope}/layer_norm", rows)
        return left_hand(self.graph, rows)

    def _leaving(self, scope: str, rows: str, change: str) -> str:
        rows = self.graph("Add", change, rows)
        return rows if self._normalises_first else self.normalised(f"{scope}/layer_norm", rows)

    def _heads(self, scope: str, rows: Rows, parts: int) -> list[str]:
        """The parts of a projection, each [rows * heads, depth]."""
        graph, projected = self.graph, [self.linear(scope, rows)]
        if parts > 1:
            projected = graph.several("Split", parts, *projected, axis=1, num_outputs=parts)
        return [graph("Reshape", part, integers(-1, self.depth)) for part in projected]

    def _attend(
        self, scope: str, queries: str, slots: Slots, bias: str, own: tuple[str, str] | None
    ) -> Rows:
        stated = f"{scope}/queries_scale"
        scale = float(self._variables[stated]) if stated in self._variables else self.depth**-0.5
        if scale != 1:
            queries = self.graph("Mul", queries, np.float32(scale))
        mixed = attend(self.graph, queries, slots, self._seated, bias, own)
        joined = self.graph("Reshape", mixed, integers(-1, self.heads * self.depth))
        return left_hand(self.graph, joined)
