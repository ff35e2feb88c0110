"""What the memory is asked, and the keys that things are filed under."""

import hashlib
from dataclasses import dataclass

from dragoman.decision import Decision
from dragoman.languages import Language, locale_of
from dragoman.segment import Segment


@dataclass(frozen=True, slots=True)
class Query:
    """Equal queries get the same decision. A segment's hints take no part in that."""

    segment: Segment
    source: Language
    target: Language
    # A digest of the models and the settings that decide.
    setup: str = ""

    @property
    def key(self) -> bytes:
        segment = self.segment
        declared = segment.text, segment.codes, segment.context, segment.max_length, segment.terms
        return digest(declared, self.source.tag, self.target.tag, self.setup)

    @property
    def entry_key(self) -> bytes:
        return entry_key(self.segment.text, self.segment.context, self.source, self.target)


@dataclass(frozen=True, slots=True)
class Recalled:
    """What a store holds for a query."""

    # A person's translation of the same source, into the same locale, in the same context.
    approved: str | None = None
    decision: Decision | None = None


@dataclass(frozen=True, slots=True)
class PaidAnswer:
    # A digest of the exact request.
    key: bytes
    text: str
    log_probability: float | None = None


def digest(*parts: object) -> bytes:
    # Not `repr`, which escapes what the interpreter's version of Unicode does not know.
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


def entry_key(text: str, context: str, source: Language, target: Language) -> bytes:
    # The source's region is left out, since a detected language never has one.
    return digest(text, context, source.code, locale_of(target))


def pair_of(source: Language, target: Language) -> str:
    """The entries that can be suggested for one another share this."""
    return f"{source.code} {target.code}-{target.writing}"
