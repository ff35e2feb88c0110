"""What the estimator sees of a pair: each token, and how well the other side accounts for it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from dragoman.models.encoder import Encoder, Floats

# The encoder learned from single sentences, so longer texts are read in windows of this size.
WINDOW = 126
CLIP = 5.25
_SHARPNESS = 20
_QUANTILES = (0, 0.1, 0.25, 0.5, 0.75)

TOKEN_EVIDENCE = 20
PAIR_EVIDENCE = 4 + 2 * (TOKEN_EVIDENCE + len(_QUANTILES))


class Kind(IntEnum):
    WORD = 0
    CAPITALISED = 1
    CONTINUATION = 2
    NUMBER = 3
    PUNCTUATION = 4
    IDEOGRAPH = 5


@dataclass(frozen=True, slots=True)
class Scaler:
    """Evens out the encoder's dimensions, a few of which would otherwise rule every cosine."""

    mean: Floats
    spread: Floats

    def __call__(self, states: Floats) -> Floats:
        scaled: Floats = np.clip((states - self.mean) / self.spread, -CLIP, CLIP)
        return scaled


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: NDArray[np.int32]  # (tokens,)
    kinds: NDArray[np.int8]  # (tokens,)
    states: Floats  # (tokens, width), standardised


def read_tokens(encoder: Encoder, scaler: Scaler, texts: Sequence[str]) -> list[Tokens]:
    return [
        Tokens(encoded.ids, token_kinds(text, encoded.spans), scaler(encoded.states))
        for text, encoded in zip(texts, encoder.encode(texts, WINDOW), strict=True)
    ]


def token_kinds(text: str, spans: NDArray[np.int32]) -> NDArray[np.int8]:
    return np.array([_kind(text, start) for start in spans[:, 0].tolist()], np.int8)


def _kind(text: str, start: int) -> Kind:
    first = text[start : start + 1]
    if first.isdigit():
        return Kind.NUMBER
    if "\u3040" <= first <= "\u9fff":
        return Kind.IDEOGRAPH
    if not _is_letter(first):
        return Kind.PUNCTUATION
    if _is_letter(text[start - 1 : start]):
        return Kind.CONTINUATION
    return Kind.CAPITALISED if first.isupper() else Kind.WORD


def _is_letter(character: str) -> bool:
    # The vowel signs of Indic scripts are marks, which `isalpha` leaves out.
    return bool(character) and unicodedata.category(character)[0] in "LM"


@dataclass(frozen=True, slots=True)
class Side:
    """One text of a pair, as it stands to the other."""

    partners: NDArray[np.intp]  # (tokens,): the most alike token of the other text
    evidence: Floats  # (tokens, TOKEN_EVIDENCE)


@dataclass(frozen=True, slots=True)
class Comparison:
    source: Side
    translation: Side
    summary: Floats  # (PAIR_EVIDENCE,)


def compare(source: Tokens, translation: Tokens) -> Comparison:
    """Align two texts in both directions. Each must have at least one token."""
    likeness = cosines(source, translation)
    forward = _side(source, translation, likeness)
    backward = _side(translation, source, likeness.T)
    lengths = np.log([len(source.ids), len(translation.ids)])
    cosine = _unit(source.states.mean(axis=0)) @ _unit(translation.states.mean(axis=0))
    overall = [*(lengths - 3), 3 * (lengths[1] - lengths[0]), 4 * (cosine - 0.5)]
    summary = np.concatenate([overall, _pooled(forward), _pooled(backward)], dtype=np.float32)
    return Comparison(forward, backward, summary)


def cosines(first: Tokens, second: Tokens) -> Floats:
    """How alike each token of `first` is to each token of `second`."""
    return _unit(first.states) @ _unit(second.states).T


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-6))
    return unit


def _side(own: Tokens, other: Tokens, likeness: Floats) -> Side:
    """`likeness` is (own tokens, other tokens). The constants bring each column near unit size."""
    count, other_count = likeness.shape
    places = np.arange(count)
    partners = likeness.argmax(axis=1)
    best = likeness[places, partners]
    sharp = np.exp(_SHARPNESS * likeness)
    given = sharp / sharp.sum(axis=1, keepdims=True)
    received = sharp / sharp.sum(axis=0, keepdims=True)
    copied = (own.ids[:, None] == other.ids).any(axis=1)
    repeats = np.tril(own.ids[:, None] == own.ids, -1)
    repeated_pair = np.append(False, (repeats[1:, 1:] & repeats[:-1, :-1]).any(axis=1))
    columns = [
        5 * (best - 0.6),
        5 * (likeness.max(axis=0)[partners] - best),  # The partner likes another token more.
        2 * given[places, partners] - 1,
        2 * (given * received).sum(axis=1) - 1,  # The two tokens choose each other.
        np.log(0.1 + received.sum(axis=1)),  # Coverage: how much of the other text points here.
        4 * np.abs((places + 0.5) / count - (partners + 0.5) / other_count),
        np.log1p(np.abs(np.diff(partners, prepend=-1) - 1)) / 2,  # Departure from the word order.
        np.log1p(own.ids) - 10.5,  # The vocabulary lists frequent words first.
        copied,
        copied & (own.kinds == Kind.WORD),
        ~copied & (own.kinds == Kind.NUMBER),
        own.kinds != other.kinds[partners],
        repeats.any(axis=1),
        repeated_pair,
        *(own.kinds == kind for kind in Kind),
    ]
    return Side(partners, np.array(columns, np.float32).T)


def _pooled(side: Side) -> Floats:
    best = np.sort(side.evidence[:, 0])
    ranks = (np.array(_QUANTILES) * len(best)).astype(int)
    return np.concatenate([side.evidence.mean(axis=0), best[ranks]])
