"""Getting one whole candidate from one engine: split, translate each piece, place tags, join."""

import asyncio
import math
from dataclasses import replace

from dragoman.decision import Candidate, Severity
from dragoman.deliberation.attempts import Attempts, Work, combined
from dragoman.deliberation.evidence import Kind
from dragoman.deliberation.foreseeing import Noting, WriteNotes, foreseen_notes
from dragoman.deliberation.menu import Foreseen, Given, Recipe, Revision
from dragoman.deliberation.rounds import all_or_none, seed_for
from dragoman.deliberation.strategies import fill_in
from dragoman.deliberation.supplier import Supplier
from dragoman.engines.base import Request, Result
from dragoman.judge.base import Case
from dragoman.judge.checks import find_faults, has_sound_tags
from dragoman.protection.capitals import in_capitals, in_sentence_case
from dragoman.protection.codes import part_of
from dragoman.protection.repairs import repaired
from dragoman.protection.sentences import join_pieces, split_segment
from dragoman.protection.tags.stripping import strip_tags
from dragoman.protection.terms import term_spans
from dragoman.protection.wording import composed, untagged, without_accelerator
from dragoman.protection.wrapping import rewrapped, unwrapped
from dragoman.segment import Segment, Span, balanced
from dragoman.settings import Settings

_SHORTENED = "another wording was chosen to fit the length limit"
_TAGS_GUESSED = "the words inside its tags may be the wrong ones"


async def make_candidate(
    supplier: Supplier,
    case: Case,
    recipe: Recipe,
    settings: Settings,
    write_notes: WriteNotes = foreseen_notes,
) -> Candidate:
    if isinstance(recipe, Given):
        return Candidate(recipe.option.name, recipe.text)
    if isinstance(recipe, Foreseen):
        supplier = Noting(supplier.name, supplier.engine, supplier, write_notes)
    seed = seed_for(case.segment.text, settings)
    search = recipe.search
    if recipe.option.kind is not Kind.SEARCH and settings.effort != "fast":
        search = supplier.engine.plain_search
    elif search.sample is not None:
        search = replace(search, sample=search.sample + seed)
    template = Request(
        "",
        case.source,
        case.target,
        context=_context(case.segment, supplier),
        hints=() if supplier.engine.free else case.segment.hints,
        formality=settings.formality,
        terms=case.segment.terms,
        examples=tuple(match for match in case.segment.matches if match.approved),
        search=search,
        temperature=recipe.temperature,
        seed=seed if supplier.engine.takes_instructions else 0,
    )
    if isinstance(recipe, Revision):
        template = replace(template, draft=recipe.draft, analysis=recipe.notes)
    question = recipe.question and fill_in(recipe.question, case.source, case.target)
    work = Work(supplier, template, question, hurried=settings.effort == "fast")
    result = await _translate_segment(work, case.segment)
    if supplier.engine.free and not result.failure:
        result = await _within_limit(work, case.segment, result)
    score = result.log_probability
    return Candidate(
        recipe.option.name,
        result.text,
        supplier.name,
        failure=result.failure and f"{supplier.name}: {result.failure}",
        confidence=None if score is None else math.exp(score),
        warnings=tuple(sorted(work.warnings)),
        usage=work.usage,
        capped=result.capped,
        derivations=result.derivations,
    )


def _context(segment: Segment, supplier: Supplier) -> str:
    if segment.max_length is None or not supplier.engine.takes_instructions:
        return segment.context
    limit = f"There is room for at most {segment.max_length} characters."
    return f"{segment.context}\n{limit}".lstrip()


