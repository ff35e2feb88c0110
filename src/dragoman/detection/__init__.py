"""Which language a text is in."""

import threading
from functools import cache, lru_cache
from typing import Any

import regex

from dragoman.errors import UsageError
from dragoman.languages import Language, parse_language

SAMPLE_CHARACTERS = 4000
# The likeliest language needs this share, and this many times the next one's.
_LEAST_SHARE, _LEAST_LEAD = 0.4, 6
_FEWEST_LETTERS = 8

# The identifier tells these apart badly, so for checking they count as one language.
_NEIGHBOURS = (
    ("zh", "yue", "wuu"),
    ("no", "nb", "nn", "da"),
    ("hr", "bs", "sr"),
    ("id", "ms"),
    ("fil", "tl"),
    ("ar", "ary", "arz"),
    ("en", "pcm"),
    ("he", "hbo"),
    ("el", "grc"),
    ("es", "an", "ext"),
    ("fr", "wa", "gcf", "gcr"),
    ("it", "vec", "lij"),
    ("de", "lb"),
    ("lv", "ltg"),
)
_FAMILY = {code: family[0] for family in _NEIGHBOURS for code in family}
# Labels that ordinary text in the family's main language often gets.
_READ_AS_MAIN = {"yue", "wuu", "ary", "arz", "pcm", "hbo", "grc", "an", "ext", "vec", "lij", "ltg"}
_CANTONESE_ONLY = regex.compile("[嘅咗唔喺冇哋佢嘢啲嚟]")
_LETTER = regex.compile(r"\p{L}")
_loading = threading.Lock()


class DoubtfulLanguageError(UsageError):
    """The text does not show its language clearly."""

    def __init__(self, message: str = "cannot tell the language: give it with --from") -> None:
        super().__init__(message)


def detect_language(text: str) -> Language:
    """The language of the start of `text`."""
    sample = text[:SAMPLE_CHARACTERS]
    shares: dict[str, float] = {}
    for label, probability in _ranked(sample):
        code = _FAMILY[label] if label in _READ_AS_MAIN else label
        shares[code] = shares.get(code, 0) + probability
    shares.pop("zxx", None)
    best, second, *_ = sorted(shares, key=shares.__getitem__, reverse=True)
    sure = shares[best] >= max(_LEAST_SHARE, _LEAST_LEAD * shares[second])
    letters = "".join(_LETTER.findall(sample))
    if not sure or len(letters.encode()) < _FEWEST_LETTERS:
        raise DoubtfulLanguageError
    if best == "zh" and len(_CANTONESE_ONLY.findall(sample)) > len(letters) / 50:
        best = "yue"
    return parse_language(best)


def language_shares(text: str) -> dict[str, float]:
    """How likely the text is to be in each family of languages, by `family` code."""
    shares: dict[str, float] = {}
    for label, probability in _ranked(text[:SAMPLE_CHARACTERS])[:8]:
        code = _FAMILY.get(label, label)
        shares[code] = shares.get(code, 0) + probability
    return shares


def seems_to_be_in(text: str, language: Language) -> bool:
    """Whether that is its likeliest language. This is far quicker than finding the shares."""
    label, _ = _identifier().classify(text[:SAMPLE_CHARACTERS])
    return bool(_FAMILY.get(label, label) == family(language))


def family(language: Language) -> str:
    return _FAMILY.get(language.code, language.code)


@cache
def can_identify(language: Language) -> bool:
    return family(language) in {_FAMILY.get(label, label) for label in _identifier().labels}


@lru_cache(maxsize=4)  # A text is often asked about again at once, for another language.
def _ranked(sample: str) -> tuple[tuple[str, float], ...]:
    return tuple(_identifier().rank(sample))


def _identifier() -> Any:
    with _loading:
        return _load_identifier()


@cache
def _load_identifier() -> Any:
    from dragoman.detection.model import load_identifier

    return load_identifier()
