"""The networks over the frozen encoder, written once for numpy and for torch.

A network is a reading layer, which its tasks share and which reads both sides alike, and a head
for each task. A lesser task also has a reading layer of its own, since the shared one is shaped by
the main task. Every weight has a first axis of members, which are trained apart and averaged.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.models.encoder import Floats

# An array or a tensor.
Array = Any


@dataclass(frozen=True, slots=True)
class Inputs:
    """Each is (units, width), or (members, units, width)."""

    measures: Array
    source: Array | None = None
    target: Array | None = None

    def __getitem__(self, rows: Any) -> "Inputs":
        parts = self.measures, self.source, self.target
        return Inputs(*(part if part is None else part[rows] for part in parts))


def logits(
    weights: Mapping[str, Array],
    task: str,
    inputs: Inputs,
    library: Any = np,
    drop: Callable[[Array, str], Array] = lambda values, _place: values,
) -> tuple[Array, Array]:
    """The head's two opinions, each (members, units, classes): a deep one, and a linear one."""

    def layer(name: str, values: Array) -> Array:
        return values @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def read(side: Array) -> Array:
        side = drop(side, "vectors")
        readers = [name for name in ("reader", f"{task}.reader") if f"{name}.bias" in weights]
        return library.tanh(library.concatenate([layer(name, side) for name in readers], axis=-1))

    measures = drop(inputs.measures, "measures")
    hidden = layer(f"{task}.measures", measures)
    if inputs.source is not None:
        reading = source = read(inputs.source)
        if inputs.target is not None:
            target = read(inputs.target)
            parts = [source, target, source * target, abs(source - target)]
            reading = library.concatenate(parts, axis=-1)
        hidden = hidden + layer(f"{task}.reading", drop(reading, "vectors"))
    hidden = hidden * (1 + library.tanh(0.85 * hidden)) / 2
    linear = layer(f"{task}.linear", measures)
    return layer(f"{task}.output", drop(hidden, "hidden")) + linear, layer(f"{task}.wide", measures)


def chances(weights: Mapping[str, Floats], task: str, inputs: Inputs) -> Floats:
    """(members, units, classes)"""
    deep, wide = (_softmax(scores) for scores in logits(weights, task, inputs))
    blended: Floats = (3 * deep + wide) / 4
    return blended


def _softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Floats = raised / raised.sum(-1, keepdims=True)
    return shares
