"""Fill the layers that every architecture has.

Matrices are quantised here, as they are read. CTranslate2 would do the same arithmetic, but
only once the whole model is in memory as floats, at four times the size.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ctranslate2.specs import Activation

from dragoman.models.conversion.tensors import quantise
from dragoman.models.conversion.weights import Weights

_ACTIVATIONS = {
    "relu": Activation.RELU,
    "gelu": Activation.GELU,
    "gelu_new": Activation.GELUTanh,
    "gelu_fast": Activation.GELUTanh,
    "gelu_pytorch_tanh": Activation.GELUTanh,
    "silu": Activation.SWISH,
    "swish": Activation.SWISH,
}


def activation(name: str) -> Any:
    if name not in _ACTIVATIONS:
        raise ValueError(f"its activation, {name}, is not supported")
    return _ACTIVATIONS[name]


def set_linear(spec: Any, weights: Weights, *names: str) -> None:
    """Several names make one layer, which computes their outputs side by side."""
    matrix = np.concatenate([weights.mapped(f"{name}.weight") for name in names])
    spec.weight, spec.weight_scale = quantise(matrix)
    if f"{names[0]}.bias" in weights:
        spec.bias = np.concatenate([weights.floats(f"{name}.bias") for name in names])


def set_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma = weights.floats(f"{name}.weight")
    if hasattr(spec, "beta"):
        spec.beta = weights.floats(f"{name}.bias")


def set_attention(spec: Any, weights: Weights, names: Sequence[str]) -> None:
    """`names` are the query, key, value and output projections."""
    query, key, value, output = names
    attends_to_itself = len(spec.linear) == 2
    groups = [[query, key, value]] if attends_to_itself else [[query], [key, value]]
    for linear, group in zip(spec.linear, [*groups, [output]], strict=True):
        set_linear(linear, weights, *group)


def set_vocabularies(
    spec: Any, weights: Weights, names: Sequence[str], source: list[str], target: list[str]
) -> None:
    """`names` are the source's embeddings, the target's, and the output projection."""
    layers = (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection)
    quantised = {name: quantise(weights.mapped(name)) for name in set(names)}
    for layer, name, tokens in zip(layers, names, (source, target, target), strict=True):
        layer.weight, layer.weight_scale = (part[: len(tokens)] for part in quantised[name])
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
