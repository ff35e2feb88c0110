"""An uploaded file, translated as the command would, in a private folder that is then deleted."""

import asyncio
import logging
import re
import shutil
import threading
import zipfile
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from tempfile import mkdtemp
from typing import Any, cast

from starlette.datastructures import UploadFile
from starlette.requests import Request

from dragoman.counting import TooDenseError, count, counting, limited_to
from dragoman.decision import Decision
from dragoman.deliberation.course import Course
from dragoman.deliberation.scheduler import Job
from dragoman.detection import DoubtfulLanguageError
from dragoman.errors import DragomanError, UsageError
from dragoman.formats.registry import known_suffixes
from dragoman.languages import Language
from dragoman.runs.files import translate_files
from dragoman.runs.session import Options
from dragoman.runs.summary import Summary
from dragoman.server.downloads import Downloads
from dragoman.server.refusals import too_large
from dragoman.server.service import LARGE_WINDOW, Service, Way
from dragoman.server.translating import while_wanted
from dragoman.settings import FileSet
from dragoman.translator import Translator

log = logging.getLogger("dragoman")

_AT_ONCE = 8
_MOST_PACKING = 10
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff"<>:|?*\u202a-\u202e\u2066-\u2069]')
_LONGEST_NAME = 150
_own = threading.local()


def suffixes() -> list[str]:
    return sorted({".txt", *known_suffixes()})


@dataclass(frozen=True)
class FileOrder:
    upload: UploadFile
    target: Language
    source: Language | None = None
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    way: Way = field(default_factory=Way)

    @property
    def name(self) -> PurePath:
        """Only ever shown. On disk the file has a name of ours."""
        last = re.split(r"[/\\]", self.upload.filename or "")[-1]
        return PurePath(_NOT_IN_A_NAME.sub("_", last)[-_LONGEST_NAME:].lstrip(". ") or "text")


@dataclass(frozen=True)
class TranslatedFile:
    name: str
    content: bytes
    #: JSON Lines.
    report: bytes
    summary: Summary
    notices: list[str]


class Files:
    def __init__(self, service: Service) -> None:
        self.downloads = Downloads()
        self._service = service
        self._threads = ThreadPoolExecutor(_AT_ONCE, "file")
        log.addFilter(_keep_notices)

    async def translate(self, order: FileOrder, request: Request) -> TranslatedFile:
        limit = self._service.limits.file_bytes
        if (order.upload.size or 0) > limit:
            raise too_large(f"the file is over the limit of {limit:,} bytes")
        if order.name.suffix.lower() not in ("", *suffixes()):
            raise UsageError(
                f"{order.name.suffix} files cannot be translated: send {', '.join(suffixes())}"
            )
        errand = _Errand(self._service, order.way)
        with self._service.large_queue.place():
            try:
                work = self._threads.submit(self._translate, order, errand)
                return await while_wanted(request, asyncio.wrap_future(work))
            finally:
                errand.is_dropped = True

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _translate(self, order: FileOrder, errand: "_Errand") -> TranslatedFile:
        folder = Path(mkdtemp(prefix="dragoman-"))
        source = folder / f"upload{order.name.suffix.lower()}"
        output, report = source.with_stem("translation"), folder / "report.jsonl"

        def for_client(text: str) -> str:
            for path in (source, output):
                for spelling in (path.as_posix(), str(path), path.name):
                    text = text.replace(spelling, str(order.name))
            return text.replace(str(folder), "")

        notices: list[str] = []
        _own.notices = notices
        try:
            with source.open("wb") as copy:
                shutil.copyfileobj(order.upload.file, copy)
            summary = self._run(order, errand, source, output, report)
            # Each row opens with its file, which is the client's to know only by their own name.
            rows = re.sub(rb'(?m)^\{"file": ?"(?:[^"\\]|\\.)*", ?', b"{", report.read_bytes())
            name = f"{order.name.stem}.{order.target.tag}{order.name.suffix}"
            told = list(dict.fromkeys(map(for_client, notices)))
            return TranslatedFile(name, output.read_bytes(), rows, summary, told)
        except UsageError as error:
            raise UsageError(for_client(str(error))) from error
        finally:
            _own.notices = None
            shutil.rmtree(folder, ignore_errors=True)

    def _run(
        self, order: FileOrder, errand: "_Errand", source: Path, output: Path, report: Path
    ) -> Summary:
        files = FileSet(
            source.name,
            output.name,
            source=order.source.tag if order.source else None,
            targets=(order.target.tag,),
            columns=order.columns,
            encoding=order.encoding,
        )
        folder = source.parent
        settings = replace(
            self._service.settings, source=None, files=(), folder=folder, no_memory=True
        )
        limits = self._service.limits
        if _unpacked_size(source) > (most := _MOST_PACKING * limits.file_bytes):
            raise too_large(f"unpacked, the file is over the limit of {most:,} bytes")

        def check_count(segments: int | None) -> Callable[[], None]:
            with counting():  # A plug-in's format may have counted nothing as it read.
                count("segments", segments or 0)
            return lambda: None

        try:
            with limited_to(limits.file_segments):
                summary = translate_files(
                    [files],
                    settings,
                    Options(folder, report),
                    translator=cast(Translator, errand),
                    progress=check_count,
                )
        except UsageError as error:
            if isinstance(cause := error.__cause__ or error, TooDenseError):
                raise too_large(str(cause)) from error
            if not isinstance(error.__cause__, DoubtfulLanguageError):
                raise
            raise UsageError("cannot tell the file's language: give it as `source`") from error
        if problems := summary.unreadable + summary.refused:
            raise UsageError(problems[0])
        return summary


class _Errand:
    """The translator as one client's file may use it: patiently, and approving nothing."""

    # A bilingual file's own translations would otherwise enter the memory as a person's.
    memory = None

    def __init__(self, service: Service, way: Way) -> None:
        self.is_dropped = False
        self._service, self._way = service, way

    def __getattr__(self, name: str) -> Any:
        return getattr(self._service.translator, name)

    def course(self, source: Language | None, target: Language, **_: object) -> Course:
        return self._service.course(source or target, target, self._way)

    def fund(self, jobs: Iterable[Job]) -> None:
        """Refuse a file that would be given up half way. Nothing is set aside from others."""
        budget = self._service.budget
        drafts = self._service.translator.estimate(jobs).drafts.values()
        if sum(likely for likely, _ in drafts) > max(0.0, budget.limit - budget.spent_today()):
            raise self._service.cap_reached("leaves too little for this file")

    def run(
        self, items: Iterable[Any], chunk: int, _: Callable[[], object] | None = None
    ) -> Generator[Any, None, None]:
        translator = self._service.translator
        results = translator.run(items, min(chunk, LARGE_WINDOW // 2), patience=LARGE_WINDOW)
        with closing(results):
            for each in results:
                if self.is_dropped:
                    raise DragomanError("the client has gone")
                yield self._service.checked(each) if isinstance(each, Decision) else each


def _unpacked_size(path: Path) -> int:
    try:
        with zipfile.ZipFile(path) as package:
            return sum(part.file_size for part in package.infolist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return 0  # It is no package, or its format will say what is wrong with it.


def _keep_notices(record: logging.LogRecord) -> bool:
    """What a run says of a client's file may quote it, so it goes to them and not to the log."""
    notices = getattr(_own, "notices", None)
    if notices is not None and record.levelno >= logging.WARNING:
        notices.append(record.getMessage())
        return False
    return True
