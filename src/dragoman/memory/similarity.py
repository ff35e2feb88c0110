"""How alike two texts are, and the signature by which likely ones are found."""

import struct
import zlib
from collections.abc import Sequence

import regex

from dragoman.unspaced import UNSPACED

#: Less alike than this, a text is not worth a look.
THRESHOLD = 0.7
#: Longer texts are found exactly or not at all.
MAX_CHARACTERS = 10_000
SIGNATURE_BYTES = 32
#: An entry's id and its signature, as a block in the file holds them.
RECORD = struct.Struct(f"<q{SIGNATURE_BYTES}s")

# Where words are not spaced, each character counts as one.
_WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def words_of(text: str) -> list[str]:
    return list(_WORD.findall(text.casefold()))


def similarity(first: Sequence[str], second: Sequence[str]) -> float:
    """The share of both texts' words that they have in common, in the same order."""
    from rapidfuzz.distance import Indel

    return round(Indel.normalized_similarity(first, second), 6)


def signature(words: Sequence[str]) -> bytes:
    """A bit for each word. Texts that share most words share most bits. Part of the file format."""
    bits = 0
    for word in words:
        bits |= 1 << zlib.crc32(word.encode()) % (8 * SIGNATURE_BYTES)
    return bits.to_bytes(SIGNATURE_BYTES, "little")