async def _translate_segment(work: Work, whole: Segment) -> Result:
    engine, source, target = work.supplier.engine, work.template.source, work.template.target
    segment, accelerator = without_accelerator(composed(whole))
    spans = split_segment(
        segment,
        source,
        engine.one_sentence_at_a_time,
        lambda text: engine.fits(text, source, target),
    )
    is_whole = spans == [Span(0, len(segment.text))]
    if work.template.draft and not is_whole:
        if len(spans) != 1:
            return Result(failure="it is too long, or has too many parts, to be mended at once")
        # What is trimmed off the source, such as a bullet, is put back around the answer.
        before, after = segment.text[: spans[0].start], segment.text[spans[0].end :]
        draft = work.template.draft.removeprefix(before).removesuffix(after)
        work.template = replace(work.template, draft=draft)
    if is_whole:
        result = await _translate_piece(work, segment)
    else:
        pieces = [_piece(segment, span, work) for span in spans]
        results = await all_or_none([_translate_piece(work, piece) for piece in pieces])
        translated = [(span, result.text) for span, result in zip(spans, results, strict=True)]
        result = combined(join_pieces(segment.text, translated, target), results)
    if result.failure:
        return result
    if not is_whole:
        # What lies between the pieces may hold a number too.
        result = replace(result, text=repaired(segment, result.text, source, target))
        if len(pieces) > 1:
            _warn_of_sentences(work, pieces, results)
    if accelerator:
        result = replace(result, text=accelerator.put_in(segment, result.text, target))
    return result


def _piece(segment: Segment, span: Span, work: Work) -> Segment:
    """A part of a segment, with the terms that it holds, and no tag that lacks its partner."""
    piece = part_of(segment, span)
    piece = replace(piece, codes=balanced(piece.codes), max_length=None)
    if not piece.terms:
        return piece
    plain = strip_tags(piece)
    found = term_spans(plain.text, piece.terms, work.template.source, plain.codes)
    return replace(piece, terms=tuple(dict.fromkeys(term for _, term in found)))


def _warn_of_sentences(work: Work, pieces: list[Segment], results: list[Result]) -> None:
    """One sentence that was copied or made up does not show in a paragraph's checks."""
    for piece, result in zip(pieces, results, strict=True):
        for fault in find_faults(piece, result.text, work.template.source, work.template.target):
            if fault.severity >= Severity.SUSPECT:
                work.warnings.add(f"one sentence: {fault.reason}")


async def _translate_piece(work: Work, piece: Segment) -> Result:
    if not work.supplier.engine.one_sentence_at_a_time:
        return await _translate_with_tags(work, piece)
    sentence, breaks = unwrapped(piece)
    if ordinary := in_sentence_case(sentence, work.template.source):
        result = await _translate_with_tags(work, ordinary)
        result = replace(result, text=in_capitals(sentence, result.text, work.template.target))
    else:
        result = await _translate_with_tags(work, sentence)
    if result.failure or not breaks:
        return result
    return replace(result, text=rewrapped(sentence, result.text, breaks))


async def _translate_with_tags(work: Work, piece: Segment) -> Result:
    """An engine carries tags itself if it can. Where it cannot, word alignment places them."""
    engine = work.supplier.engine
    if all(code.role == "alone" for code in piece.codes):
        return await Attempts(work, piece).best()
    plain = strip_tags(piece)
    if engine.keeps_codes or engine.takes_codes:
        result = await Attempts(work, piece).best()
        if result.failure or has_sound_tags(piece, result.text):
            return result
        words = untagged(piece, result.text)
    else:
        result = await Attempts(work, plain).best()
        words = result.text
    if result.failure:
        return result
    if not plain.codes_lost_in(words):
        from dragoman.protection.tags.placing import place_tags

        languages = work.template.source, work.template.target
        if placed := await asyncio.to_thread(place_tags, piece, words, *languages):
            return replace(result, text=placed)
    if not engine.free:
        return result
    work.warnings.add(_TAGS_GUESSED)
    return await Attempts(work, piece, masks_tags=True).best()


async def _within_limit(work: Work, segment: Segment, result: Result) -> Result:
    """Look among the engine's other wordings for one that fits. Nothing is ever cut."""
    if segment.max_length is None or len(result.text) <= segment.max_length:
        return result
    source, target = work.template.source, work.template.target
    for search in work.supplier.engine.searches.values():
        other = Work(work.supplier, replace(work.template, search=search), work.question)
        found = await _translate_segment(other, segment)
        work.usage += other.usage
        if not found.failure and not find_faults(segment, found.text, source, target):
            work.warnings = other.warnings | ({_SHORTENED} if search.sample else set())
            return found
    return result
