"""Whether a translation has all that must be carried over: codes, tags, quantities and terms."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from dragoman.decision import Fault, Severity
from dragoman.languages import Language
from dragoman.quantities import changed_weekdays, doubtful_dates, find_losses, invented_quantities
from dragoman.segment import Segment
from dragoman.terminology import missing_terms
from dragoman.verbatim import (
    MAY_HAVE_MARKUP,
    blanked,
    find_accelerator,
    find_literals,
    markup_pattern,
    unnumbered_arguments,
)

_SIGN = re.compile(r"(?<!\S)(?:[<>]=?|[≤≥])(?!\S)")
_LINK = re.compile(r"(?:https?://(?:www\.)?|www\.)([A-Za-z0-9.-]{0,200}[A-Za-z0-9])")
# A reviewer needs no more of one kind, and a table of figures could have thousands.
_MOST_OF_A_KIND = 10


@lru_cache(maxsize=4096)
def carrying_faults(
    segment: Segment, translation: str, source: Language, target: Language
) -> tuple[Fault, ...]:
    original, answer = blanked(segment, segment.text), blanked(segment, translation)
    kinds = (
        _code_faults(segment, translation),
        _invented_markup(original, answer, target),
        _invented_links(segment.text, answer),
        _literal_faults(original, answer, target),
        _quantity_faults(original, answer, source, target),
        _wording_faults(segment, translation, target),
    )
    return tuple(fault for faults in kinds for fault in islice(faults, _MOST_OF_A_KIND))


def has_sound_tags(segment: Segment, translation: str) -> bool:
    """Whether the codes are all there, and the tags are nested as in the source."""
    return not any(f.severity > Severity.DOUBT for f in _code_faults(segment, translation))


def _code_faults(segment: Segment, translation: str) -> Iterator[Fault]:
    if not segment.codes:
        return
    ours, theirs = segment.split_at_codes(segment.text), segment.split_at_codes(translation)
    lost = segment.codes_lost_in(translation)
    single = {code.of(segment.text) for code in segment.codes if code.example == "1"}
    for code in lost:
        if code in single and code not in translation:
            yield Fault(Severity.DOUBT, f"the singular form has no {code}")
        else:
            yield Fault(Severity.BROKEN, f"lost or changed {code}")
    if lost:
        return
    if _arguments(ours[1::2]) != _arguments(theirs[1::2]):
        yield Fault(Severity.BROKEN, "unnumbered placeholders changed their order")
    if any(code.role != "alone" for code in segment.codes):
        yield from _tag_faults(segment, ours, theirs)


def _arguments(codes: list[str]) -> list[str]:
    return [codes[index] for index in unnumbered_arguments(codes)]


def _tag_faults(segment: Segment, ours: list[str], theirs: list[str]) -> Iterator[Fault]:
    closers: dict[str, str] = {}
    opened = []
    for code in segment.codes:
        if code.role == "open":
            opened.append(code.of(segment.text))
        elif code.role == "close" and opened:
            closers[opened.pop()] = code.of(segment.text)
    wanted, found = _pairs(ours, closers), _pairs(theirs, closers)
    if wanted is None or found == wanted:
        return
    if found is None:
        yield Fault(Severity.BROKEN, "its tags are not properly nested")
    elif sum(n for (_, _, empty), n in found.items() if empty) > sum(
        n for (_, _, empty), n in wanted.items() if empty
    ):
        yield Fault(Severity.BROKEN, "a pair of tags has no words in it")
    else:
        yield Fault(Severity.SUSPECT, "its tags are nested in another way")


def _pairs(parts: list[str], closers: dict[str, str]) -> Counter[tuple[str, str, bool]] | None:
    """Each pair's opening tag, its parent's, and whether it is empty. None if they do not nest."""
    pairs: Counter[tuple[str, str, bool]] = Counter()
    opened: list[tuple[str, int]] = []
    closing, content = set(closers.values()), 0
    for prose, code in zip(parts[::2], parts[1::2], strict=False):
        content += len(prose.strip())
        if opened and closers[opened[-1][0]] == code:
            tag, content_before = opened.pop()
            pairs[tag, opened[-1][0] if opened else "", content == content_before] += 1
        elif code in closers:
            opened.append((code, content))
        elif code in closing:
            return None
        else:
            content += 1
    return None if opened else pairs


def _invented_markup(original: str, answer: str, target: Language) -> Iterator[Fault]:
    if not MAY_HAVE_MARKUP.search(answer):
        return
    known = set(markup_pattern().findall(original))
    for markup in dict.fromkeys(markup_pattern().findall(answer)):
        is_percentage = target.code in ("tr", "eu", "ku") and markup[1:].isdigit()
        if markup not in known and not is_percentage:
            # A stray ":word" is more often a slip of spacing.
            severity = Severity.DOUBT if markup.startswith(":") else Severity.BROKEN
            yield Fault(severity, f"has {markup}, which the source has not")


def _invented_links(text: str, answer: str) -> Iterator[Fault]:
    if "://" in answer or "www." in answer:
        for host in _LINK.findall(answer)[:_MOST_OF_A_KIND]:
            if host.lower() not in text.lower():
                yield Fault(Severity.SUSPECT, f"has a link to {host}, which the source has not")


def _literal_faults(original: str, answer: str, target: Language) -> Iterator[Fault]:
    if literals := find_literals(original):
        theirs = {literal.text for literal in find_literals(answer)}
        others = {text.lower() for text in theirs - {literal.text for literal in literals}}
        lost = (each for each in literals if each.text not in theirs and not each.is_in(answer))
        for literal in islice(lost, _MOST_OF_A_KIND):
            if literal.is_unit and literal.text.lower() in others:
                yield Fault(Severity.BROKEN, f"changed the unit {literal.text}")
            elif literal.is_unit and target.writing == "Latn":
                yield Fault(Severity.SUSPECT, f"the unit {literal.text} may be lost")
            elif literal.strict and not literal.is_unit:
                yield Fault(Severity.BROKEN, f"lost or changed {literal.text}")
            elif others and not literal.is_unit and literal.text.lower() not in others:
                yield Fault(Severity.SUSPECT, f"{literal.text} may have been changed")
    for sign in set(_SIGN.findall(original)):
        if sign not in answer:
            yield Fault(Severity.SUSPECT, f"lost the sign {sign}")


def _quantity_faults(
    original: str, answer: str, source: Language, target: Language
) -> Iterator[Fault]:
    for loss in find_losses(original, answer, source, target):
        yield Fault(Severity.BROKEN if loss.certain else Severity.SUSPECT, loss.reason)
    for quantity in invented_quantities(original, answer, source, target):
        yield Fault(Severity.SUSPECT, f"has {quantity.text}, which the source has not")
    for day in changed_weekdays(original, answer, source, target):
        yield Fault(Severity.SUSPECT, f"{day} became another day")
    if source != target:
        yield from (Fault(Severity.DOUBT, doubt) for doubt in doubtful_dates(original, source))


def _wording_faults(segment: Segment, translation: str, target: Language) -> Iterator[Fault]:
    words = translation
    if (at := find_accelerator(segment)) is not None:
        words = translation.replace(segment.text[at], "", 1)
        if words == translation:
            yield Fault(Severity.DOUBT, f"lost the keyboard mark {segment.text[at]}")
    if segment.terms:
        # A term may run across a tag, but not across a placeholder.
        tags = {code.of(segment.text) for code in segment.codes if code.role != "alone"}
        parts = segment.split_at_codes(words)
        parts[1::2] = ("" if code in tags else " " for code in parts[1::2])
        missing = missing_terms(segment.terms, "".join(parts), target)
        for term in missing_terms(missing, segment.prose_of(words), target):
            wanted = "kept" if term.source == term.target else f"translated as {term.target}"
            yield Fault(Severity.SUSPECT, f"glossary: {term.source} is not {wanted}")
