"""The shapes of text that no translation may change. Protection marks them; the judge checks them.

Each repeat in these patterns is bounded or anchored, so that no input takes quadratic time.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from dragoman.segment import Segment, Span

_PRINTF = r"[-+#0']{0,2}(?:\d{1,3}|\*)?(?:\.(?:\d{1,2}|\*))?(?:hh?|ll?|[zjtq])?"
_PLACEHOLDERS = (
    # Mustache, Jinja, Liquid, ERB, Mailchimp and wiki links.
    r"\{\{\{[^{}\n]{0,200}\}\}\}|\$?\{\{[^{}\n]{0,200}\}\}|\{%[^\n]{0,200}?%\}|\{#[^\n]{0,200}?#\}",
    r"<%[^\n]{0,200}?%>|<\?(?:php|=)[^\n]{0,200}?\?>|\*\|\w{1,60}\|\*|\[\[\w{1,60}\]\]",
    # JavaScript and Ruby; then Python, .NET, Fluent and ICU's simple arguments.
    r"[$#]\{[^{}\n]{1,200}\}",
    r"%?\{ ?[$-]?[\w.\[\]-]{0,80}(?:![rsa])?(?:[:,|][^{}\n]{0,60})? ?\}",
    # i18next, Chrome, the shell, Vue and Laravel.
    r"\$t\([^()\n]{1,200}\)|(?<![\w$])\$[A-Za-z_]\w{1,60}\$?|@(?:\.\w{1,20})?:[\w.]{0,80}\w",
    r"(?<![^\s(\"'“„«>]):[a-z][a-z_]{1,40}\b",
    # Symfony, Make and Xcode, Swift, Weblate, and the fences that mail templates use.
    r"(?<!\d)%[a-z][A-Za-z_\d.]{1,40}[A-Za-z\d]%(?![A-Za-z\d%@(]|\.\d)",
    r"[$\\]\([A-Za-z_][\w.]{0,60}\)|\[X\d{1,6}X\]|##\w{1,60}##",
    # printf, named or numbered; Apple's; Windows's; then bare printf, strftime and Qt.
    rf"%%|%(?:\([\w.-]{{1,80}}\)|<\w{{1,80}}>|\d{{1,2}}\$){_PRINTF}[a-zA-Z@]",
    r"%(?:\d\$)?#@\w{1,80}@|%[A-Z][A-Z_\d]{2,60}%",
    rf"(?<!\d)%{_PRINTF}(?:[sd@]|[iufgxXeEcr](?![a-z]{{2}}))|(?<!\d)%-?[a-zA-Z](?![a-zA-Z])",
    r"(?<!\d)%L?[1-9](?![.,]?\d)",
)
_TAG = (
    r"</?(?:[a-zA-Z][\w:.-]{0,40}|\d{1,2})"
    r"(?:\s[^<>=\n]{1,40}=(?:\"[^\"\n]{0,2000}\"|[^<>\n]){1,500}+)?\s?/?>"
)
_ENTITY = r"&(?:[a-zA-Z]{2,8}\d{0,2}|#\d{1,7}|#x[\da-fA-F]{1,6});"
_NOT_IN_ADDRESS = r"\s<>\"“”«»\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef"
_IN_ADDRESS = rf"(?:\([^{_NOT_IN_ADDRESS}()]{{0,200}}\)|[^{_NOT_IN_ADDRESS}()])"
_PICTURE = r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"
_OTHER_CODES = (
    rf"(?:(?<![A-Za-z])[a-z]{{2,10}}://|\bmailto:|\bwww\.){_IN_ADDRESS}+(?<![.,;:!?\]'’\p{{So}}])",
    r"(?<![\p{Latin}0-9._%+-])[\p{Latin}0-9._%+-]{1,64}@[\p{Latin}0-9-]+(?:\.[\p{Latin}0-9-]+)+",
    # BBCode, where it is closed.
    r"\[(?P<bb>[a-z]{1,12})(?:=[^\]\n]{1,300})?\](?=[^\n]{0,500}?\[/(?P=bb)\])|\[/[a-z]{1,12}\]",
    r"(?<![\w@])@[A-Za-z_][A-Za-z0-9_]{1,40}",
    r"(?::[a-z:]{1,20}:)?(?:``[^`\n]{1,200}``|`[^`\n]{1,200}`)",
    r"(?<![^\s(\"'“„])--[a-z][a-z-]{1,40}|\\[nrt](?![a-z]{2})",
    r"(?<![A-Za-z0-9_])(?:__[A-Za-z]{1,40}__|_{0,2}[A-Za-z0-9]{1,40}(?:_[A-Za-z0-9]++)++"
    r"(?:-[A-Za-z0-9]{1,2}\b)?)",
    r"(?<![A-Za-z0-9_.])[A-Za-z_][A-Za-z0-9_.]{0,60}\(\)",
    rf"(?:(?={_PICTURE}|[#*0-9]\ufe0f?\u20e3)\X)++",
)
_MARKUP = "|".join((*_PLACEHOLDERS, _TAG, _ENTITY))
#: Most text has none of these characters, and is then spared the slow patterns.
MAY_HAVE_MARKUP = re.compile(r"[{<%$&|\[\\]|##|:[a-z]")
MAY_HAVE_CODE = re.compile(
    rf"{MAY_HAVE_MARKUP.pattern}|[@`\\_©®\u203c-\u2fff\u3030\u303d\u3297\u3299\U0001f000-\U0001ffff]"
    r"|://|www\.|--|\(\)"
)
PICTURE = regex.compile(_PICTURE)

_UNNUMBERED = re.compile(rf"%{_PRINTF}[sdiufgxXeEcr@]|\{{(?:![rsa])?(?::[^{{}}]*)?\}}")
_DATE_FIELD = re.compile("%-?[YybBmHIMAa]")

_UNIT = r"(?:(?<=\d[ \u00a0])|(?<=\d))(?:[kmMGµ]?(?:Ah|Wh|Hz)|[kmMG](?:W|V|Pa)|mA|dBm?|[kKMG]bps)"
_FILE = (
    r"[A-Za-z][\w-]{0,60}(?:\.[\w-]{1,60}){0,6}\.(?:com?|org|net|io|dev|edu|gov|app|shop|info|ai|tv"
    r"|eu|uk|de|fr|nl|ch|pl|ru|br|ca|au|cn|jp|py|js|json|ya?ml|toml"
    r"|txt|pdf|csv|xml|html?|zip|png|jpe?g|exe|docx?|xlsx?|md|ini|cfg|css)(?:/[\w/-]{0,200})?"
)
_PATH = r"(?<![^\s(\"'“„])(?:~|\.\.?)?(?:/[\w.-]{1,60}){2,20}(?<!\.)|[A-Z]:\\[\w\\.-]{1,200}(?<!\.)"
_PRODUCT = r"(?=[A-Za-z0-9-]{0,30}\d)[A-Z0-9][A-Za-z0-9]{0,30}"
# German joins a noun on in the same way: MP3-Player.
_SUFFIX = r"(?![A-Z][a-z]{2})(?:[A-Z0-9][A-Za-z0-9]{0,30}|[a-z])(?![A-Za-z0-9])"
_LITERAL = re.compile(
    rf"(?:(?P<unit>{_UNIT})|(?<![A-Za-z0-9.@/-])(?:(?P<name>{_FILE}|{_PATH})"
    rf"|(?P<product>{_PRODUCT}(?:-{_SUFFIX}){{0,8}})))"
    r"(?![A-Za-z0-9])",
    re.ASCII,
)
_GOES_ON = re.compile("[A-Z0-9]")
_MAY_HAVE_LITERAL = re.compile(r"[\d/\\]|\.[a-z]")
# An amount, a date or a word with a figure stuck to it: 5G, 10-Year, Rs500, Top-10, COVID-19.
_NOT_A_PRODUCT = re.compile(
    r"[\da-z-]+|[\d-]+(?:[A-Za-z]{1,3}|[A-Z][a-z]+)|(?:Rs|RMB|USD|EUR|GBP|CHF)\d+\w?"
    r"|[A-Z][a-z]{2,}-?\d+|COVID-?19.*"
    r"|(?:AM|PM|MAX|MIN)\d\d?|[A-Z]{4,}(?:19|20)\d\d"
)

# R&D and AT&T have capitals on both sides. GTK marks its key with an underscore.
_ACCELERATOR = regex.compile(
    r"(?<!&)(?:(?<![\p{Lu}\p{Lo}])&(?=\p{L&})|&(?=\p{Ll}{2}|\p{Ll}\b))(?!\w{1,8};|\w{1,20}=)"
    r"|(?<!\S)_(?=\p{Lu}\p{Ll})"
)
_LONGEST_MENU_ITEM = 60


@dataclass(frozen=True, slots=True)
class Literal:
    """A product code, a unit's symbol or a file's name. Engines mostly copy these unaided."""

    span: Span
    text: str
    is_unit: bool
    # False for one such as G7 or CO2, which a translator may put in words.
    strict: bool

    def is_in(self, text: str) -> bool:
        at = text.find(self.text)
        while at >= 0:
            end = at + len(self.text)
            if not _GOES_ON.match(text, end) or text[end].isdigit() != text[end - 1].isdigit():
                return True
            at = text.find(self.text, end)
        return False


@cache
def markup_pattern() -> regex.Pattern[str]:
    """What a program fills in or obeys, so that one which the source lacks is a fault."""
    return regex.compile(_MARKUP)


@cache
def code_pattern() -> regex.Pattern[str]:
    """Markup, addresses, identifiers and emoji."""
    return regex.compile("|".join((_MARKUP, *_OTHER_CODES)))


def blanked(segment: Segment, text: str) -> str:
    """The segment's text or a translation of it, with its codes blanked out and nothing moved."""
    if not segment.codes:
        return text
    parts = segment.split_at_codes(text)
    parts[1::2] = ("\ufffc" * len(code) for code in parts[1::2])
    return "".join(parts)


