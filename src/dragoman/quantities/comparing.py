"""Telling whether a translation kept its source's quantities."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from dragoman.languages import Language
from dragoman.quantities.measures import is_money
from dragoman.quantities.numerals import is_spelled_out
from dragoman.quantities.reading import Kind, Quantity, find_quantities
from dragoman.quantities.side import HALF_DAY, Side

# 8折 may be "80% of the price", 3成 is 30%, and 平成30年 is 2018: their figures rightly change.
_RESTATED = re.compile(r"[\d一二三四五六七八九]\s?[折割成斤里]|平成|令和|昭和|民[国國]|世[纪紀]")
_ORDINAL = re.compile(r"st\b|nd\b|rd\b|th\b|\.\s[^\W\d]|[eº°ª]\b|ème|er\b|-[^\W\d]{1,2}\b")
_HAN_DAY_PART = re.compile(r"(?:(下午|晚上|傍晚|午後|오후)|上午|早上|凌晨|午前|오전)\s?$")
_HAN_MONTH = re.compile(r"\s?(?:[至到~～、和-]\d\d?)?[月월]")


@dataclass(frozen=True, slots=True)
class Loss:
    quantity: Quantity
    reason: str
    # False where the translation may have put it in words or other units.
    certain: bool
    # What the translation has in its place, where that is plain enough to put right.
    stand_in: Quantity | None = None


@lru_cache(maxsize=8)  # A translation is mended and then checked, and both ask.
def find_losses(
    original: str, translation: str, source: Language, target: Language
) -> tuple[Loss, ...]:
    """The quantities of `original` that `translation` lacks, or has with another meaning."""
    if not any(quantity.required for quantity in find_quantities(original, source)):
        return ()
    ours, theirs = Side(original, source), Side(translation, target)
    losses: list[Loss] = []
    missing = []
    for quantity in ours.quantities:
        if quantity.required and theirs.has(quantity):
            losses += _changes(quantity, theirs)
            if quantity.kind is Kind.NUMBER:
                losses += _changed_meanings(quantity, ours, theirs)
        elif quantity.required:
            missing.append(quantity)
    return (*losses, *_explain(missing, ours, theirs)) if missing else tuple(losses)


def invented_quantities(
    original: str, translation: str, source: Language, target: Language
) -> list[Quantity]:
    """Dates, times and exact figures in the translation of a text that has no quantity at all."""
    found = find_quantities(translation, target)
    if not found or find_quantities(original, source):
        return []
    if re.search(r"(?i)hund|cent|cien|thousand|tausend|mil|clock|uhr|heure|hora|teen", original):
        return []
    return [
        quantity
        for quantity in found
        if quantity.required
        and is_spelled_out(Decimal(2), "", source) is not None
        and (quantity.kind is Kind.DATE or len(quantity.significant_digits) > 2)
        and not (quantity.kind is Kind.TIME and quantity.values[0] % 15 == 0)
    ]


def doubtful_dates(text: str, language: Language) -> list[str]:
    """A remark on each date such as 03/04/2026 that the language's region does not settle."""
    return [
        f"the date {date.text} can be read two ways: give the source's region"
        for date in find_quantities(text, language)
        if len(date.dates) > 1
    ]


def _changes(quantity: Quantity, theirs: Side) -> Iterator[Loss]:
    """What became of the currency, unit, sign or month of a quantity whose figures are there."""
    name = quantity.text
    if quantity.kind is Kind.TIME and quantity.text != quantity.figures:
        found = theirs.times.get(quantity.values[0])
        is_midnight = quantity.values[0] < 60
        is_late = is_midnight or quantity.values[0] >= HALF_DAY + 60
        if found and is_late and found.values[0] != quantity.values[0] and not theirs.says_late:
            stand_in = found if found.kind is Kind.TIME else None
            misread = "noon" if is_midnight else "morning"
            yield Loss(quantity, f"the time {name} may be read as {misread}", False, stand_in)
    same = [key for value in quantity.values for key in theirs.numbers.get(value, ())]
    if quantity.kind is not Kind.NUMBER or not same:
        return
    measures, months, signs = zip(*same, strict=True)
    # 5m has two values and one measure, which holds for the first alone.
    if quantity.measure and quantity.values[0] in theirs.numbers:
        if all(measure and not measure & quantity.measure for measure in measures):
            what = "currency" if is_money(quantity.measure) else "unit"
            yield Loss(quantity, f"changed the {what} of {name}", True)
        elif is_money(quantity.measure) and not theirs.names(quantity.measure):
            yield Loss(quantity, f"lost the currency of {name}", False)
    if quantity.month and all(months) and quantity.month not in months:
        yield Loss(quantity, f"changed the month of the day {name}", True)
    if quantity.negative and quantity.measure and not any(signs) and not theirs.has_minus:
        yield Loss(quantity, f"lost the minus sign of {name}", False)


def _changed_meanings(number: Quantity, ours: Side, theirs: Side) -> Iterator[Loss]:
    """A number that is there, but as another day, hour, period or code."""
    value, name = number.values[0], number.text
    if number.month and value not in theirs.numbers:
        swapped = any(
            month == value for _, month, _ in theirs.numbers.get(Decimal(number.month), ())
        )
        if swapped:
            yield Loss(number, f"swapped the day {name} and its month", True)
    start = number.span.start
    if value < 12 and (part := _HAN_DAY_PART.search(ours.text[max(0, start - 3) : start])):
        right, wrong = (value + 12, value) if part[1] else (value, value + 12)
        if wrong in theirs.hours and right not in theirs.hours:
            yield Loss(number, f"the hour {name} is in the wrong half of the day", True)
    if not number.measure and None not in (periods := ours.periods[value]):
        found = theirs.periods.get(value)
        if found and None not in found and found.isdisjoint(periods):
            yield Loss(number, f"changed the unit of {name}", True)
    is_code = name[0] == "0" and len(name) > 3 and name.isdigit() and value
    if is_code and name not in theirs.labels and name not in theirs.digits:
        yield Loss(number, f"lost the leading zero of {name}", False)


