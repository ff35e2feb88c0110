"""Turn a BERT or RoBERTa checkpoint into a CTranslate2 encoder in int8, with numpy alone."""

import json
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from dragoman.models.conversion import run_apart
from dragoman.models.conversion.tensors import Array, quantise

CHECKPOINT_FILES = ("config.json", "model.safetensors", "tokenizer.json")
SHAPE_FILE = "encoder.json"

_FAMILIES = ("bert", "roberta", "xlm-roberta")
_WORDS = "embeddings.word_embeddings.weight"
# LaBSE's word table is 1.5 GB in float32, so it is read and rounded a block at a time.
_BLOCK_ROWS = 16384


def convert_encoder(
    name: str,
    checkpoint: Path,
    output: Path,
    layers: int | None,
    adapters: Path | None,
    pooled: bool = False,
) -> None:
    """Write the first `layers` layers of `checkpoint`, with `adapters` merged, into `output`."""
    run_apart(name, __name__, checkpoint, output, layers or 0, adapters or "", int(pooled))


def _convert(
    checkpoint: Path, output: Path, layers: int | None, adapters: Path | None, pooled: bool
) -> None:
    from ctranslate2 import specs

    config = json.loads((checkpoint / "config.json").read_text(encoding="utf-8"))
    layers = _checked_depth(config, layers)
    encoder = specs.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    model = specs.TransformerEncoderModelSpec(encoder, pooling_layer=pooled)
    with safe_open(checkpoint / "model.safetensors", framework="np") as tensors:
        weights = _Weights(tensors, load_file(adapters) if adapters else {})
        _fill_embeddings(encoder, weights, config)
        for index, layer in enumerate(encoder.layer):
            _fill_layer(layer, weights, f"encoder.layer.{index}")
        if pooled:
            _fill_linear(model.pooler_dense, weights, "pooler.dense")
    if weights.unused_adapters:
        raise ValueError(f"the adapter {min(weights.unused_adapters)} fits no layer that is kept")

    positions, width = encoder.position_encodings.encodings.shape
    # The encoder is fed token ids, so the names only have to be distinct.
    model.register_vocabulary([str(row) for row in range(model.get_vocabulary_size())])
    model.config.unk_token = model.config.bos_token = model.config.eos_token = "0"
    model.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    model.validate()
    model.save(str(output))
    shutil.copyfile(checkpoint / "tokenizer.json", output / "tokenizer.json")
    shape = {"width": width, "positions": positions}
    (output / SHAPE_FILE).write_text(json.dumps(shape), encoding="utf-8")


def _checked_depth(config: Mapping[str, Any], layers: int | None) -> int:
    if config.get("model_type") not in _FAMILIES or config.get("hidden_act") != "gelu":
        raise ValueError(
            f"it is a {config.get('model_type')!r} model, "
            f"and an encoder must be one of {', '.join(_FAMILIES)} with GELU layers"
        )
    depth: int = config["num_hidden_layers"]
    if layers is not None and not 1 <= layers <= depth:
        raise ValueError(f"it has {depth} layers, so {layers} cannot be kept")
    return layers or depth


class _Weights:
    """A checkpoint's tensors by their bare names, with low-rank adapters added in."""

    def __init__(self, tensors: Any, adapters: Mapping[str, Array]) -> None:
        self._tensors = tensors
        self._adapters = adapters
        self.unused_adapters = set(adapters)
        stored: list[str] = tensors.keys()
        self._names = {_bare_name(name): name for name in stored}

    def rows(self, name: str) -> Any:
        return self._tensors.get_slice(self._names[name])

    def __getitem__(self, name: str) -> Array:
        tensor: Array = self._tensors.get_tensor(self._names[name]).astype(np.float32)
        up, down = f"{name}.up", f"{name}.down"
        if up in self._adapters and down in self._adapters:
            self.unused_adapters -= {up, down}
            tensor += self._adapters[up].astype(np.float32) @ self._adapters[down]
        return tensor


def _bare_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def _fill_embeddings(encoder: Any, weights: _Weights, config: Mapping[str, Any]) -> None:
    table = weights.rows(_WORDS)
    count, width = table.get_shape()
    words = encoder.embeddings[0]
    words.weight = np.empty((count, width), np.int8)
    words.weight_scale = np.empty(count, np.float32)
    for start in range(0, count, _BLOCK_ROWS):
        block = slice(start, min(start + _BLOCK_ROWS, count))
        words.weight[block], words.weight_scale[block] = quantise(table[block])

    # RoBERTa counts positions from after its padding id. Every token has the first type.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][first:]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    encoder.scale_embeddings = False
    _fill_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")


def _fill_layer(layer: Any, weights: _Weights, name: str) -> None:
    attention = layer.self_attention
    fused = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
    _fill_linear(attention.linear[0], weights, *fused)
    _fill_linear(attention.linear[1], weights, f"{name}.attention.output.dense")
    _fill_norm(attention.layer_norm, weights, f"{name}.attention.output.LayerNorm")
    _fill_linear(layer.ffn.linear_0, weights, f"{name}.intermediate.dense")
    _fill_linear(layer.ffn.linear_1, weights, f"{name}.output.dense")
    _fill_norm(layer.ffn.layer_norm, weights, f"{name}.output.LayerNorm")


def _fill_linear(linear: Any, weights: _Weights, *names: str) -> None:
    matrix = np.concatenate([weights[f"{name}.weight"] for name in names])
    linear.weight, linear.weight_scale = quantise(matrix)
    linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _fill_norm(norm: Any, weights: _Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]


def _main(checkpoint: str, output: str, layers: str, adapters: str, pooled: str) -> None:
    sys.modules["torch"] = None  # type: ignore[assignment]
    merged = Path(adapters) if adapters else None
    try:
        _convert(Path(checkpoint), Path(output), int(layers) or None, merged, pooled == "1")
    except KeyError as error:
        sys.exit(f"it has no {error}")
    except (OSError, ValueError, SafetensorError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