@lru_cache(maxsize=8)
def find_literals(text: str) -> tuple[Literal, ...]:
    if not _MAY_HAVE_LITERAL.search(text):
        return ()
    literals = []
    for match in _LITERAL.finditer(text):
        found, kind = match.group(), match.lastgroup
        digits = sum(map(str.isdigit, found))
        if kind == "product" and (not digits or _NOT_A_PRODUCT.fullmatch(found)):
            continue
        strict = kind != "product" or digits > 2 or (digits == 2 and len(found) > 3)
        literals.append(Literal(Span(*match.span()), found, kind == "unit", strict))
    return tuple(literals)


def unnumbered_arguments(codes: list[str]) -> list[int]:
    """Which of these codes are filled in by their order, as `%s` and `{}` are."""
    if any(_DATE_FIELD.fullmatch(code) for code in codes):
        return []
    return [index for index, code in enumerate(codes) if _UNNUMBERED.fullmatch(code)]


def find_accelerator(segment: Segment) -> int | None:
    """Where a label marks its keyboard key, as `Chec&kout` does."""
    text = segment.text
    if len(text) > _LONGEST_MENU_ITEM or ("&" not in text and text.count("_") != 1):
        return None
    marks = [
        match.start()
        for match in _ACCELERATOR.finditer(text)
        if not any(code.start <= match.start() < code.end for code in segment.codes)
    ]
    return marks[0] if len(marks) == 1 else None
