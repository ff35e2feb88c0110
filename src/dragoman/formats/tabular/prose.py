"""Telling prose from data, by a column's header and by its cells."""

import re
from collections.abc import Iterable

from dragoman.formats.html.fragment import looks_like_html


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In the order in which they name a row best.
_KEYS = (
    _words("sku artikelnummer artikelnr 货号"),
    _words("id key identifier uuid 编号"),
    _words("handle slug"),
    _words("ean gtin upc isbn asin mpn barcode code ref reference référence"),
)
_DATA = frozenset().union(*_KEYS) | _words(
    "ids skus url urls uri link links href src path file filename image images photo email mail "
    "phone tel fax price prices cost amount currency tax vat qty quantity stock inventory count "
    "date time timestamp at status state published active enabled visibility policy service "
    "tracker vendor brand manufacturer supplier author owner customer user username login "
    "password token hash address street city zip postcode country locale lang language tags class "
    "template parent unit weight grams formula version model number no nr by "
    "preis marke hersteller bild prix marque precio marca prezzo 价格 品牌"
)
_PROSE = _words(
    "title name description body text content summary subtitle caption alt label heading headline "
    "message note notes comment comments question answer details features instructions excerpt "
    "titel beschreibung bezeichnung titre nom título titulo nombre descripción descripcion titolo "
    "descrizione 名称 标题 描述"
)
# Before "name", these make it a proper name or a technical one.
_NAME_OWNERS = _DATA | _words("first last middle full given family company contact host field sur")
# Shops match these against fixed lists.
_TAXONOMIES = re.compile(r"google shopping|google product category|^product category$")
_HEADER_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")

_MONTH = "(?i:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?: [A-Z]{3,4})?"
_LETTER = re.compile(r"[^\W\d_]")
_NEVER_PROSE = re.compile(
    r"=.*"  # a formula
    r"|[+@-][A-Za-z.]+\(.*"
    r"|(?:[a-z]+://|www\.|mailto:)\S++(?:(?<=,)\s++[a-z]++://\S++)*+|[!-?A-~]+@[\w.-]+"
    r"|(?=[!-~]*[\d_])(?!\d+-[^\W\d]{3,}$|<)[!-~]+"  # a code, a date or a figure with its unit
    r"|/[!-~]+|[\w./\\-]+\.(?i:jpe?g|png|gif|webp|svg|pdf|html?|mp4|zip)"
    r"|(?:[A-Z]{3}|[A-Z]{0,2}[^\w\s]) ?\d[\d\s.,'’-]*|\d[\d\s.,'’-]* ?(?:[A-Z]{3}|zł|kr|Kč|元|円)"
    rf"|(?:\w{{3,9}}, )?(?:{_DAY} {_MONTH}|{_MONTH}(?: {_DAY})?),? \d{{4}}(?:,? {_TIME})?"
    rf"|(?:[\d./-]{{6,10}},? )?{_TIME}"
    r"|Default Title"  # what Shopify calls a product's only variant
    r"|(?i:true|false|null|none|nan|n/a)|#[A-Z/]+[!?]?"
    r"|\{\s*\".*\}|\[\s*[\[{\"].*\]",  # JSON
    re.DOTALL,
)
# A column of these is for machines, but among prose one of them is a word.
_TOKEN = re.compile(r"[a-z]+(?:[-./:,|][a-z]+)*|[A-Z]{1,4}(?:[-/][A-Z]+)*|[a-z]+(?:[A-Z][a-z]+)+")
_MEASURE = re.compile(r"\d[\d\s.,x×/-]* ?[A-Za-z]{1,3}\.?")


def is_translatable(cell: str) -> bool:
    if looks_like_html(cell) and not cell.startswith(("=", '{"', "[{")):
        return True
    return bool(_LETTER.search(cell)) and not _NEVER_PROSE.fullmatch(cell)


def is_prose(cell: str) -> bool:
    return is_translatable(cell) and not _TOKEN.fullmatch(cell) and not _MEASURE.fullmatch(cell)


def reads_as_prose(cells: Iterable[str]) -> bool:
    votes = [is_prose(cell) for cell in cells]
    return sum(votes) * 2 >= len(votes) > 0


def header_says_prose(header: str) -> bool | None:
    """None where the header does not say. Its last known word decides, as in "Image Alt"."""
    words = _header_words(header)
    if _TAXONOMIES.search(" ".join(words)):
        return False
    if words == ["label"]:
        return None  # A button's text in a catalogue, but a class such as `positive` in a data set.
    for index in range(len(words) - 1, -1, -1):
        if words[index] in _PROSE:
            return not (words[index] == "name" and index and words[index - 1] in _NAME_OWNERS)
        if words[index] in _DATA:
            # "Stock message" was settled above, and "Customer review" is for its cells to settle.
            return False if index == len(words) - 1 else None
    return False if words in (["firstname"], ["lastname"], ["surname"]) else None


def key_rank(header: str) -> int | None:
    """How well a column with this header names a row. The lower, the better."""
    words = _header_words(header)
    if words[:-1] not in ([], ["variant"], ["product"], ["item"], ["article"], ["url"], ["string"]):
        return None
    return next((rank for rank, keys in enumerate(_KEYS) if words and words[-1] in keys), None)


def _header_words(header: str) -> list[str]:
    return [word.lower() for word in _HEADER_WORD.findall(_ASIDE.sub(" ", header[:200]))]
