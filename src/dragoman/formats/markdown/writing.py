"""Writing a translation as Markdown in which its words stay words."""

import re
from dataclasses import dataclass
from typing import Any

from dragoman.formats.html.sentences import HOLD, needs_hold
from dragoman.formats.html.text import one_line
from dragoman.formats.markdown.blocks import Block
from dragoman.formats.markdown.inline import Embedded, Link, read_inline
from dragoman.formats.passages import Copy, Passage, Piece

_MARKUP = re.compile(
    r"[\\`*\[\]~]|<(?=\S|\Z)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;|#?\w*\Z)"
    r"|(?<=[{$])\{|(?<=\{)[%#:.]|\$(?=[^\s\d.,;:)])"
)
_STARTS_BLOCK = re.compile(r"\A(?:\d{1,9}(?=[.)](?:\s|\Z))|(?=[-#>+=:|]|!!!|\?\?\?))")
_ENDS_HEADING = re.compile(r"(?<!\\)#\Z")
_EMPHASIS_MARKS = "*_~"


def escape(prose: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], one_line(prose))


@dataclass(frozen=True, slots=True)
class MarkdownWriter:
    source: str
    block: Block
    environment: dict[str, Any]
    # The block's links, by where their text ends.
    links: dict[int, Link]

    def __call__(self, passage: Passage, pieces: list[Piece], copy: Copy) -> str:
        parts = [self._part(passage, pieces, index, copy) for index in range(len(pieces))]
        if len(pieces) > 1 and not self._reads_back(passage, pieces, parts):
            parts = self._as_html(pieces, parts)
        written = "".join(parts) + (HOLD if needs_hold(pieces) else "")
        if self.block.kind == "heading":
            return _ENDS_HEADING.sub(r"\\#", written)
        return written

    def _part(self, passage: Passage, pieces: list[Piece], index: int, copy: Copy) -> str:
        piece = pieces[index]
        before = pieces[index - 1] if index else None
        after = pieces[index + 1] if index + 1 < len(pieces) else None
        if piece.name == "hardbreak":
            # A break needs words on both sides, or it is an empty line.
            is_between = before and after and self._can_start_line(after)
            return copy(piece.start, piece.end) if is_between else piece.text
        if piece.role == "close" and (link := self.links.get(piece.start)):
            return link_ending(link, self.source, copy)
        if piece.role != "text":
            return copy(piece.start, piece.end)
        prose = self.in_block(escape(piece.text))
        starts_block = not before and self.source[passage.start - 1 : passage.start] != "["
        if (starts_block and self.block.kind in ("paragraph", "underlined")) or (
            before and before.name == "hardbreak"
        ):
            prose = _STARTS_BLOCK.sub(r"\g<0>\\", prose.lstrip(" "))
        elif before and before.text.endswith("]") and prose.startswith(("(", ":")):
            prose = "\\" + prose
        if after and prose.endswith("!") and self.source.startswith("[", after.start):
            prose = prose[:-1] + "\\!"
        return prose

    def _can_start_line(self, piece: Piece) -> bool:
        if piece.role == "text":
            return bool(piece.text.strip())
        return piece.role != "close" and self.source[piece.start] in "*_~[!"

    def in_block(self, written: str) -> str:
        # With a bar in it, a heading above a line of dashes would be read as a table.
        bar = {"cell": "\\|", "underlined": "&#124;"}.get(self.block.kind, "|")
        return written.replace("|", bar)

    def _reads_back(self, passage: Passage, pieces: list[Piece], parts: list[str]) -> bool:
        """Marks of emphasis work only beside some characters, and code spans can run together."""
        if not any(piece.name.startswith("*") or piece.text.startswith("`") for piece in pieces):
            return True
        before = self.source[max(self.block.start, passage.start - 9) : passage.start]
        after = self.source[passage.end : min(self.block.end, passage.end + 9)]
        before = before[len(before.rstrip(_EMPHASIS_MARKS)) :]
        after = after[: len(after) - len(after.lstrip(_EMPHASIS_MARKS))]
        text = re.sub(r"\r\n?", "\n", before + "".join(parts) + after)
        found = [
            item.text
            for item in read_inline(text, 0, len(text), self.environment)
            if not isinstance(item, Embedded | Link)
            and _is_fragile(item)
            and len(before) <= item.start
            and item.end <= len(text) - len(after)
        ]
        return found == [piece.text for piece in pieces if _is_fragile(piece)]

    @staticmethod
    def _as_html(pieces: list[Piece], parts: list[str]) -> list[str]:
        written: list[str] = []
        for piece, part in zip(pieces, parts, strict=True):
            if written and written[-1].endswith("`") and part.startswith("`"):
                written.append(HOLD)
            written.append(piece.text if piece.name.startswith("*") else part)
        return written


def link_ending(link: Link, source: str, copy: Copy) -> str:
    """What follows a link's text. One that was found by its text now has to name its definition."""
    if link.is_named_by_text:
        return f"][{one_line(source[link.text_start : link.text_end])}]"
    return copy(link.text_end, link.end)


def _is_fragile(piece: Piece) -> bool:
    return piece.role != "text" and (piece.name.startswith("*") or piece.text.startswith("`"))
