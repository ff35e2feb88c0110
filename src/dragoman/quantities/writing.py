"""Writing a quantity as the target language does, and putting right one that was written wrong."""

import re
from datetime import date
from decimal import Decimal

from dragoman.languages import Language
from dragoman.quantities.comparing import find_losses
from dragoman.quantities.measures import is_money
from dragoman.quantities.notation import Notation, notation_of
from dragoman.quantities.reading import Kind, Quantity, find_quantities
from dragoman.segment import Span


def repair_quantities(
    original: str, translation: str, source: Language, target: Language, restyle: bool = True
) -> list[tuple[Span, str]]:
    """The replacements, in order, that give the translation's quantities their source's values.

    With `restyle`, an amount that was copied with foreign separators gets the target's too, and
    a copied date gets the target's order, or its month's name where that order is unsettled.
    """
    ours = find_quantities(original, source)
    if not ours:
        return []
    repairs = {
        loss.stand_in.span: written(loss.quantity, target, like=loss.stand_in)
        for loss in find_losses(original, translation, source, target)
        if loss.stand_in and loss.stand_in.writable and loss.quantity.writable
    }
    # A copied 1,339.95 has no other meaning in German, but it is not German.
    amounts = {q.figures: q for q in ours if q.kind is Kind.NUMBER and q.regular and q.required}
    dates = {q.figures: q for q in ours if len(q.dates) == 1 and max(q.parts) > 99}
    for found in find_quantities(translation, target) if restyle else ():
        if found.figures in dates and _is_out_of_order(found, notation_of(target)):
            repairs[found.span] = written(dates[found.figures], target)
        is_amount = found.measure or found.scale or len(found.parts) > 2
        if (
            not found.regular
            and is_amount
            and found.figures in amounts
            and found.span not in repairs
        ):
            figures = Span(found.span.start, found.span.start + len(found.figures))
            repairs[figures] = _figures(amounts[found.figures], notation_of(target))
        elif found.text == found.figures and _is_in_foreign_lakhs(found, notation_of(target)):
            repairs.setdefault(found.span, _figures(found, notation_of(target)))
    return sorted(repairs.items())


def _is_in_foreign_lakhs(amount: Quantity, notation: Notation) -> bool:
    """Grouped as in India, for readers who group in threes."""
    has_lakhs = is_money(amount.measure) and re.match(r"\d\d?[.,]\d\d[.,]\d", amount.figures)
    return bool(has_lakhs) and notation.locale.decimal_formats[None].grouping != (3, 2)


def _is_out_of_order(copied: Quantity, notation: Notation) -> bool:
    if len(copied.dates) != 1:
        return bool(copied.dates)
    ((_, month, day),) = copied.dates
    other_order = (month, day) if notation.day_first else (day, month)
    return notation.day_first is not None and day != month and copied.parts[:2] == other_order


def written_with_symbols(quantity: Quantity, text: str, target: Language) -> str:
    """What `quantity.whole` in `text` should become: "£189m" is "189 Millionen £" in German."""
    sign = text[quantity.whole.start : quantity.span.start]
    amount = written(quantity, target)
    if sign and is_money(quantity.measure) and notation_of(target).currency_follows:
        return f"{amount} {sign.strip()}"
    return sign + amount + text[quantity.span.end : quantity.whole.end]


def written(quantity: Quantity, target: Language, like: Quantity | None = None) -> str:
    """The quantity for a reader of `target`. `like` is the translation's own try at it."""
    notation = notation_of(target)
    if quantity.kind is Kind.DATE and len(quantity.dates) == 1:
        return _date(quantity, notation)
    if quantity.kind is Kind.TIME and len(quantity.values) == 1 and notation.has_24_hour_clock:
        hour, minute = divmod(int(quantity.values[0]), 60)
        return f"{hour}:{minute:02}" if len(quantity.parts) < 3 else quantity.text
    if quantity.kind is not Kind.NUMBER:
        return quantity.text
    if quantity.figures[-1].isdigit() and not re.search(r"[^\W\d]", quantity.figures):
        if not quantity.scale:
            return _figures(quantity, notation)
        if like and like.scale == quantity.scale and like.text != like.figures:
            return _figures(quantity, notation) + like.text[len(like.figures) :]
    return _large(quantity.values[0], notation)


def _figures(quantity: Quantity, notation: Notation) -> str:
    """Its own digits, trailing zeros included, with the target's separators."""
    runs: list[str] = re.findall(r"\d+", quantity.figures)
    if len(runs) == 1:
        return quantity.figures
    is_whole = quantity.values[0] == Decimal("".join(runs)).scaleb(quantity.scale) != 0
    grouped, fraction = (runs, "") if is_whole else (runs[:-1], notation.decimal + runs[-1])
    if len(grouped) == 1:
        return grouped[0] + fraction
    return f"{int(''.join(grouped)):,}".replace(",", notation.group) + fraction


def _large(value: Decimal, notation: Notation) -> str:
    """With the target's word for millions or myriads, where that loses no digit."""
    from babel.numbers import format_compact_decimal, format_decimal

    locale = notation.locale
    if value >= 10**6 and notation.is_known:
        short = format_compact_decimal(value, format_type="long", locale=locale, fraction_digits=2)
        if [q.values[0] for q in find_quantities(short, notation.language)] == [value]:
            return str(short)
    return str(format_decimal(value, locale=locale, decimal_quantization=False))


def _date(quantity: Quantity, notation: Notation) -> str:
    from babel.dates import format_date

    ((year, month, day),) = quantity.dates
    full_year = max(quantity.parts) if max(quantity.parts) > 99 else None
    pattern = notation.locale.date_formats["short" if notation.day_first is not None else "long"]
    form = re.sub("y+", "y" if full_year else "yy", pattern.pattern)
    try:
        return format_date(date(full_year or 2000 + year, month, day), form, notation.locale)
    except ValueError:  # There is no 31 February.
        return quantity.text
