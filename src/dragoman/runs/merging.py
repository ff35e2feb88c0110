"""How to write over a document's output without undoing what a person did there."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from dragoman.errors import UsageError
from dragoman.languages import Language
from dragoman.runs.comparison import Comparison
from dragoman.runs.rendering import Entries, Renderer, entries_of
from dragoman.runs.sheet import Outcome
from dragoman.runs.sources import Parsed
from dragoman.runs.steps import Step
from dragoman.runs.versions import Ids, Version
from dragoman.runs.work import Work


@dataclass(frozen=True)
class Merge:
    #: Whether the output has to change.
    rewrites: bool
    #: What to splice the translations into, where the source would lose a person's work.
    base: Parsed | None = None
    #: With a `base`: what the source alone would have given, and so may be called ours.
    ours: Version | None = None
    #: A piece of a person's work that cannot be kept.
    lost: str | None = None


def plan_merge(
    work: Work,
    renderer: Renderer,
    steps: Mapping[Language, Sequence[Step]],
    ids: Ids,
    outdated: bool,
) -> Merge:
    """`outdated` says whether any segment of the output has to change."""
    source, output, force = renderer.source, renderer.output, work.session.options.force
    assert output
    kept = {t: entries_of(Outcome(s, s.record) for s in each) for t, each in steps.items()}
    data = renderer.render(source, kept)
    if output.same_as(data):
        return Merge(bool(work.wanted))
    draft = renderer.read(data)
    frames = [
        name
        for section in work.recorded.values()
        for name in (*(record.frame for record in section.records), *section.frame.split()[:1])
    ]
    comparison = Comparison(output, draft, work.sheets, steps, ids)
    lost = comparison.loss(frames)
    if not (outdated or comparison.is_reframed(bool(lost)) or (lost and force)):
        return Merge(False)
    if lost and not force:
        if source.document.bilingual and comparison.output_has_every_message():
            return Merge(outdated, output.parsed, draft)
        target = work.destination.targets[0]
        # With no record and none of our ids, it may be some other file, named by mistake.
        is_ours = work.recorded or not ids[target].isdisjoint(output.entries(target))
        if is_ours and (base := _with_additions(renderer, comparison, kept, frames)):
            return Merge(True, base, draft)
    if not lost and comparison.is_reformatted():
        source.document.notices.append(
            f"{work.destination.path} keeps people's text, but takes the source's formatting"
        )
    return Merge(True, lost=lost)


def _with_additions(
    renderer: Renderer, comparison: Comparison, kept: Entries, frames: Sequence[str]
) -> Parsed | None:
    """The source with a person's keys and comments, if writing that would lose nothing."""
    source, target = renderer.source, renderer.destination.targets[0]
    with suppress(UsageError):  # Parts of two layouts need not make a well-formed file.
        output = comparison.output.parsed.document
        if document := source.document.with_additions(target, output, comparison.ids[target]):
            base = replace(source, document=document)
            draft = renderer.read(renderer.render(base, kept))
            if not replace(comparison, draft=draft).loss(frames):
                return base
    return None
