"""What a number counts: a currency or a unit. A sign or word may stand for several."""

import re
from functools import cache

from dragoman.quantities.notation import Notation, any_of

Measure = frozenset[str]
NO_MEASURE: Measure = frozenset()

_DOLLARS = "USD CAD AUD NZD HKD SGD TWD"
_SIGNS = {
    "$": f"{_DOLLARS} MXN ARS CLP COP BRL",
    "US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD",
    "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "R$": "BRL",
    "€": "EUR", "£": "GBP", "￡": "GBP", "¥": "JPY CNY", "￥": "JPY CNY", "₹": "INR", "₩": "KRW",
    "₽": "RUB", "₴": "UAH", "₺": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB", "zł": "PLN",
    "Kč": "CZK", "Rs": "INR PKR", "Rs.": "INR PKR", "RMB": "CNY",
}  # fmt: skip
_CODES = {code for codes in _SIGNS.values() for code in codes.split()}
_CODES |= {"CHF", "SEK", "NOK", "DKK"}
_SIGNS |= {code: code for code in _CODES}
# The starts of the currencies' names. The locale data has only full ones: "Britisches Pfund".
_NAMES = {
    r"(?:us[- ])?d[oó]ll?[aá]r|долл?ар|ドル|米ドル|달러": _DOLLARS,
    "美元|美金": "USD",
    r"euro(?!p)|евро(?!п)|євро(?!п)|欧元|歐元|ユーロ|유로": "EUR",
    r"pounds?\b|pfund|livres?\b|libras?\b|lire\b|sterlin|liber|фунт|ポンド|파운드": "GBP pound",
    "英镑|英鎊": "GBP",
    r"yens?\b|иен|日元|日圓|円": "JPY",
    "yuan|renminbi|юан|人民币|人民幣|人民元": "CNY",
    "元": f"CNY {_DOLLARS}",
    "rup(?:ee|ie|ia)|roupie|рупи|卢比|ルピー": "INR PKR",
    r"ro?ub(?:le|el|lo)|руб|卢布|ルーブル": "RUB",
    r"franken\b|francs?\b|франк|法郎": "CHF",
}
_NAME_GROUPS = "|".join(f"({name})" for name in _NAMES)
_NAMED = [frozenset(codes.split()) for codes in _NAMES.values()]

# Symbols, and the name of the unit in the locale data where it has one.
_UNITS = {
    "kg": "kilogram", "g": "gram", "mg": "milligram", "lb": "pound", "lbs": "pound", "oz": "ounce",
    "km": "kilometer", "m": "meter", "cm": "centimeter", "mm": "millimeter", "mi": "mile",
    "yd": "yard", "ft": "foot", "″": "inch", "l": "liter", "L": "liter", "ml": "milliliter",
    "mL": "milliliter", "gal": "gallon", "mph": "mile-per-hour", "km/h": "kilometer-per-hour",
    "kph": "kilometer-per-hour", "°C": "celsius", "°F": "fahrenheit", "%": "percent",
    "％": "percent", "KB": "kilobyte", "kB": "kilobyte", "MB": "megabyte", "GB": "gigabyte",
    "TB": "terabyte", "W": "watt", "mW": "milliwatt", "kW": "kilowatt", "MW": "megawatt",
    "V": "volt", "mA": "milliampere", "kWh": "kilowatt-hour", "Hz": "hertz", "kHz": "kilohertz",
    "MHz": "megahertz", "GHz": "gigahertz", "mAh": "", "Ah": "", "Wh": "", "mV": "", "kV": "",
    "km / h": "kilometer-per-hour", "¢": "",
}  # fmt: skip
_NAMED_UNITS = frozenset(_UNITS.values())
_PERIODS = frozenset({"second", "minute", "hour", "day", "week", "month", "year"})
UNIT_SYMBOLS = any_of(_UNITS)
_NOT_IN_WORD = r"(?![A-Za-zÀ-ɏ\u0400-\u04ff²³/'’])"
# "Miles an hour" may become "km/h" or "mph": a length's name may be the start of a speed's.
_ALSO = {"mile": "mile-per-hour", "kilometer": "kilometer-per-hour", "pound": "GBP"}

