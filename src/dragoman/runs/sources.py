"""Opening an input, and settling its language."""

import io
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from dragoman.charsets import Encoding, code_page, is_utf8
from dragoman.counting import TooDenseError, count_within, counting
from dragoman.errors import UsageError, is_out_of_room
from dragoman.formats.base import MAX_FILE_BYTES, Document, Entry, Reading
from dragoman.formats.text import MAX_LINE_CHARACTERS, TextFile, TextStream
from dragoman.languages import Language
from dragoman.runs.inputs import STANDARD_STREAM, Input
from dragoman.runs.lock.contents import DamagedLockError
from dragoman.segment import Segment


@dataclass(frozen=True)
class Parsed:
    """A document, with what it takes to read other versions of it."""

    document: Document
    data: bytes
    path: Path
    reading: Reading

    @classmethod
    def of(cls, kind: type[Document], data: bytes, path: Path, reading: Reading) -> "Parsed":
        with counting():
            return cls(kind(data, path, reading), data, path, reading)

    # A catalogue's plural forms are only made now, and one message can have hundreds.
    def segments(self, target: Language) -> Sequence[Segment]:
        with counting():
            segments = self.document.segments(target)
            for segment in segments:
                count_within(segment.text)
                # A code may be a whole picture.
                if len(segment.text) > MAX_LINE_CHARACTERS < len(segment.prose):
                    cause = f"is over {MAX_LINE_CHARACTERS:,} characters long"
                    raise TooDenseError(f"segment {segment.id[:100]} {cause}")
        return segments

    def entries(self, target: Language) -> Mapping[str, Entry]:
        with counting():
            return self.document.entries(target)

    def as_output(self, data: bytes, path: Path, target: Language) -> "Parsed":
        """Read a translation of this document. It is in UTF-8, or else in this one's encoding."""
        reading = self.reading
        if is_utf8(data):
            reading = replace(reading, encoding=None)
            reading = reading if self.document.bilingual else replace(reading, language=target)
        columns = self.document.columns or reading.columns
        return self.of(type(self.document), data, path, replace(reading, columns=columns))


def read_whole(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UsageError(f"the file is over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    return path.read_bytes()


def is_stream(found: Input) -> bool:
    return found.path == STANDARD_STREAM or not found.path.is_file()


def open_stream(found: Input, cleanup: ExitStack) -> io.FileIO:
    """Unbuffered, since a thread waiting in a buffered read blocks Python's exit."""
    place = sys.stdin.fileno() if found.path == STANDARD_STREAM else found.path
    return cleanup.enter_context(io.FileIO(place, closefd=found.path != STANDARD_STREAM))


def on_disk(found: Input, cleanup: ExitStack) -> Path:
    """The file itself, or a copy of a stream that can be read more than once."""
    if not is_stream(found):
        return found.path
    stream = open_stream(found, cleanup)
    path = Path(cleanup.enter_context(TemporaryDirectory())) / "input"
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def detect(segments: Iterable[Segment]) -> Language | None:
    """None where there are no words. The identifier loads slowly, so this is a last resort."""
    from dragoman.translator import detect_source

    return detect_source(segments)


def reread(text: TextFile, guess: Language | None, language: Language | None) -> TextFile:
    again = needs_rereading(text.encoding, text.given, guess, language)
    return TextFile(text.path, language, None) if again else text


def needs_rereading(
    found: Encoding, given: str | None, guess: Language | None, language: Language | None
) -> bool:
    """Whether a file's language turns out to need another code page."""
    return not (found.is_unicode or given or code_page(language) == code_page(guess))


def stream_language(stream: TextStream) -> Language | None:
    """Read no further than detection needs, since the next line may be long in coming."""
    from dragoman.detection import DoubtfulLanguageError

    while True:
        try:
            language = detect(stream.sample())
        except DoubtfulLanguageError:
            if not stream.read_ahead():
                raise
        else:
            if language or not stream.read_ahead():
                return language


@contextmanager
def naming_errors(name: str | Path) -> Iterator[None]:
    label = "standard input" if str(name) == str(STANDARD_STREAM) else name
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or is_out_of_room(error):
            raise  # The input is not to blame.
        raise UnreadableError(f"{label}: {error.strerror}") from error
    except (DamagedLockError, UnreadableError):
        raise
    except UsageError as error:
        raise UnreadableError(f"{label}: {error}") from error


class UnreadableError(UsageError):
    """One file cannot be translated. The others can go on."""
