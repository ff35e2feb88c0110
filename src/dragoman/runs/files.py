"""A run over files. They share one stream of segments, so that small files still fill batches."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any

from dragoman.errors import UnsupportedPairError
from dragoman.formats.output import check_room, check_writable, written_whole
from dragoman.runs.account import Account
from dragoman.runs.approving import approve_edits
from dragoman.runs.lock.file import ChangedMeanwhileError
from dragoman.runs.lock.records import Origin
from dragoman.runs.opening import Opener
from dragoman.runs.paths import plan_units
from dragoman.runs.session import Options, Session
from dragoman.runs.sources import UnreadableError
from dragoman.runs.summary import Summary, counted
from dragoman.runs.turns import take_turn
from dragoman.runs.work import Work
from dragoman.settings import FileSet, Settings

if TYPE_CHECKING:
    from dragoman.translator import Translator

log = logging.getLogger("dragoman")
Progress = Callable[[int | None], Callable[[], object]]
_FILE_CHUNK = 512
# For the output, and for the lock, which has both texts.
_ROOM_FOR_A_BYTE = 4


def translate_files(
    files: Sequence[FileSet],
    settings: Settings,
    options: Options | None = None,
    *,
    translator: "Translator | None" = None,
    progress: Progress | None = None,
) -> Summary:
    """Bring these files' translations up to date. `translate` and `sync` are both this.

    An input or output of `-` is the standard stream, and an empty output fills files in place.
    Without a `translator`, one is made from the settings, and only if there is text to translate.
    `progress` is told the number of segments, if known, and returns what to call after each.
    """
    options = options or Options()
    summary = Summary()
    with ExitStack() as cleanup:
        session = Session(settings, options, cleanup, translator)
        units = plan_units(files, settings, options.base, session.locks, options.report)
        # Read now, or a fault in it would be blamed on the first file.
        session.glossary  # noqa: B018
        # A cap can only be shared out fairly once all of the text is known.
        opener = Opener(session, units, not options.estimate and settings.max_cost is None)
        works = opener.open()
        if not options.estimate and take_turn(works, cleanup):
            works = opener.open()
        summary.unreadable = opener.unreadable
        _note_other_engines(works, settings, options)
        works = [work for work in works if _is_allowed(work, summary)]
        if options.estimate:
            summary.estimate = _estimate(works, session, summary)
            return summary
        session.outputs = [path for w in works if w.lock and (path := w.destination.path)]
        works = [work for work in works if _is_ready(work, summary)]
        # First, so that other segments with the same text get the person's translation.
        approve_edits(works, session)
        if any(work.wanted for work in works) and session.translator.is_paid:
            session.translator.fund(_jobs(works))
        _check_room(works, session)
        _run(works, session, summary, progress)
        summary.is_idle = all(work.wanted == 0 for work in works) and any(
            origin is Origin.MACHINE for work in works for origin, _ in work.kinds
        )
    return summary


def _note_other_engines(works: Sequence[Work], settings: Settings, options: Options) -> None:
    for work in works if not options.retranslate else ():
        for sheet in work.sheets:
            if work.lock and sheet.section and settings.engines:
                used = work.lock.contents.models.get((sheet.section.language, sheet.target.tag))
                if used and settings.engines[0] not in used:
                    log.warning(
                        "text made by %s is kept: --retranslate replaces it", ", ".join(used)
                    )


def _is_allowed(work: Work, summary: Summary) -> bool:
    path = work.destination.path
    if work.conflict and work.session.options.force:
        log.warning("%s held %s, which is overwritten", path, work.conflict)
    elif work.conflict:
        summary.refused.append(
            f"{path} holds {work.conflict}, which cannot be merged with {work.name}: "
            "take it out, or overwrite it with --force"
        )
        return False
    if path and work.rewrites and not work.session.options.estimate:
        check_writable(path)
    if work.lock and not work.settled and not work.session.options.estimate:
        check_writable(work.lock.path)
    return True


def _is_ready(work: Work, summary: Summary) -> bool:
    """Ready the engines. A file in a language of its own, which they lack, stops no other."""
    try:
        for sheet in work.sheets if work.wanted != 0 else ():
            work.session.course(sheet.language, sheet.target)
    except UnsupportedPairError as error:
        if work.unit.files.source or work.session.settings.source or not work.unit.input.root:
            raise
        summary.unreadable.append(f"{work.name}: {error}")
        return False
    return True


def _check_room(works: Sequence[Work], session: Session) -> None:
    """With no memory, paid text that does not fit its output's disk would be lost."""
    written = [work for work in works if work.wanted and work.lock]
    if not written or session.translator.memory:
        return
    if session.translator.is_paid or session.translator.uncounted:
        inputs = (work.unit.input.path for work in written)
        size = _ROOM_FOR_A_BYTE * sum(path.stat().st_size for path in inputs if path.is_file())
        one_for_each_lock = {work.lock: work.destination.path for work in written}
        for path in filter(None, one_for_each_lock.values()):
            check_room(path, size)


def _jobs(works: Sequence[Work]) -> Iterator[Any]:
    return chain.from_iterable(work.items() for work in works if work.wanted)


def _estimate(works: Sequence[Work], session: Session, summary: Summary) -> list[str]:
    wanted = sum(work.wanted or 0 for work in works)
    is_local = all(engine.partition(":")[0] == "local" for engine in session.settings.engines)
    # Readying a local engine would fetch its model.
    if not wanted or (is_local and not session.settings.prices):
        return [f"{counted(wanted, 'segment')} to translate: expected cost 0.00, at worst 0.00"]
    ready = [work for work in works if _is_ready(work, summary)]
    return list(session.translator.estimate(_jobs(ready)).lines())


def _run(
    works: Sequence[Work], session: Session, summary: Summary, progress: Progress | None
) -> None:
    report = session.options.report
    with ExitStack() as stack:
        account = Account(summary, stack.enter_context(written_whole(report)) if report else None)
        counts = [work.wanted for work in works]
        total = None if None in counts else sum(filter(None, counts))
        # None marks the end of each file's part of the stream.
        results: Iterator[Any] = chain.from_iterable(chain(w.items(), [None]) for w in works)
        if total != 0:
            step = progress(total) if progress else None
            results = session.translator.run(results, _FILE_CHUNK if total else 1, step)
            stack.enter_context(closing(results))
        for work in works:
            own = takewhile(lambda item: item is not None, results)
            try:
                if work.settled and not report:
                    account.add_kept(work.kinds)
                else:
                    work.finish(own, account)
            except ChangedMeanwhileError as error:
                summary.refused.append(str(error))
            except UnreadableError as error:
                if len(works) == 1:
                    raise
                summary.unreadable.append(str(error))
            for _ in own:
                pass
        if summary.capped:
            summary.cap_notice = session.translator.cap_notice
