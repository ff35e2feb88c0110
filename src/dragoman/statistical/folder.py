"""Where a trained folder keeps its tables. Reading its lexicon needs no numba."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.errors import DragomanError, UsageError
from dragoman.languages import Language
from dragoman.models.holding import discard, holding, scratch_in
from dragoman.models.trained import (
    MANIFEST,
    DamagedFolderError,
    Pair,
    TrainedModel,
    find_trained,
    write_trained,
)
from dragoman.statistical.arrays import Array
from dragoman.statistical.lexicon import Lexicon
from dragoman.statistical.tokens import Tokeniser, tokenisers

PHRASE_KIND, LANGUAGE_MODEL_KIND = "phrase", "language-model"
# It covers the arrays' layout, their hash function, the features, and how text is tokenised.
TABLES_VERSION = 1
# In each folder of tables, so that a user's own of a like name is never deleted.
_MARK = ".dragoman"


@dataclass(frozen=True)
class Part:
    """One direction of a folder."""

    pair: Pair
    folder: Path
    details: dict[str, Any]

    def tokenisers(self) -> tuple[Tokeniser, Tokeniser]:
        """For the source and for the target."""
        return tokenisers(self.pair, self.details.get("chinese"))

    def weights(self, names: Sequence[str]) -> Array:
        with reading_details(self.folder):
            weights = np.array([float(self.details["weights"][name]) for name in names])
            return np.asarray_chkfinite(weights)

    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.folder / "lexicon")


def open_part(model: TrainedModel, source: Language, target: Language, *kinds: str) -> Part:
    """The part that serves a pair, in a folder of one of `kinds`, or else a phrase-based one."""
    if model.kind not in (kinds or (PHRASE_KIND,)):
        raise UsageError(f"{model.folder} is a {model.kind} model, not a phrase-based one")
    pair = model.pair_for(source, target)
    with reading_details(model.folder):
        if model.details["version"] > TABLES_VERSION:
            raise UsageError(f"{model.folder} was written by a newer Dragoman: upgrade to use it")
        tables = _tables(model.folder, model.details["generation"])
        return Part(pair, tables / _name(pair), dict(model.details["parts"][_name(pair)]))


@contextmanager
def reading_details(folder: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise UsageError(
            f"the {MANIFEST} of {folder} is damaged: restore it, or train the model again"
        ) from error


class FolderWriter:
    """New tables go beside any old ones, which stay the model until the manifest is replaced."""

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder, self._kind = folder, kind
        self._parts: dict[Pair, dict[str, Any]] = {}

    def __enter__(self) -> "FolderWriter":
        folder = self._folder
        if (old := replaced_model(folder)) and old.kind != self._kind:
            raise UsageError(f"{folder} holds a {old.kind} model: choose another folder")
        with ExitStack() as stack:
            try:
                stack.enter_context(holding(folder))
                if (old := replaced_model(folder)) and (tables := _tables_of(old)).is_dir():
                    (tables / _MARK).touch()
                self._discard_unused()
                stack.callback(self._discard_unused)
                self._generation = next(n for n in count(1) if not _tables(folder, n).exists())
                self._tables = _tables(folder, self._generation)
                with scratch_in(folder) as scratch:
                    (new := scratch / "tables").mkdir()
                    (new / _MARK).touch()
                    new.rename(self._tables)
            except OSError as error:
                raise UsageError(f"cannot write {folder}: {error.strerror}") from error
            self._held = stack.pop_all()
        return self

    def __exit__(self, _kind: object, failure: BaseException | None, _where: object) -> None:
        self._held.close()
        if isinstance(failure, OSError):
            raise DragomanError(f"cannot write {self._folder}: {failure.strerror}") from failure

    def _discard_unused(self) -> None:
        """The tables of a model that was replaced, and of a run that failed or was killed."""
        model = replaced_model(self._folder)
        if model is None and (self._folder / MANIFEST).exists():
            return  # It is damaged, and may yet be restored.
        for mark in list(self._folder.glob(f"tables-*/{_MARK}")):
            if not (model and mark.parent == _tables_of(model)):
                with suppress(OSError):
                    discard(mark.parent)

    def add(self, pair: Pair, details: dict[str, Any]) -> Path:
        """The folder for a direction's tables."""
        self._parts[pair] = details
        return self._tables / _name(pair)

    def finish(self, generalised: bool = False) -> TrainedModel:
        pairs: Sequence[Pair] = list(self._parts)
        parts = {_name(pair): details for pair, details in self._parts.items()}
        details = {"version": TABLES_VERSION, "generation": self._generation, "parts": parts}
        files = self._tables.rglob("*.npy")
        return write_trained(self._folder, self._kind, pairs, files, generalised, details)


def replaced_model(folder: Path) -> TrainedModel | None:
    """What training into `folder` would replace. Training again is how a damaged one is mended."""
    try:
        return find_trained(folder)
    except DamagedFolderError:
        return None


def _tables_of(model: TrainedModel) -> Path:
    generation = model.details.get("generation")
    return _tables(model.folder, generation if isinstance(generation, int) else 0)


def _tables(folder: Path, generation: int) -> Path:
    return folder / f"tables-{generation:d}"


def _name(pair: Pair) -> str:
    return f"{pair[0]}-{pair[1]}"
