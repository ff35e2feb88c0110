"""Run an open text encoder without torch: a vector for every token of every text."""

import hashlib
import json
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from dragoman.errors import UsageError
from dragoman.models import hub, store
from dragoman.models.conversion.encoder import CHECKPOINT_FILES, SHAPE_FILE, convert_encoder
from dragoman.models.pool import usable_cores

Floats = NDArray[np.float32]

# Past this many tokens a batch runs no faster, and its activations leave the processor's cache.
_BATCH_TOKENS = 512
_SENTENCE_ENDS = tuple(".!?。！？।۔؟។")


@dataclass(frozen=True, slots=True)
class EncoderChoice:
    """Which encoder to run, and how to change it. Each choice is converted and stored once."""

    name: str  # On the hub, or a folder that holds CHECKPOINT_FILES.
    layers: int | None = None  # Keep only this many of the first layers.
    revision: str | None = None  # A head fits only the weights that it was trained over.
    # Safetensors with `NAME.up` and `NAME.down` for each matrix NAME that gains their product.
    adapters: Path | None = None
    # Also keep BERT's pooler, which makes one vector of a whole text. It needs every layer.
    pooled: bool = False

    @property
    def stored_name(self) -> str:
        name = named_encoder(self.name).name
        layers = f":{self.layers}-layers" if self.layers else ""
        adapters = f":{_digest(self.adapters)}" if self.adapters else ""
        return name + layers + adapters + ":pooled" * self.pooled


def unit_length(vectors: Floats) -> Floats:
    """Each row scaled to a length of 1, so that products are cosines. Zeros stay zeros."""
    lengths = np.sqrt((vectors * vectors).sum(-1, keepdims=True))
    scaled: Floats = vectors / np.maximum(lengths, 1e-9)
    return scaled


def named_encoder(name: str) -> EncoderChoice:
    """A folder is named in full, so that a model trained over it works from anywhere."""
    return EncoderChoice(str(Path(name).resolve()) if Path(name).is_dir() else name)


@dataclass(frozen=True, slots=True)
class Encoded:
    """One text's tokens, without the encoder's start and end markers."""

    ids: NDArray[np.int32]  # (tokens,)
    spans: NDArray[np.int32]  # (tokens, 2): where each token lies in the text, in characters
    states: Floats  # (tokens, width): the output of the last layer that was kept


