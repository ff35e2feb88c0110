"""A string in a workbook, shared or inline, plain or with formatted runs."""

import re
from collections.abc import Mapping

from dragoman.charsets import with_surrogates_joined
from dragoman.formats import xml
from dragoman.formats.base import Entry
from dragoman.formats.html.fragment import looks_like_html
from dragoman.formats.office.runs import Atom, EarlierRuns, Runs, Style
from dragoman.formats.tabular.table import CellText
from dragoman.segment import Segment

MAX_CELL_CHARACTERS = 32_767
# Excel's own escape, for what XML cannot hold. `_x005F_` is an underscore that starts none.
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_TO_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\0-\x08\x0b-\x1f]")


def text_of(string: xml.Element) -> str:
    """Less any phonetic guide."""
    runs = [run.find("t") for run in string.find_all("r")]
    return "".join(unescaped(part.text) for part in (string.find("t"), *runs) if part)


class CellString:
    def __init__(self, string: xml.Element, id: str) -> None:
        self._prefix, self._id = string.prefix, id
        text, runs = text_of(string), string.find_all("r")
        self._earlier: EarlierRuns = {}
        self._content: CellText | Runs
        if runs and not looks_like_html(text):
            first = [Atom("text", unescaped(part.text)) for part in string.find_all("t")]
            atoms = [Atom("text", text_of(run), Style.of(run.find("rPr"))) for run in runs]
            self._content = Runs(first + atoms)
        else:
            self._content = CellText(text, id)

    def segments(self) -> list[Segment]:
        if isinstance(self._content, CellText):
            return self._content.segments()
        return [passage.segment(self._id) for passage in self._content.passages]

    def follow(self, earlier: "CellString") -> None:
        if isinstance(earlier._content, Runs):
            self._earlier = earlier._content.by_text()
        elif isinstance(self._content, CellText):
            self._content.follow(earlier._content)

    def render(self, entries: Mapping[str, Entry]) -> tuple[str, int] | None:
        """The new content as XML, and its length in characters. None if it is unchanged."""
        content = self._content
        translation = entries[self._id].text if self._id in entries else None
        if isinstance(content, CellText) and translation in self._earlier:
            content = Runs([Atom("text", content.text)])
        if isinstance(content, CellText):
            text = content.render(entries)
            return None if text == content.text else (self._text(text), len(text))
        atoms = content.rewritten([translation] * len(content.passages), self._earlier)
        if atoms is None:
            return None
        return "".join(map(self._run, atoms)), sum(len(atom.text) for atom in atoms)

    def _run(self, atom: Atom) -> str:
        properties = atom.style.properties
        written = properties.span.of(properties.source) if properties else ""
        return f"<{self._prefix}r>{written}{self._text(atom.text)}</{self._prefix}r>"

    def _text(self, text: str) -> str:
        content = xml.escape(escaped(text))
        return f'<{self._prefix}t xml:space="preserve">{content}</{self._prefix}t>'


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return with_surrogates_joined(text)
