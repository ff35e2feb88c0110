"""One side of a comparison: a text, and whether it has a quantity in any form."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from dragoman.languages import Language
from dragoman.quantities.measures import Measure, is_money, names_currency, period_after
from dragoman.quantities.notation import notation_of
from dragoman.quantities.numerals import is_spelled_out
from dragoman.quantities.reading import Kind, Quantity, find_quantities

HALF_DAY = 12 * 60
# 2.10.12 may be a version and 10-12-14 a bank's number, which are right as they stand.
_MAY_BE_A_CODE = re.compile(r"[1-9]\d?\.[1-9]\d?\.\d\d|\d\d?-\d\d?-\d\d")
_DOTTED_TIME = re.compile(r"[012]?\d\.[0-5]\d")


class Side:
    """A text's quantities, indexed so that looking one up takes constant time."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        self.quantities = find_quantities(text, language)
        self.labels = {q.figures for q in self.quantities}
        self.dates = {date for q in self.quantities for date in q.dates}
        self.times: dict[Decimal, Quantity] = {}
        self.numbers: dict[Decimal, dict[tuple[Measure, int, bool], Quantity]] = defaultdict(dict)
        # Figures that are there, if not as numbers of their own.
        self.parts: set[int | Decimal] = set()
        for quantity in self.quantities:
            self._index(quantity)
        self._spelled: dict[Decimal, bool | None] = {}
        self._named: dict[Measure, bool] = {}

    def spells(self, value: Decimal) -> bool | None:
        if value not in self._spelled:
            self._spelled[value] = is_spelled_out(value, self.text, self.language)
        return self._spelled[value]

    def names(self, money: Measure) -> bool:
        if money not in self._named:
            self._named[money] = names_currency(self.text, money, notation_of(self.language))
        return self._named[money]

    def _index(self, quantity: Quantity) -> None:
        if quantity.kind is Kind.NUMBER:
            for value in quantity.values:
                self.numbers[value][quantity.measure, quantity.month, quantity.negative] = quantity
        if quantity.month:
            self.parts.add(quantity.month)
        if _may_be_several(quantity):
            self.parts.update(quantity.parts)
        self.parts.update(century + date[0] for date in quantity.dates for century in (1900, 2000))
        for minutes in _times(quantity):
            self.times.setdefault(minutes, quantity)
            if quantity.kind is Kind.TIME:
                self.parts.update((minutes // 60, minutes // 60 % 12))

    @cached_property
    def says_late(self) -> bool:
        return bool(notation_of(self.language).late_in_the_day.search(self.text))

    @cached_property
    def has_minus(self) -> bool:
        return bool(
            re.search(r"(?i)[-−–负負]\W?\d|m[ieoí]+n[uo]?s|минус|negat|unter|below|零下", self.text)
        )

    @cached_property
    def periods(self) -> dict[Decimal, set[str | None]]:
        """For each number, the units of time that it counts."""
        periods, notation = defaultdict(set), notation_of(self.language)
        for q in self.quantities:
            if q.kind is Kind.NUMBER:
                period = None if q.month else period_after(self.text, q.span.end, notation)
                periods[q.values[0]].add(period)
        return periods

    @cached_property
    def hours(self) -> set[Decimal]:
        """The hours of those times that leave no doubt about the half of the day."""
        times = (q for q in self.quantities if q.kind is Kind.TIME and len(q.values) == 1)
        return {time.values[0] // 60 for time in times}

    @cached_property
    def digits(self) -> str:
        return "".join(filter(str.isdigit, self.text))

    @cached_property
    def _scales(self) -> set[int]:
        lowered = self.text.lower()
        return {n for word, n in notation_of(self.language).scales.items() if word in lowered}

    def spells_large(self, value: Decimal) -> bool:
        """As in "a million", or "three hundred thousand"."""
        counts = (value.scaleb(-power) for power in self._scales)
        return any(
            n == 1 or n % 100 == 0 or self.spells(n) is not False for n in counts if n < 1000
        )

    def has_figure(self, figure: int | Decimal) -> bool:
        return figure in self.parts or figure in self.numbers

    def has(self, quantity: Quantity) -> bool:
        if quantity.kind is Kind.DATE:
            return self._has_date(quantity)
        if quantity.kind is Kind.TIME:
            return self._has_time(quantity)
        if quantity.kind is Kind.LABEL:
            is_list = "." not in quantity.figures and bool(quantity.parts)
            return quantity.figures in self.labels or (is_list and self._has_parts(quantity))
        if any(value in self.numbers for value in quantity.values):
            return True
        if quantity.scale or is_money(quantity.measure):
            return False
        value = quantity.values[0]
        return (
            value in self.parts
            or any(minutes in self.times for minutes in _times(quantity))
            # "From 5 to 7 pm" is "von 17 bis 19 Uhr".
            or (bool(self.times) and value <= 24 and self.has_figure((value + 12) % 24))
            or (_may_be_several(quantity) and self._has_parts(quantity))
            or (not quantity.regular and quantity.figures in self.labels)
        )

    def _has_parts(self, quantity: Quantity) -> bool:
        return all(self.has_figure(part) for part in quantity.parts if part)

    def _has_date(self, date: Quantity) -> bool:
        if self.dates.intersection(date.dates):
            return True
        if _MAY_BE_A_CODE.fullmatch(date.figures) and date.figures in self.labels:
            return True
        return any(
            key[1] == month and any(map(self.has_figure, (year, 1900 + year, 2000 + year)))
            for year, month, day in date.dates
            for key in self.numbers.get(Decimal(day), ())
        )

    def _has_time(self, time: Quantity) -> bool:
        if any(minutes in self.times for minutes in time.values):
            return True
        if any((minutes + HALF_DAY) % (2 * HALF_DAY) in self.times for minutes in time.values):
            return False
        hours = [hour for minutes in time.values for hour in (minutes // 60, minutes // 60 % 12)]
        return any(map(self.has_figure, hours)) and all(
            self.has_figure(part) or part in (15, 30) for part in time.parts[1:] if part
        )


def _may_be_several(quantity: Quantity) -> bool:
    """Whether its runs of digits may each be a number, as in a date, a score or a list."""
    if quantity.kind is not Kind.NUMBER:
        return True
    is_bare = not quantity.measure and not quantity.scale
    return is_bare and (" " in quantity.figures or not quantity.regular)


def _times(quantity: Quantity) -> tuple[Decimal, ...]:
    """The times of day that it could be. 16.30 needs no "Uhr" to be one."""
    if quantity.kind is Kind.TIME:
        return quantity.values
    if not quantity.measure and _DOTTED_TIME.fullmatch(quantity.text):
        minutes = Decimal(60 * quantity.parts[0] + quantity.parts[1])
        return minutes, minutes + HALF_DAY
    return ()