class Encoder:
    """A converted encoder. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        shape = json.loads((folder / SHAPE_FILE).read_text(encoding="utf-8"))
        self.width: int = shape["width"]
        self._longest: int = shape["positions"] - 2
        self._workers = usable_cores()
        # Each takes over half a second, and CTranslate2 lets other threads run meanwhile.
        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(
                ctranslate2.Encoder,
                str(folder),
                compute_type="int8",
                inter_threads=self._workers,
                intra_threads=1,
            )
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = loading.result()
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._start, self._end = self._tokenizer.encode("").ids
        # A text that spells out "[SEP]" is only text.
        self._tokenizer.encode_special_tokens = True

    def encode(self, texts: Sequence[str], window: int | None = None) -> list[Encoded]:
        """Encode every token. A text of more than `window` tokens is read in several windows."""
        window = min(window or self._longest, self._longest)
        encoded = []
        pieces: list[tuple[list[int], Floats]] = []
        for text in texts:
            tokens = self._tokens(text)
            ids = tokens.ids
            states = np.empty((len(ids), self.width), np.float32)
            spans = np.array(tokens.offsets, np.int32).reshape(-1, 2)
            encoded.append(Encoded(np.array(ids, np.int32), spans, states))
            pieces += [(ids[cut], states[cut]) for cut in _windows(text, tokens, window)]
        with ThreadPoolExecutor(self._workers) as pool:
            list(pool.map(self._fill_states, _batches(pieces)))
        return encoded

    def pool(self, texts: Sequence[str]) -> Floats:
        """(texts, width), from a `pooled` choice. Only the start of an over-long text is read."""
        vectors = np.empty((len(texts), self.width), np.float32)
        pieces = [
            (self._tokens(text).ids[: self._longest], vector)
            for text, vector in zip(texts, vectors, strict=True)
        ]
        with ThreadPoolExecutor(self._workers) as pool:
            list(pool.map(self._fill_vectors, _batches(pieces)))
        return vectors

    def _tokens(self, text: str) -> Any:
        # Half of a surrogate pair is valid JSON, but the tokenizer refuses it.
        text = text.encode("utf-8", "replace").decode("utf-8")
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _forward(self, batch: list[tuple[list[int], Floats]]) -> Any:
        return self._model.forward_batch([[self._start, *ids, self._end] for ids, _ in batch])

    def _fill_vectors(self, batch: list[tuple[list[int], Floats]]) -> None:
        output = self._forward(batch)
        for (_, vector), row in zip(batch, np.asarray(output.pooler_output), strict=True):
            vector[:] = row

    def _fill_states(self, batch: list[tuple[list[int], Floats]]) -> None:
        output = self._forward(batch)
        for (ids, states), row in zip(batch, np.asarray(output.last_hidden_state), strict=True):
            states[:] = row[1 : len(ids) + 1]


_loading = threading.Lock()
_in_use: WeakValueDictionary[Path, Encoder] = WeakValueDictionary()


def load_encoder(choice: EncoderChoice) -> Encoder:
    """The judge and the aligner run the same encoder, so those in use are shared."""
    with _loading:
        folder = install_encoder(choice).folder
        encoder = _in_use[folder] = _in_use.get(folder) or Encoder(folder)
        return encoder


def is_installed(choice: EncoderChoice) -> bool:
    """Whether the encoder can be loaded without fetching or converting anything."""
    return _installed(choice) is not None


def install_encoder(choice: EncoderChoice) -> store.StoredModel:
    """Fetch and convert the encoder, unless the store has it. That needs no network."""
    revision = _wanted_revision(choice)
    changes = choice.layers, choice.adapters, choice.pooled

    def build(folder: Path, scratch: Path) -> store.Manifest:
        if Path(choice.name).is_dir():
            convert_encoder(choice.name, Path(choice.name), folder, *changes)
            return store.Manifest(choice.stored_name, revision or "", "unknown", "encoder")
        repository = hub.describe(choice.name)
        _require_checkpoint(choice.name, repository.files)
        repository = replace(repository, revision=revision or repository.revision)
        hub.download(repository, CHECKPOINT_FILES, scratch)
        convert_encoder(choice.name, scratch, folder, *changes)
        return store.Manifest(
            choice.stored_name, repository.revision, repository.licence, "encoder"
        )

    return _installed(choice) or store.install(choice.stored_name, build, revision)


def _installed(choice: EncoderChoice) -> store.StoredModel | None:
    stored = store.find(choice.stored_name)
    return (
        stored if stored and _wanted_revision(choice) in (None, stored.manifest.revision) else None
    )


def _wanted_revision(choice: EncoderChoice) -> str | None:
    folder = Path(choice.name)
    if not folder.is_dir():
        return choice.revision
    _require_checkpoint(choice.name, [file.name for file in folder.iterdir()])
    # A folder has no revisions, but a changed checkpoint must be converted again.
    status = (folder / "model.safetensors").stat()
    return f"{status.st_size}-{status.st_mtime_ns}"


def _require_checkpoint(name: str, files: Sequence[str]) -> None:
    if missing := [file for file in CHECKPOINT_FILES if file not in files]:
        raise UsageError(f"cannot run {name} as an encoder: it has no {', '.join(missing)}")


def _digest(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def _windows(text: str, tokens: Any, size: int) -> Iterator[slice]:
    """Runs of at most `size` tokens that end with a sentence, or failing that with a word."""
    spans, words = tokens.offsets, tokens.word_ids
    start = 0
    while len(spans) - start > size:
        ends = range(start + size, start + size // 3, -1)
        word_ends = [end for end in ends if words[end] != words[end - 1]]
        sentence_ends = [
            end for end in word_ends if text.endswith(_SENTENCE_ENDS, 0, spans[end - 1][1])
        ]
        end = (sentence_ends or word_ends or ends)[0]
        yield slice(start, end)
        start = end
    if start < len(spans):
        yield slice(start, len(spans))


def _batches(
    pieces: list[tuple[list[int], Floats]],
) -> Iterator[list[tuple[list[int], Floats]]]:
    """Pieces of like length together, so that little is spent on padding."""
    pieces = sorted(pieces, key=lambda piece: -len(piece[0]))
    start = 0
    while start < len(pieces):
        count = max(1, _BATCH_TOKENS // (len(pieces[start][0]) + 2))
        yield pieces[start : start + count]
        start += count
