"""The estimator's trained part, in numpy: several small networks whose answers are averaged."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from dragoman.drafts import replace_with
from dragoman.errors import UsageError
from dragoman.judge.features import Scaler, Side, Tokens, compare
from dragoman.models.encoder import EncoderChoice, Floats

# Raise this whenever the features or the layers change, since old weights then mean nothing.
FORMAT_VERSION = 1
DESCRIPTION_FILE = "estimator.json"
WEIGHTS_FILE = "estimator.safetensors"

_LAYERS = (
    "project",
    *(
        f"{side}.{name}"
        for side in ("source", "translation")
        for name in ("compare", "evidence", "context")
    ),
    "join",
    "output",
)


@dataclass(frozen=True, slots=True)
class Head:
    scaler: Scaler
    # For each layer, `.weight` is (networks, inputs, outputs) and `.bias` (networks, 1, outputs).
    tensors: Mapping[str, Floats]

    def score(self, source: Tokens, translation: Tokens) -> Floats:
        """The logit of quality, and the preference."""
        comparison = compare(source, translation)
        ours = self._layer("project", source.states)
        theirs = self._layer("project", translation.states)
        readings = [
            self._read("source", ours, theirs, comparison.source),
            self._read("translation", theirs, ours, comparison.translation),
            np.tile(comparison.summary, (len(ours), 1, 1)),
        ]
        hidden = np.maximum(self._layer("join", np.concatenate(readings, axis=2)), 0)
        answer: Floats = self._layer("output", hidden).mean(axis=(0, 1))
        return answer

    def _read(self, name: str, own: Floats, other: Floats, side: Side) -> Floats:
        partner = other[:, side.partners]
        tokens = self._layer(f"{name}.compare", np.concatenate([own, partner, own * partner], 2))
        tokens = np.maximum(tokens + self._layer(f"{name}.evidence", side.evidence), 0)
        edge = np.zeros_like(tokens[:, :1])
        padded = np.concatenate([edge, tokens, edge], axis=1)
        around = np.concatenate([padded[:, :-2], tokens, padded[:, 2:]], axis=2)
        tokens += np.maximum(self._layer(f"{name}.context", around), 0)
        energy = np.log1p((tokens * tokens).sum(axis=1, keepdims=True)) / 4
        return np.concatenate([tokens.mean(axis=1, keepdims=True), energy], axis=2)

    def _layer(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]


def stack(scaler: Scaler, networks: Sequence[Mapping[str, Floats]]) -> Head:
    """Join networks whose layers are stored as torch stores them: (outputs, inputs)."""
    tensors = {}
    for name in _LAYERS:
        tensors[f"{name}.weight"] = np.stack([each[f"{name}.weight"].T for each in networks])
        tensors[f"{name}.bias"] = np.stack([each[f"{name}.bias"][None] for each in networks])
    return Head(scaler, tensors)


def save_head(
    folder: Path, head: Head, encoder: EncoderChoice, notes: Mapping[str, object]
) -> None:
    """`notes` say how the head was trained. They are for people, and are never read back."""
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {name: np.ascontiguousarray(each, np.float16) for name, each in head.tensors.items()}
    moments = {"scaler.mean": head.scaler.mean, "scaler.spread": head.scaler.spread}
    replace_with(folder / WEIGHTS_FILE, save({**tensors, **moments}))
    description = {
        "format": FORMAT_VERSION,
        "encoder": {"name": encoder.name, "layers": encoder.layers, "revision": encoder.revision},
        **notes,
    }
    text = json.dumps(description, indent=2) + "\n"
    replace_with(folder / DESCRIPTION_FILE, text.encode())


def read_encoder_choice(folder: Path) -> EncoderChoice:
    path = folder / DESCRIPTION_FILE
    try:
        description = json.loads(path.read_bytes())
        if description["format"] != FORMAT_VERSION:
            raise UsageError(
                f"{path} has format {description['format']}, and this Dragoman reads format "
                f"{FORMAT_VERSION}: train it again with `dragoman train judge`"
            )
        encoder = description["encoder"]
        return EncoderChoice(encoder["name"], encoder["layers"], encoder["revision"])
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} does not describe an estimator") from error


def read_head(folder: Path) -> Head:
    path = folder / WEIGHTS_FILE
    try:
        stored = {name: tensor.astype(np.float32) for name, tensor in load_file(path).items()}
        names = [f"{layer}.{part}" for layer in _LAYERS for part in ("weight", "bias")]
        scaler = Scaler(stored["scaler.mean"], stored["scaler.spread"])
        return Head(scaler, {name: stored[name] for name in names})
    except (OSError, SafetensorError, KeyError) as error:
        raise UsageError(f"{path} does not hold an estimator's weights ({error})") from error
