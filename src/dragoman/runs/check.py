"""Whether the translations are fit to ship. It calls no engine, and writes nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dragoman.errors import UsageError
from dragoman.runs.lock.records import Origin, Review
from dragoman.runs.opening import Opener
from dragoman.runs.paths import Unit, plan_units
from dragoman.runs.session import Options, Session
from dragoman.runs.sheet import Sheet
from dragoman.runs.steps import MARKED, State, Step
from dragoman.runs.summary import counted
from dragoman.runs.work import Work
from dragoman.settings import FileSet, Settings

Kind = Literal["missing", "stale", "broken", "unreviewed"]


@dataclass(frozen=True, slots=True)
class Finding:
    file: str
    # Empty where it is about the whole file.
    id: str
    target: str
    kind: Kind
    reason: str

    def __str__(self) -> str:
        where = f"{self.file}:{self.id}" if self.id else self.file
        return f"{where} ({self.target}): {self.kind}: {self.reason}"


@dataclass
class Checked:
    findings: list[Finding] = field(default_factory=list)
    segments: int = 0
    # One line for each input that could not be read.
    unreadable: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return 2 if self.unreadable else int(bool(self.findings))

    def line(self) -> str:
        kinds = Counter(finding.kind for finding in self.findings)
        found = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
        return f"{counted(self.segments, 'segment')} checked: {found or 'no fault'}"


def check_files(
    files: Sequence[FileSet],
    settings: Settings,
    options: Options | None = None,
    *,
    reviewed: bool = False,
    only: Sequence[Path] = (),
) -> Checked:
    """With `reviewed`, text that no person has written or approved is a fault too.

    `only` names the inputs, outputs or folders to check, where that is not all of them.
    """
    options = options or Options()
    checked = Checked()
    with ExitStack() as cleanup:
        session = Session(settings, options, cleanup)
        session.is_check = True
        units = plan_units(files, settings, options.base, session.locks, options.report)
        units = _among(units, only) if only else units
        # Read now, or a fault in it would be blamed on the first file.
        session.glossary  # noqa: B018
        opener = Opener(session, units, streaming=False)
        for work in opener.open():
            for sheet in work.sheets:
                checked.findings += _findings(work, sheet, reviewed, checked)
        checked.unreadable = opener.unreadable
    return checked


def _among(units: Sequence[Unit], paths: Sequence[Path]) -> list[Unit]:
    def holds(path: Path, unit: Unit) -> bool:
        files = [unit.input.path, *(each.path for each in unit.destinations if each.path)]
        return any(file.resolve().is_relative_to(path.resolve()) for file in files)

    for path in paths:
        if not any(holds(path, unit) for unit in units):
            raise UsageError(f"dragoman.toml does not list {path}: give its output with -o")
    return [unit for unit in units if any(holds(path, unit) for path in paths)]


def _findings(work: Work, sheet: Sheet, reviewed: bool, checked: Checked) -> Iterator[Finding]:
    path = work.destination.path
    file, target = path.as_posix() if path else work.name, sheet.target.tag
    if not work.exists and not (path and path.exists()):
        yield Finding(file, "", target, "missing", "there is no such file")
        return
    if work.is_unreadable:
        yield Finding(file, "", target, "broken", f"it holds {work.conflict}")
        return
    out_of_date = False
    for step in work.steps(sheet):
        if step.state is not State.EXCLUDED:
            checked.segments += 1
            if fault := _fault(sheet, step, reviewed):
                out_of_date |= fault[0] in ("missing", "stale")
                yield Finding(file, step.segment.id, target, *fault)
    if work.rewrites and not work.wanted and sheet.section and not out_of_date:
        yield Finding(file, "", target, "stale", f"it has not followed a change in {work.name}")


def _fault(sheet: Sheet, step: Step, reviewed: bool) -> tuple[Kind, str] | None:
    segment, state, record, (old, held, _), cause = step
    source = sheet.language
    if source is None or record.origin is Origin.SOURCE:
        return None
    if state is State.STALE:
        return "stale", cause
    if state is State.UNFINISHED and old and old.origin is Origin.MACHINE:
        record = old
    elif state is State.NEW and record.replaces:
        if sheet.section:
            return "stale", "it is marked for review, and the lock does not know it"
        record = record._replace(output=record.replaces, reasons=(MARKED,))
    elif step.wanted:
        return ("missing", "not translated") if _has_words(sheet, step) else None
    if held is None or not held.text.strip():
        if sheet.history.strays:
            return "missing", "not found in the output, where text was added, removed or moved"
        return "missing", "not in the output"
    if held.text == segment.text and record.output != record.source:
        return "missing", "the output has the source text"
    vouched = state is State.CURRENT and record.review is Review.APPROVED
    if not vouched and (faults := sheet.session.breakage(segment, held.text, source, sheet.target)):
        return "broken", "; ".join(faults)
    if reviewed and record.review is not Review.APPROVED:
        return "unreviewed", "; ".join(record.reasons) or "no person has approved it"
    return None


def _has_words(sheet: Sheet, step: Step) -> bool:
    from dragoman.protection.codes import has_words

    assert sheet.language
    if sheet.language.code == sheet.target.code and step.past.held:
        return False
    protected = sheet.session.protector.protect(step.segment, sheet.language, sheet.target)
    return has_words(protected.prose)
