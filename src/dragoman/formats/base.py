"""The one interface that every file format implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import PurePath
from typing import ClassVar

from dragoman.languages import Language
from dragoman.segment import Segment

MAX_FILE_BYTES = 200_000_000
MAX_UNZIPPED_BYTES = 500_000_000
MAX_NESTING = 100


@dataclass(frozen=True, slots=True)
class Reading:
    """What the user has said about a file."""

    # The language of the text in it, where that is known. It settles the code page.
    language: Language | None = None
    encoding: str | None = None
    # For tables: the columns to translate, by header or by letter.
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """A segment's translation as a file holds it, with the segment's own codes in it."""

    text: str
    needs_review: bool = False


class Document(ABC):
    """A parsed file. Subclass this, and register it in the `dragoman.formats` entry point group.

    A format finds spans of text and locale markers, and replaces those spans only.
    """

    #: In lower case, with the dot.
    suffixes: ClassVar[tuple[str, ...]]
    #: Whether ids are keys that outlast edits elsewhere in the file. If not, they are positions.
    keyed: bool = False
    #: Whether it holds translations beside their sources, and so can be filled in place.
    bilingual: ClassVar[bool] = False

    #: The source language, where the file states it.
    language: Language | None = None
    #: The language of the translations in a bilingual file, where it states one.
    target_language: Language | None = None
    #: For tables: the columns that were picked, as `Reading` takes them.
    columns: tuple[str, ...] = ()
    #: For tables in text: what parts the cells.
    separator: str = ""

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        """Parse `data`. Raise `UsageError("line 3: cause")` if it is malformed or past a limit.

        `path` is only a name to take hints from, and is never opened.
        """
        #: What the user should be told, such as which columns were picked. `render` may add to it.
        self.notices: list[str] = []

    @classmethod
    def recognises(cls, start: bytes) -> bool:
        """Whether a file that has one of the suffixes, and starts so, is of this format."""
        return True

    @abstractmethod
    def segments(self, target: Language) -> Sequence[Segment]:
        """The text to translate, in order, with unique ids: one for each plural form too."""

    def columns_of(self, earlier: Iterable[Segment]) -> tuple[str, ...]:
        """For tables: the columns in which an earlier reading found these. Ids may be blank."""
        return ()

    def entries(self, target: Language) -> Mapping[str, Entry]:
        """Read this file as an output: the translations into `target` that it holds, by id."""
        return {segment.id: Entry(segment.text) for segment in self.segments(target)}

    def follow(self, target: Language, output: "Document") -> None:  # noqa: B027
        """Take note of an earlier output.

        `render` then keeps whole each message whose entries are unchanged, with any tags or
        branches that a person added.
        """

    def with_additions(
        self, target: Language, output: "Document", ours: Set[str]
    ) -> "Document | None":
        """A copy that also renders the output's own comments, and its ids that are not `ours`.

        None where the format has no place for them.
        """
        return None

    @abstractmethod
    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        """The file with these translations, by id, and with the locale markers of `target`.

        A segment with no entry stays as it is. Parsing the result gives the entries back.
        """
