"""Drafts from rows or from a pair of documents, and the translation written back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.formats.output import encoded_text, written_whole
from dragoman.formats.rows import read_rows
from dragoman.formats.text import TextFile
from dragoman.languages import Language
from dragoman.post_editing.editor import Draft, Edit, Outcome
from dragoman.runs.reading import Opened, shifted_items
from dragoman.runs.sources import naming_errors
from dragoman.segment import Segment


def row_drafts(path: Path, source: Language | None, target: Language | None) -> Iterator[Draft]:
    """The languages serve the rows that have no `pair`, such as those of a report."""
    for row in read_rows(path):
        # `dragoman score` calls it the translation, and `dragoman techniques` the target.
        key = (
            "target"
            if "translation" not in row.fields and "target" in row.fields
            else "translation"
        )
        languages = (source, target) if source and target and "pair" not in row.fields else None
        own_id = row.fields.get("id")
        segment = Segment(
            row.text("source"), str(own_id if type(own_id) in (str, int) else row.number)
        )
        yield Draft(segment, row.text(key), *(languages or row.pair()))


def file_drafts(source: Opened, target: Opened) -> list[Draft]:
    """A draft for each segment that has a translation. It has the id of that translation."""
    originals, translations = source.segments(target.language), target.translations()
    if source.is_keyed and target.is_keyed:
        shifted = shifted_items(source, target)
        pairs = [(each, translations[each.id]) for each in originals if each.id in translations]
        if first := next((each.id for each, _ in pairs if each.id in shifted), None):
            raise UsageError(
                f"the list that holds {first} is not as long in {target.path} as in "
                f"{source.path}: pair them first, with `dragoman align sentences`"
            )
        if not pairs:
            raise UsageError(
                f"{target.path} translates no key of {source.path}: the two need the same keys, "
                "or the same headers and ids; or pair them first, with `dragoman align sentences`"
            )
    elif len(originals) == len(translations):
        pairs = list(zip(originals, translations.values(), strict=True))
    else:
        raise UsageError(
            f"{source.path} has {len(originals):,} segments and {target.path} has "
            f"{len(translations):,}: pair them first, with `dragoman align sentences`"
        )
    return [
        Draft(replace(each, id=other.id), other.text, source.language, target.language, other.codes)
        for each, other in pairs
    ]


def write_mended(target: Opened, edits: Iterable[Edit], path: Path) -> None:
    """The translation's file, with every byte outside the mended segments as it was."""
    mended = {e.draft.segment.id: e.translation for e in edits if e.outcome is Outcome.MENDED}
    content = target.content
    if isinstance(content, TextFile):
        texts = (p if isinstance(p, str) else mended.get(p.id, p.text) for p in content.parts())
        with encoded_text(texts, content.encoding, path) as blocks, written_whole(path) as stream:
            stream.writelines(blocks)
        return
    data = content.data
    if mended:
        with naming_errors(target.path):
            entries = dict(content.document.entries(target.language))
            entries |= {
                key: replace(entries.get(key, Entry(text)), text=text)
                for key, text in mended.items()
            }
            data = content.document.render(target.language, entries)
    with written_whole(path) as stream:
        stream.write(data)
