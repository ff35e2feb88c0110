"""Writing a network in CTranslate2's format, in int8, so that it runs without torch."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dragoman.models.neural_folder import EXPORTED
from dragoman.neural.network import Network
from dragoman.neural.pretrained import PretrainedNetwork
from dragoman.neural.transformer import Layer, Transformer, position_table
from dragoman.neural.vocabulary import Vocabulary


def export(network: Network, vocabulary: Vocabulary, folder: Path) -> bool:
    """False for an architecture that CTranslate2 cannot run."""
    tokens = vocabulary.source_tokens, vocabulary.target_tokens
    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        if isinstance(network, Transformer):
            spec = _specification(network, *tokens)
        elif isinstance(network, PretrainedNetwork):
            spec = network.specification(scratch, *tokens)
        else:
            return False
        spec.validate()
        spec.optimize()
        spec.save(name)
        for file in EXPORTED:
            shutil.copyfile(scratch / file, folder / file)
    return True


def _specification(network: Transformer, source: list[str], target: list[str]) -> Any:
    from ctranslate2.specs import TransformerSpec

    config = network.config
    spec = TransformerSpec.from_config((config.encoder_layers, config.decoder_layers), config.heads)
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.config.layer_norm_epsilon = network.encoder_norm.eps
    _set_matrix(spec.encoder.embeddings[0], network.embedding)
    for table in (spec.decoder.embeddings, spec.decoder.projection):
        _set_matrix(table, network.output_layer()[0])
    for stack, norm in ((spec.encoder, network.encoder_norm), (spec.decoder, network.decoder_norm)):
        stack.position_encodings.encodings = position_table(
            config.width, torch.device("cpu")
        ).numpy()
        stack.layer_norm.gamma, stack.layer_norm.beta = _array(norm.weight), _array(norm.bias)
    for place, layer in zip(spec.encoder.layer, network.encoder, strict=True):
        _set_layer(place, layer, config.attention_width // config.heads)
    for place, (layer, crossing) in zip(spec.decoder.layer, network.decoder, strict=True):
        _set_layer(place, layer, config.attention_width // config.heads)
        _set_block(place.attention, place.attention.linear, *crossing.children())
        place.attention.queries_scale = place.self_attention.queries_scale
    return spec


def _set_layer(place: Any, layer: Layer, head_width: int) -> None:
    attention, feed_forward = place.self_attention, place.ffn
    _set_block(attention, attention.linear, layer.attention_in, layer.attention_out)
    attention.queries_scale = head_width**-0.5
    linears = [feed_forward.linear_0, feed_forward.linear_1]
    _set_block(feed_forward, linears, layer.widen, layer.narrow)


def _set_block(block: Any, places: list[Any], *layers: Any) -> None:
    block.layer_norm.gamma = np.ones(layers[0].in_features, np.float32)
    block.layer_norm.beta = np.zeros(layers[0].in_features, np.float32)
    for place, layer in zip(places, layers, strict=True):
        _set_matrix(place, layer.weight)


def _set_matrix(place: Any, weight: Tensor) -> None:
    from dragoman.models.conversion.tensors import quantise

    place.weight, place.weight_scale = quantise(_array(weight))


def _array(weight: Tensor) -> Any:
    return weight.detach().cpu().numpy()
