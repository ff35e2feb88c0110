"""Which encoding a file is in, and text that no encoding can hold."""

import codecs
from dataclasses import dataclass

from dragoman.errors import UsageError
from dragoman.languages import Language

_CODE_PAGES = {
    "cp1250": "cs hr hu pl ro sk sl sq bs",
    "cp1251": "be bg mk ru sr uk",
    "cp1253": "el",
    "cp1254": "tr az",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
}
_BY_LANGUAGE = {code: page for page, codes in _CODE_PAGES.items() for code in codes.split()}
_BY_SCRIPT = {"Hans": "gb18030", "Hant": "cp950"}
# Python has these too. They can spell half a character, or take quadratic time.
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str = "utf-8"
    byte_order_mark: bool = False

    @property
    def is_unicode(self) -> bool:
        return self.name.startswith("utf")


def believed(declared: str | None, data: bytes) -> str | None:
    """Editors save a file in another encoding and leave its declaration: the bytes know better."""
    if not declared or data.startswith(tuple(_MARKS)) or b"\0" in data[:100]:
        return None
    try:
        name = _canonical(declared)
        data.decode(name)
    except (UsageError, UnicodeError):
        return None
    shows_utf8 = not data.isascii() and is_utf8(data)
    # The declaration was read as ASCII, so it cannot be in UTF-16 or EBCDIC.
    return None if shows_utf8 or declared.encode(name, "replace") != declared.encode() else name


def code_page(language: Language | None) -> str:
    """What Windows saves this language in."""
    if language is None:
        return "cp1252"
    return _BY_SCRIPT.get(language.writing) or _BY_LANGUAGE.get(language.code, "cp1252")


def find_encoding(sample: bytes, language: Language | None, given: str | None = None) -> Encoding:
    """The encoding of a file that starts with `sample`, which must end with a whole character."""
    marked = next((name for mark, name in _MARKS.items() if sample.startswith(mark)), None)
    if marked and (given is None or _canonical(given).startswith("utf")):
        return Encoding(marked, byte_order_mark=True)
    if given:
        name = _canonical(given)
        if name == "utf-16":  # Without a mark, Python's decoder wants to be told the byte order.
            name += "-be" if sample[::2].count(0) > sample[1::2].count(0) else "-le"
        return Encoding(name)
    if b"\0" not in sample and is_utf8(sample):
        return Encoding()
    from charset_normalizer import from_bytes

    # A free guess would turn £50 into Ł50. Text with no NUL is not UTF-16, though it may decode.
    allowed = ["utf_16_le", "utf_16_be"] if b"\0" in sample else ["utf_8", code_page(language)]
    matches = from_bytes(
        sample,
        cp_isolation=allowed,
        threshold=0.2 if b"\0" in sample else 100,
        preemptive_behaviour=False,
    )
    names = [name for match in matches for name in match.could_be_from_charset]
    if not names and b"\0" in sample:
        raise UsageError("this is a binary file, not text")
    if not names:
        raise UsageError("cannot tell how the text is encoded: give --encoding, or --from")
    return Encoding(_canonical("utf_8" if "utf_8" in names else names[0]))


def is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def is_encodable(text: str) -> bool:
    """False for text with half of a surrogate pair, which JSON allows and UTF-8 does not."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def with_surrogates_joined(text: str) -> str:
    """For escapes that spell an emoji in two halves. A half by itself becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _canonical(name: str) -> str:
    try:
        b"".decode(name), "x".encode(name)
        known = codecs.lookup(name).name
    except (LookupError, ValueError):
        known = None
    if known is None or known in _NOT_FOR_FILES:
        raise UsageError(f"unknown encoding {name!r}")
    return known.replace("utf-8-sig", "utf-8")
