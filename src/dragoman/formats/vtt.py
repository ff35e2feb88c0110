"""WebVTT subtitles."""

import html
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from dragoman.formats.base import Entry, Reading
from dragoman.formats.cues import Cues, Dialect, lines_of
from dragoman.formats.decoding import line_end, malformed
from dragoman.formats.html.text import unescape
from dragoman.formats.page_language import covers
from dragoman.formats.passages import Edit, splice
from dragoman.formats.spliced import SplicedDocument
from dragoman.languages import Language, find_language
from dragoman.segment import Span

_SIGNATURE = re.compile(r"\s*WEBVTT(?!\S)")
_TIME = r"(?:\d+:)?\d{1,2}:\d\d[.,]\d{1,3}"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_NOT_A_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")
_LANGUAGE = re.compile(r"Language:[ \t]*(\S+)")
_TAG = re.compile(r"<(?P<closing>/)?(?P<name>[a-zA-Z]+)(?:[ \t.][^<>\r\n]*)?>|<\d[\d:.]*>")


class VttSubtitles(SplicedDocument):
    suffixes = (".vtt",)

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        text = self._source.text
        if text.strip() and not _SIGNATURE.match(text):
            raise malformed(text, 0, "a WebVTT file must start with WEBVTT")
        cues = Cues(text, line_end(text), Dialect(_TAG, unescape, _escape))
        blocks = list(_blocks(text))
        for block in blocks:
            for lines in _cue_texts(text, block):
                cues.add(lines)
        self._passages = cues.passages
        header = (_LANGUAGE.match(text, line.start, line.end) for b in blocks[:1] for line in b)
        self._marker = next(filter(None, header), None)
        self.language = find_language(self._marker[1]) if self._marker else None

    def _markers(
        self, target: Language, entries: Mapping[str, Entry], translated: bool
    ) -> list[Edit]:
        if self._marker and self.language and not covers(target, self.language):
            return [Edit(*self._marker.span(1), target.tag)]
        return []

    def _encode(self, edits: list[Edit], target: Language) -> bytes:
        if not edits or self._source.encoding.is_unicode:
            return super()._encode(edits, target)
        # Players read WebVTT as UTF-8 only.
        self.notices.append(
            f"written as UTF-8, as WebVTT must be, not {self._source.encoding.name}"
        )
        return splice(self._source.text, edits).encode()


def _escape(prose: str) -> str:
    return html.escape(prose, quote=False)


def _blocks(text: str) -> Iterator[list[Span]]:
    """A line of spaces ends a block too, except as a cue's first line, where YouTube puts one."""
    block: list[Span] = []
    for line in lines_of(text):
        if line.of(text).strip():
            block.append(line)
        elif block and (line.start == line.end or "-->" not in block[-1].of(text)):
            yield block
            block = []
    yield from [block] if block else []


def _cue_texts(text: str, block: list[Span]) -> Iterator[list[Span]]:
    """As in a player, a timing starts a cue even with no empty line before it."""
    timings = [index for index, line in enumerate(block) if "-->" in line.of(text)]
    is_cue = not _NOT_A_CUE.match(block[0].of(text))
    if is_cue and (not timings or timings[0] > 1):
        raise malformed(text, block[0].start, "a cue has no timing, or an empty line inside it")
    for index, following in zip(timings, [*timings[1:], len(block)], strict=False):
        if _TIMING.fullmatch(block[index].of(text)):
            yield block[index + 1 : following]
        elif is_cue:
            cause = "a timing must look like 00:01:02.000 --> 00:01:04.500"
            raise malformed(text, block[index].start, cause)