def _explain(missing: list[Quantity], ours: Side, theirs: Side) -> Iterator[Loss]:
    spare = [q for q in theirs.quantities if q.required and not ours.has(q)]
    invented = [q for q in spare if not _is_restatement(q, ours)]
    by_digits = {_digits(quantity): quantity for quantity in invented}
    spare_measures = {quantity.measure for quantity in spare if quantity.measure}
    restated = bool(_RESTATED.search(ours.text) or _RESTATED.search(theirs.text))
    for quantity in missing:
        name = f"the {quantity.kind.replace('label', 'number')} {quantity.text}"
        twin = by_digits.get(_digits(quantity))
        if twin and _may_have_unknown_scale(quantity, twin):
            yield Loss(quantity, f"{name} may have changed its value", False)
        elif twin and _is_same_thing(quantity, twin):
            copied = twin.text == quantity.text
            reason = (
                f"would be misread in {theirs.language.name}" if copied else "changed its value"
            )
            yield Loss(quantity, f"{name} {reason}", True, twin)
        elif len(missing) == len(invented) == 1 and _lost_a_digit(quantity, invented[0]):
            yield Loss(quantity, f"{name} became {invented[0].text}", True, invented[0])
        elif (
            quantity.measure
            and not is_money(quantity.measure)
            and (spare_measures - {quantity.measure})
        ):
            yield Loss(quantity, f"{name} may be lost, or converted to another unit", False)
        elif not _may_be_in_words(quantity, ours, theirs, bool(invented)):
            certain = not restated and (bool(invented) or _is_exact(quantity))
            reason = f"lost or changed {name}" if certain else f"{name} may be lost"
            yield Loss(quantity, reason, certain)


def _may_be_in_words(quantity: Quantity, ours: Side, theirs: Side, replaced: bool) -> bool:
    if quantity.kind is Kind.TIME:
        hour, minute = divmod(quantity.values[0], 60)
        return (
            not replaced
            and minute % 15 == 0
            and theirs.spells(hour % 12 or Decimal(12)) is not False
        )
    if quantity.kind is not Kind.NUMBER or len(quantity.parts) > 1:
        return False
    value = quantity.values[0].scaleb(-quantity.scale)
    if value <= 1:
        return not replaced
    if value <= 12 and _HAN_MONTH.match(ours.text, quantity.span.end):
        return True
    if value <= 31 and _ORDINAL.match(ours.text, quantity.span.end):
        return not replaced
    if quantity.scale and not replaced and theirs.spells_large(quantity.values[0]):
        return True
    spelled = theirs.spells(value)
    return value <= 24 and not replaced if spelled is None else spelled


def _is_restatement(quantity: Quantity, ours: Side) -> bool:
    """Whether figures in the translation may stand for words in the source, such as "March"."""
    if quantity.kind is not Kind.NUMBER or len(quantity.parts) != 1:
        return False
    value = quantity.values[0]
    spelled = ours.spells(value) if value <= 1000 else False
    is_month = value <= 12 and any(other.month == value for other in ours.quantities[:50])
    return value <= 1 or is_month or (value <= 24 if spelled is None else spelled)


def _is_exact(quantity: Quantity) -> bool:
    """Whether no writer would put it in words."""
    if quantity.kind is not Kind.NUMBER:
        return quantity.kind is not Kind.TIME
    is_price = is_money(quantity.measure) and not quantity.scale
    return bool(quantity.parts) and (is_price or len(quantity.significant_digits) > 2)


def _may_have_unknown_scale(quantity: Quantity, twin: Quantity) -> bool:
    """The word after 16 in "16 ..." may be one for billions that the locale data lacks."""
    if not (quantity.values and twin.values) or bool(quantity.scale) == bool(twin.scale):
        return False
    bare, scaled = (twin, quantity) if quantity.scale else (quantity, twin)
    return bare.whole.end == bare.span.end and bare.values[0].scaleb(scaled.scale) in scaled.values


def _is_same_thing(quantity: Quantity, twin: Quantity) -> bool:
    """Whether a quantity with the same digits is this one, badly written."""
    if quantity.kind is Kind.TIME:
        return False
    if quantity.kind is not Kind.NUMBER or twin.kind is not Kind.NUMBER:
        return sorted(quantity.parts) == sorted(twin.parts) and len(quantity.dates) < 2
    if quantity.measure and twin.measure and not quantity.measure & twin.measure:
        return False  # 1,500 g is 1,5 kg.
    return bool(quantity.scale or twin.scale) or len(quantity.parts) > 1


def _lost_a_digit(quantity: Quantity, other: Quantity) -> bool:
    return (
        quantity.kind is other.kind is Kind.NUMBER
        and quantity.scale == other.scale
        and bool(quantity.measure & other.measure)
        and other.significant_digits
        in (quantity.significant_digits[1:], quantity.significant_digits[:-1])
    )


def _digits(quantity: Quantity) -> str | tuple[int, ...]:
    if quantity.kind is Kind.DATE:
        return tuple(sorted(quantity.parts))
    return quantity.significant_digits or "".join(filter(str.isdigit, quantity.figures)).strip("0")
