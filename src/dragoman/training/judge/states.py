"""The frozen encoder's output for every training text, computed once and kept on disk."""

import hashlib
import json
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dragoman.drafts import replace_with, replace_with_array
from dragoman.judge.features import WINDOW, Scaler, Tokens, read_tokens
from dragoman.models.encoder import Encoder

logger = logging.getLogger("dragoman")

# Standardised states are stored as bytes, in steps of this size: a quarter of the space.
STEP = 1 / 24
_SHARD_TEXTS = 2000


class States(Protocol):
    def __getitem__(self, text: str) -> Tokens: ...

    def stored(self, text: str) -> NDArray[Any]:
        """The text's standardised states, in units of STEP."""


class StateCache:
    """Shards of encoded texts in `folder`. An interrupted run loses one shard at most."""

    def __init__(self, folder: Path, encoder: Encoder, sample: Sequence[str]) -> None:
        """`sample` sets the scale of the states, the first time that the folder is used."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._encoder = encoder
        self._texts: dict[str, tuple[NDArray[np.int32], NDArray[np.int8], NDArray[np.int8]]] = {}
        moments = folder / "moments.npy"
        if not moments.exists():
            states = np.concatenate([text.states for text in encoder.encode(sample, WINDOW)])
            replace_with_array(moments, np.stack([states.mean(axis=0), states.std(axis=0)]))
        self.scaler = Scaler(*np.load(moments))
        for index in sorted(folder.glob("*.json")):
            self._open_shard(index)

    def __getitem__(self, text: str) -> Tokens:
        ids, kinds, states = self._texts[text]
        return Tokens(ids, kinds, states * np.float32(STEP))

    def stored(self, text: str) -> NDArray[np.int8]:
        return self._texts[text][2]

    def add(self, texts: Iterable[str]) -> None:
        missing = [text for text in dict.fromkeys(texts) if text not in self._texts]
        for start in range(0, len(missing), _SHARD_TEXTS):
            logger.info("encoding: %d texts to go", len(missing) - start)
            self._write_shard(missing[start : start + _SHARD_TEXTS])

    def _write_shard(self, texts: list[str]) -> None:
        read = read_tokens(self._encoder, self.scaler, texts)
        name = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]
        index = self._folder / f"{name}.json"
        states = np.concatenate([tokens.states for tokens in read])
        replace_with_array(index.with_suffix(".states.npy"), np.rint(states / STEP).astype(np.int8))
        replace_with_array(
            index.with_suffix(".ids.npy"), np.concatenate([tokens.ids for tokens in read])
        )
        replace_with_array(
            index.with_suffix(".kinds.npy"), np.concatenate([tokens.kinds for tokens in read])
        )
        lengths = {text: len(tokens.ids) for text, tokens in zip(texts, read, strict=True)}
        # The index appears last and whole, which marks the shard as complete.
        replace_with(index, json.dumps(lengths).encode())
        self._open_shard(index)

    def _open_shard(self, index: Path) -> None:
        states = np.asarray(np.load(index.with_suffix(".states.npy"), mmap_mode="r"))
        ids = np.load(index.with_suffix(".ids.npy"))
        kinds = np.load(index.with_suffix(".kinds.npy"))
        start = 0
        for text, length in json.loads(index.read_text(encoding="utf-8")).items():
            rows = slice(start, start + length)
            self._texts[text] = ids[rows], kinds[rows], states[rows]
            start += length