SIGN_BEFORE = re.compile(rf"(?<![A-Za-z])({any_of(_SIGNS)})\s?$")
_SIGN_AFTER = re.compile(rf"\.?\s?({any_of(_SIGNS)})(?![A-Za-z]|\d)")
_NAME_AFTER = re.compile(rf"\.?[\s-]?(?:de |d['’]|di )?(?:{_NAME_GROUPS})", re.IGNORECASE)
_SYMBOL_AFTER = re.compile(rf"[\s-]?({UNIT_SYMBOLS}){_NOT_IN_WORD}")
_ANY_CURRENCY = re.compile(f"{any_of(_SIGNS)}|(?i:{'|'.join(_NAMES)})")


def currency_of_sign(sign: str) -> Measure:
    return frozenset(_SIGNS[sign].split())


def measure_after(text: str, position: int, notation: Notation) -> tuple[Measure, int]:
    """The measure that follows a number, and where it ends if it is a sign or a symbol."""
    if found := _SIGN_AFTER.match(text, position):
        return currency_of_sign(found[1]), found.end()
    if found := _SYMBOL_AFTER.match(text, position):
        return frozenset({_UNITS[" ".join(found[1].split())] or found[1]}), found.end()
    if found := _NAME_AFTER.match(text, position):
        # 元 is also the dollar of Taiwan, Hong Kong and Singapore.
        is_mainland = notation.language.writing == "Hans" and notation.language.region != "SG"
        if is_mainland and found.group().strip() == "元":
            return currency_of_sign("CNY"), position
        return _NAMED[(found.lastindex or 1) - 1], position
    if unit := _unit_after(text, position, notation, _NAMED_UNITS):
        return frozenset({unit, _ALSO.get(unit, unit)}), position
    return NO_MEASURE, position


def period_after(text: str, position: int, notation: Notation) -> str | None:
    """The unit of time that follows a number. It is no measure, since dates have such words too."""
    # These count years, though 周 is a week.
    if text.startswith(("周岁", "周年", "周歲", "週歲", "週年"), position):
        return "year"
    return _unit_after(text, position, notation, _PERIODS)


def _unit_after(text: str, position: int, notation: Notation, units: Measure) -> str | None:
    names, pattern = _unit_names(notation, units)
    found = pattern.match(text, position)
    return names.get(found[1].lower()) if found else None


def is_money(measure: Measure) -> bool:
    return bool(measure) and measure <= _CODES


def names_currency(text: str, currency: Measure, notation: Notation) -> bool:
    """Whether `text` could be speaking of this currency, in any place."""
    if not notation.is_known or _ANY_CURRENCY.search(text):
        return True
    names = " ".join(notation.locale.currencies.get(code, "") for code in currency).lower()
    lowered = text.lower()
    return any(word[:4] in lowered for word in names.split() if len(word.encode()) > 3)


@cache
def _unit_names(notation: Notation, units: Measure) -> tuple[dict[str, str], re.Pattern[str]]:
    from babel.units import format_unit

    kinds = {key.partition("-")[2]: key for key in map(str, notation.locale.unit_display_names)}
    names = {}
    for unit in sorted(kinds.keys() & units):
        for count in (1, 2, 5):
            phrase = format_unit(count, kinds[unit], "long", locale=notation.locale)
            if phrase.startswith(str(count)):
                names[" ".join(phrase[1:].lower().split())] = unit
    if notation.language.code == "en":
        names |= {name.replace("meter", "metre").replace("liter", "litre"): unit
                  for name, unit in names.items()} | {"per cent": "percent"}  # fmt: skip
    return names, re.compile(rf"[\s-]?({any_of(names)})(?:[ns]?{_NOT_IN_WORD})", re.IGNORECASE)
