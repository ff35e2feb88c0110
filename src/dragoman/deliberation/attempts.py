"""Translating one sentence: with few masks first, as they cost fluency, and then in other ways."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dragoman.decision import Severity
from dragoman.deliberation.grading import FAILED, SOUND, Grader, Try, better, lost_code
from dragoman.deliberation.rounds import all_or_none
from dragoman.deliberation.supplier import Supplier
from dragoman.engines.base import Request, Result
from dragoman.protection.codes import gaps_between, has_words
from dragoman.protection.hiding import Hiding, first_come
from dragoman.protection.masks import Hidden, mask, spaced_apart
from dragoman.protection.scripts import in_target_script
from dragoman.segment import Segment, Span, Usage, replace_spans

#: The most translations that one piece can buy from an engine that is not free.
MOST_PAID_ATTEMPTS = 2

_IN_PIECES = "translated in pieces, so the word order may be wrong"
_FORCED = "the model copied a sentence, and translated it only when forbidden to"
_BEAM = 4
_SHORTEST_FORCED = 4


@dataclass
class Work:
    """The work on one candidate."""

    supplier: Supplier
    template: Request
    question: str
    # Go straight to the surest remedy, since each round of tries holds the segment up.
    hurried: bool = False
    usage: Usage = field(default_factory=Usage)
    warnings: set[str] = field(default_factory=set)

    async def send(self, request: Request) -> Result:
        result = await self.supplier.send(request)
        self.usage += result.usage
        return result


class Attempts:
    def __init__(self, work: Work, piece: Segment, masks_tags: bool = False) -> None:
        """Unless it `masks_tags`, it leaves tags to the engine, and the caller mends them."""
        self._work, self._engine = work, work.supplier.engine
        self._limit = piece.max_length
        self._piece = piece if piece.max_length is None else replace(piece, max_length=None)
        self._request = work.template
        self._languages = work.template.source, work.template.target
        self._hiding = Hiding(piece, *self._languages)
        self._masks_tags = masks_tags
        self._grader = Grader(self._piece, *self._languages, self._engine.free, masks_tags)

    async def best(self) -> Result:
        if self._work.question:
            asked = replace(self._request, text=self._piece.text, question=self._work.question)
            analysis = await self._work.send(replace(asked, terms=self._piece.terms))
            if analysis.failure:
                return analysis
            self._request = replace(self._request, analysis=analysis.text)
        best = await self._try(self._hidden_at_first(), self._request)
        if not self._engine.free:
            best = await self._retry_once(best)
        elif best.rank != SOUND:
            best = await self._retry_freely(best)
        self._work.warnings.update(best.warnings)
        return best.result

    def _hidden_at_first(self) -> list[Hidden]:
        engine, piece = self._engine, self._piece
        codes = self._hiding.codes()
        if (engine.keeps_codes or engine.takes_codes) and not self._masks_tags:
            # Only an engine that reads instructions knows what these need.
            is_ambiguous = sum(code.ordered for code in codes) > 1
            needy = (code for code in codes if code.example or (is_ambiguous and code.ordered))
            codes = [] if engine.takes_instructions else list(needy)
        terms = self._hiding.terms(piece.terms) if piece.terms else []
        is_all_terms = terms and not has_words(mask(piece, terms).segment.prose)
        # A second try would be paid for, and a term that is the whole label needs none.
        if (engine.free or engine.takes_terms) and not is_all_terms:
            terms = []
        unreadable = self._hiding.unreadable(engine.unreadable(piece.text, *self._languages))
        general = self._hiding.general() if engine.generalises else []
        return first_come(codes, terms, general, unreadable)

    def _hidden_after(self, earlier: Try, with_examples: bool = True) -> list[Hidden]:
        """What was hidden before, and what that try damaged."""
        text, codes = earlier.result.text, self._hiding.codes(with_examples)
        lost = [] if earlier.result.failure else self._hiding.lost_in(text)
        if not self._masks_tags:
            codes = [h for h, c in zip(codes, self._piece.codes, strict=True) if c.role == "alone"]
        return first_come(codes, lost, list(earlier.hidden))

    async def _retry_once(self, first: Try) -> Try:
        if first.refused:
            return first
        if first.damaged:
            hidden = self._hidden_after(first, with_examples=False)
            # The same request would get the same answer, so the masks get other names.
            style = int(hidden == first.hidden)
            if hidden:
                return better(first, await self._try(hidden, self._request, style))
        elif self._is_too_long(first) and self._engine.takes_instructions:
            context = (
                f"{self._request.context}\nToo long, so say it more briefly: {first.result.text}"
            )
            second = await self._try(first.hidden, replace(self._request, context=context))
            return first if self._is_too_long(second) or second.rank > first.rank else second
        return first

    def _is_too_long(self, attempt: Try) -> bool:
        return self._limit is not None and len(attempt.result.text) > self._limit

    async def _retry_freely(self, first: Try) -> Try:
        looped = first.refused or not (first.damaged or first.echoed)
        beam = 1 if self._work.hurried and first.damaged else _BEAM
        search = replace(self._request.search, beam=beam, margin=math.inf, sample=None)
        careful = replace(self._request, search=replace(search, no_repeats=looped))
        best = latest = first
        # A missing term will not appear by searching harder.
        needs_masks = first.damaged and bool(self._piece.terms)
        # Nor does a wider beam often mend what a narrow one lost or copied.
        skips_beam = self._work.hurried or self._request.search.beam > 1
        if not (needs_masks or (skips_beam and (first.damaged or first.echoed))):
            best = better(best, latest := await self._try(first.hidden, careful))
        for style in (0, 1):
            if not (best.damaged or latest.damaged) or best.rank == SOUND:
                break
            hidden = self._hidden_after(latest, with_examples=not latest.result.failure)
            if hidden != latest.hidden or (style and hidden):
                best = better(best, latest := await self._try(hidden, careful, style))
        if best.echoed:
            best = await self._without_echo(best, careful)
        if best.damaged and best.is_unsure:
            # It has lost its way in a long sentence.
            best = better(
                best, await self._try_in_pieces(best, careful, self._hiding.clause_seams())
            )
        if (best.damaged and best.rank[0] >= Severity.BROKEN) or best.rank == FAILED:
            best = better(
                best, await self._try_in_pieces(first, careful, self._hiding.all_but_words())
            )
        return best

    async def _without_echo(self, echo: Try, request: Request) -> Try:
        """A small model copies what does not look like its training text: a short sentence."""
        best, is_short = echo, len(self._piece.prose.split()) < _SHORTEST_FORCED
        if is_short or not self._work.hurried:
            best = better(echo, await self._try(echo.hidden, request, style=1, as_sentence=True))
        if not best.echoed or is_short:
            return best
        forbidding = replace(request, search=replace(request.search, no_copying=True))
        forced = await self._try(echo.hidden, forbidding)
        best = better(best, replace(forced, warnings=(*forced.warnings, _FORCED)))
        if best.echoed and (seams := self._hiding.clause_seams()):
            best = better(best, await self._try_in_pieces(echo, request, seams))
        return best

    async def _try(
        self, hidden: Sequence[Hidden], request: Request, style: int = 0, as_sentence: bool = False
    ) -> Try:
        masked = mask(self._piece, hidden, style)
        shown = masked.segment
        result = Result(shown.text)
        if not hidden or has_words(shown.prose):
            stop = "." if as_sentence and shown.text[-1].isalnum() else ""
            text = shown.text[0].upper() + shown.text[1:] + stop if as_sentence else shown.text
            codes = shown.codes if self._engine.takes_codes and not as_sentence else ()
            result = await self._ask(replace(request, text=text, codes=codes, terms=shown.terms))
            if result.failure:
                return Try(result, hidden, FAILED, refused=True)
            if stop:
                result = replace(result, text=result.text.removesuffix(stop))
        if (restored := masked.restore(result.text)) is None:
            return lost_code(hidden)
        return self._grader.grade(replace(result, text=restored), hidden)

    async def _try_in_pieces(self, first: Try, request: Request, more: list[Hidden]) -> Try:
        """The last resort: the engine sees only the words between the parts to keep."""
        text = self._piece.text
        general = self._hiding.general() if self._engine.generalises else []
        kept = first_come(self._hiding.codes(), general, more, list(first.hidden))
        if not kept:
            return first
        spans = list(_words_between(text, kept))
        results = await all_or_none([self._ask(replace(request, text=s.of(text))) for s in spans])
        parts = [
            *(
                (span, _as_fragment(span.of(text), r.text))
                for span, r in zip(spans, results, strict=True)
            ),
            *((part, part.restored) for part in kept),
        ]
        parts = spaced_apart(text, sorted(parts, key=lambda part: part[0].start))
        result = combined(replace_spans(text, parts), results)
        if result.failure:
            return first
        checked = self._grader.grade(result, kept)
        return replace(checked, warnings=(*checked.warnings, _IN_PIECES))

    async def _ask(self, request: Request) -> Result:
        result = await self._work.send(request)
        if result.failure:
            return result
        if not (text := result.text.strip()):
            return Result(failure="empty translation")
        parts = self._piece.split_at_codes(text)
        parts[::2] = (in_target_script(prose, request.target) for prose in parts[::2])
        return replace(result, text="".join(parts))


def combined(text: str, results: Sequence[Result]) -> Result:
    """One result for a text made of several. It is as sure as its least sure part."""
    if failed := next((result for result in results if result.failure), None):
        return failed
    scores = [r.log_probability for r in results if r.log_probability is not None]
    derivations = tuple(each for result in results for each in result.derivations)
    return Result(text, log_probability=min(scores, default=None), derivations=derivations)


def _as_fragment(words: str, translation: str) -> str:
    """A model ends any input as if it were a sentence."""
    return translation if words[-1] in ".。" else translation.rstrip(".。") or translation


def _words_between(text: str, kept: Sequence[Span]) -> Iterator[Span]:
    for gap in gaps_between(kept, len(text)):
        start, end = gap.start, gap.end
        # Punctuation beside a kept span, such as a bracket, belongs to it.
        while start < end and not text[start].isalpha():
            start += 1
        while start < end and not text[end - 1].isalpha() and text[end - 1] < "\u0300":
            end -= 1
        if has_words(text[start:end]):
            yield Span(start, end)
