"""A translation model on disk: its identity, and its side of tokenising."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from dragoman.errors import UnsupportedPairError, UsageError
from dragoman.languages import Language
from dragoman.models.layout import Layout
from dragoman.models.pieces import Pieces
from dragoman.models.store import DamagedModelError, StoredModel
from dragoman.models.vocabulary import converted_vocabulary

KIND = "translation"


class TranslationModel:
    """Cheap to make, since files are read on first use, and safe to share between threads.

    `folder` is what `ctranslate2.Translator` loads.
    """

    def __init__(
        self, name: str, revision: str, licence: str, folder: Path, layout: Layout
    ) -> None:
        self.name = name
        self.revision = revision
        self.licence = licence
        self.folder = folder
        self.layout = layout
        self.end_token = layout.end_token
        self.unknown_token = layout.unknown_token
        self.max_tokens = layout.max_tokens
        self._starts: dict[tuple[Language, Language], list[str]] = {}
        self._readable: dict[str, bool] = {}

    @classmethod
    def from_store(cls, stored: StoredModel) -> Self:
        manifest = stored.manifest
        if manifest.kind != KIND:
            raise UsageError(f"{manifest.name} is not a translation model")
        try:
            layout = Layout.from_json(manifest.details)
        except (KeyError, TypeError):
            raise DamagedModelError(manifest.name, "its manifest is incomplete") from None
        return cls(manifest.name, manifest.revision, manifest.licence, stored.folder, layout)

    def __repr__(self) -> str:
        return f"TranslationModel({self.name!r}, revision={self.revision!r})"

    def encode(self, texts: Sequence[str], source: Language, target: Language) -> list[list[str]]:
        """Each text's tokens as CTranslate2 must get them, with prefix, tags and end token."""
        if (start := self._starts.get((source, target))) is None:
            start = self._starts[source, target] = self._source_start(source, target)
        end = [] if self.layout.adds_end_token else [self.end_token]
        return [start + self._source_pieces.split(text) + end for text in texts]

    def _source_start(self, source: Language, target: Language) -> list[str]:
        layout = self.layout
        reads, writes = layout.source_variety(source), layout.target_variety(target)
        if reads is None or writes is None or not layout.covers(source, target):
            raise uncovered(self.name, layout, source, target)
        tag = reads.token if layout.forces_target_token else writes.token
        return [tag] if tag else self._source_pieces.split(layout.prompt(source, target) or "")

    def target_start(self, target: Language) -> list[str]:
        """The tokens that the output must be forced to begin with."""
        if not self.layout.forces_target_token:
            return []
        variety = self.layout.target_variety(target)
        if variety is None or variety.token is None:
            raise UnsupportedPairError(f"{self.name} cannot write {target.name}")
        return [variety.token]

    def encode_target(self, text: str) -> list[str]:
        """The pieces of the beginning of a translation."""
        return self._target_pieces.split(text)

    def decode(self, tokens: Sequence[str]) -> str:
        """Output tokens as text. Control tokens are dropped, and an unknown token shows as ⁇."""
        return self._target_pieces.join(tokens)

    def unreadable(self, characters: Iterable[str]) -> frozenset[str]:
        """Those that the model would see as unknown, not see at all, or take for another."""
        distinct = set(characters)
        for character in distinct.difference(self._readable):
            self._readable[character] = self._source_pieces.can_read(character, self._vocabulary)
        return frozenset(character for character in distinct if not self._readable[character])

    @cached_property
    def _source_pieces(self) -> Pieces:
        return self._load_pieces(self.layout.source_pieces)

    @cached_property
    def _target_pieces(self) -> Pieces:
        if self.layout.target_pieces == self.layout.source_pieces:
            return self._source_pieces
        return self._load_pieces(self.layout.target_pieces)

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        try:
            return frozenset(converted_vocabulary(self.folder, "source"))
        except (OSError, ValueError) as error:
            raise DamagedModelError(self.name, "its vocabulary cannot be read") from error

    def _load_pieces(self, file: str) -> Pieces:
        try:
            return Pieces((self.folder / file).read_bytes())
        except (OSError, RuntimeError, ValueError) as error:
            raise DamagedModelError(self.name, f"{file} cannot be read") from error


def uncovered(
    name: str, layout: Layout, source: Language, target: Language
) -> UnsupportedPairError:
    return UnsupportedPairError(
        f"{name} does not translate {source.name} to {target.name} (it covers {layout.summary()})"
    )
