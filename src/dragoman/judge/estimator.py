"""Estimate a translation's quality without a reference. See docs/judge-model-card.md."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dragoman.judge.features import Tokens, read_tokens
from dragoman.judge.head import Head, read_encoder_choice, read_head
from dragoman.models.encoder import Encoder, is_installed, load_encoder
from dragoman.profile import from_log_odds

PACKAGED = Path(__file__).with_name("weights")

# The head has seen few longer texts, and aligning costs the square of the length.
_PIECE_TOKENS = 320
# Token states take 3 kB each, so a long list of pairs is read a part at a time.
_CHARACTERS_AT_ONCE = 60_000


@dataclass(frozen=True, slots=True)
class Estimate:
    quality: float  # From 0 to 1, and comparable across segments.
    # Only its differences among translations of one source mean anything: they estimate the
    # differences in people's ratings, in units of the usual spread among such translations.
    preference: float


BLANK = Estimate(0.0, -10.0)  # For a pair with text on one side only. Nothing scores lower.


class Estimator:
    """The packaged estimator, or one that `dragoman train judge` wrote to `folder`.

    Nothing is read until the first estimate, which also fetches the encoder if need be.
    Threads may share one.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or PACKAGED
        self._loading = threading.Lock()
        self._loaded: tuple[Head, Encoder] | None = None

    def is_installed(self) -> bool:
        """Whether an estimate can be made without a download."""
        return is_installed(read_encoder_choice(self._folder))

    def estimate(self, pairs: Sequence[tuple[str, str]]) -> list[Estimate]:
        """Score each (source, translation). No text is cut: a long pair is scored in pieces."""
        estimates: dict[tuple[str, str], Estimate] = {}
        part: list[tuple[str, str]] = []
        characters = 0
        # Sorting brings the candidates of a source together, so that it is encoded once.
        for source, translation in sorted(set(pairs)):
            part.append((source, translation))
            characters += len(source) + len(translation)
            if characters >= _CHARACTERS_AT_ONCE:
                estimates |= self._estimate_part(part)
                part, characters = [], 0
        if part:
            estimates |= self._estimate_part(part)
        return [estimates[pair] for pair in pairs]

    def _estimate_part(self, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], Estimate]:
        head, encoder = self._load()
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        tokens = dict(zip(texts, read_tokens(encoder, head.scaler, texts), strict=True))
        return {pair: estimate_tokens(head, tokens[pair[0]], tokens[pair[1]]) for pair in pairs}

    def _load(self) -> tuple[Head, Encoder]:
        with self._loading:
            if self._loaded is None:
                choice = read_encoder_choice(self._folder)
                self._loaded = read_head(self._folder), load_encoder(choice)
            return self._loaded


def estimate_tokens(head: Head, source: Tokens, translation: Tokens) -> Estimate:
    """Score a pair that is already encoded."""
    lengths = len(source.ids), len(translation.ids)
    if not any(lengths):
        return Estimate(1.0, 0.0)
    if not all(lengths):
        return BLANK
    count = math.ceil(max(lengths) / _PIECE_TOKENS)
    pieces = [
        head.score(_piece(source, index, count), _piece(translation, index, count))
        for index in range(count)
    ]
    return estimate_of(*np.mean(pieces, axis=0).tolist())


def estimate_of(logit: float, preference: float) -> Estimate:
    return Estimate(from_log_odds(logit), max(preference, BLANK.preference))


def _piece(tokens: Tokens, index: int, count: int) -> Tokens:
    """One of `count` equal shares of a text. None is empty, even where tokens are fewer."""
    length = len(tokens.ids)
    rows = slice(index * length // count, math.ceil((index + 1) * length / count))
    return Tokens(tokens.ids[rows], tokens.kinds[rows], tokens.states[rows])
