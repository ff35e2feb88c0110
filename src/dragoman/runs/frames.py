"""All that is in an output besides its segments: keys, comments, code, prices, markup.

An output is made afresh from its source, which would undo a person's changes to these. To see
such changes in any format, each segment is replaced by a marker, and the rest is compared.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from dragoman.formats.base import Entry
from dragoman.runs.lock.records import digest, unix
from dragoman.segment import Segment

# Letters and digits pass through every format unescaped. Anchors may have it in lower case.
_MARKER = re.compile(r"Zqx(\d{1,9})xqZ", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_WORD_OR_SIGN = re.compile(r"\d+[.,]\d+|\w+|[^\w\s\"']")
_DECLARATION = re.compile(r"<\?xml [^>]*>")
_ZIP = b"PK\x03\x04"


def markers(segments: Sequence[Segment], first: int) -> dict[str, Entry]:
    """Entries that put a numbered marker in the place of each segment's prose."""
    entries = {}
    for number, segment in enumerate(segments, start=first):
        parts = segment.split_at_codes(segment.text)
        parts[::2] = [f"Zqx{number}xqZ"] * len(parts[::2])
        entries[segment.id] = Entry("".join(parts))
    return entries


def flattened(data: bytes) -> str:
    """A file, or every member of a zipped one, as text with LF line ends. Only for comparing."""
    return _joined(_members(data)) if data.startswith(_ZIP) else _text(data)


class Frame:
    """The text before each of `count` segments, and after the last, in a file of `markers`."""

    def __init__(self, masked: bytes, count: int, separator: str = "") -> None:
        self._separator = separator
        #: For an Office file, a digest of its formatting too, which the gaps leave out.
        self.layout = ""
        if masked.startswith(_ZIP):
            from dragoman.formats.office.substance import substance

            members = _members(masked)
            text = substance(members)
            self.layout = digest("\0".join(sorted(_MARKER.split(_joined(members))[::2])))
        else:
            text = _text(masked)
        self._gaps: list[list[str]] = [[] for _ in range(count + 1)]
        parts = _MARKER.split(text)
        for gap, number in zip(parts[::2], [*parts[1::2], count], strict=True):
            self._gaps[min(int(number), count)].append(gap)
        # Sorted, since a translation may put its codes in another order.
        self.digests = [digest("\0".join(sorted(gaps))) for gaps in self._gaps]

    def lost_in(
        self, new: "Frame", recorded: Iterable[str], keys: Iterable[str], signs: bool
    ) -> str | None:
        """A piece of this frame that we did not write and that `new` lacks, if there is one.

        `keys` were ours too. Spacing, quotes, a table's separator and an XML declaration never
        count, and other `signs` only if asked.
        """
        pattern = _WORD_OR_SIGN if signs else _WORD
        spare = Counter(pattern.findall(" ".join(keys)))
        for gap in new._beyond(Counter(self.digests)):
            spare.update(pattern.findall(new._spaced(gap)))
        for gap in self._beyond(Counter(recorded) | Counter(new.digests)):
            declaration = _DECLARATION.match(gap)
            for token in pattern.finditer(
                self._spaced(gap), declaration.end() if declaration else 0
            ):
                spare[token[0]] -= 1
                if spare[token[0]] < 0:
                    start = max(gap.rfind("\n", 0, token.start()) + 1, token.start() - 20)
                    return gap[start:].partition("\n")[0].strip()
        return None

    def in_step_with(self, other: "Frame") -> bool:
        """Whether the parts that tell segments apart, such as SKUs, are at the same places."""
        mine, theirs = _unique_places(self.digests), _unique_places(other.digests)
        return all(theirs.get(name, place) == place for name, place in mine.items())

    def _spaced(self, gap: str) -> str:
        """A spreadsheet saves a table with the separator of its user's region."""
        return gap.replace(self._separator, " ") if self._separator else gap

    def _beyond(self, known: Counter[str]) -> Iterable[str]:
        for name, gaps in zip(self.digests, self._gaps, strict=True):
            known[name] -= 1
            if known[name] < 0:
                yield from gaps


def _unique_places(digests: Sequence[str]) -> Mapping[str, int]:
    counts = Counter(digests)
    return {name: place for place, name in enumerate(digests) if counts[name] == 1}


def _members(data: bytes) -> dict[str, str]:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: _text(archive.read(name)) for name in sorted(archive.namelist())}


def _joined(members: Mapping[str, str]) -> str:
    return "".join(f"\n{name}\n{text}" for name, text in members.items())


def _text(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        with suppress(UnicodeDecodeError):
            return unix(data.decode("utf-16"))
    try:
        return unix(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return unix(data.replace(b"\0", b"").decode("latin-1"))
