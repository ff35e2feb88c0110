"""Languages as people type them, reduced to one comparable form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import langcodes

from dragoman.errors import UsageError

# Names in everyday use that the Unicode locale data spells another way.
_COMMON_NAMES = {
    "mandarin": "zh", "farsi": "fa", "tagalog": "fil", "bengali": "bn", "francais": "fr",
    "espanol": "es", "portugues": "pt", "简体中文": "zh-Hans", "繁體中文": "zh-Hant",
}  # fmt: skip
_PRIVATE_REGION = re.compile("AA|Q[M-Z]|X[^K]|ZZ")
POSIX_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}
# Without a region, these do not say which of their norms is meant.
_SEVERAL_NORMS = ("en", "es", "pt")
_NOT_LANGUAGES = {"und", "mul", "mis", "zxx", "all"}


@dataclass(frozen=True, slots=True)
class Language:
    """A language, with the script and region that the user gave, if any."""

    code: str
    script: str | None = None
    region: str | None = None

    @property
    def tag(self) -> str:
        """The BCP 47 tag, such as `pt-BR`."""
        if self.script is None and self.region is None:
            return self.code
        return "-".join(filter(None, (self.code, self.script, self.region)))

    @property
    def writing(self) -> str:
        """The script that text must be in: the given one, or the usual one (`Hant` for `zh-TW`)."""
        return self.script or _usual_script(self.tag)

    @property
    def name(self) -> str:
        """The English name, such as `Portuguese (Brazil)`."""
        return _english_name(self)

    def __str__(self) -> str:
        return self.tag


ENGLISH = Language("en")


def parse_language(text: "str | Language") -> Language:
    """Read `de`, `DE`, `deu`, `pt_BR`, `de_DE.UTF-8`, `zh-Hans`, `German` or `Deutsch`."""
    if isinstance(text, Language):
        return text
    language = find_language(text)
    if language is None:
        raise UsageError(
            f"unknown language {text!r}: give a code such as de, pt-BR or zh-Hant, "
            "or a name such as German"
        )
    return language


def find_language(text: str | None) -> Language | None:
    """Like `parse_language`, for text that may well be something else."""
    return _parse(text.strip()) if text else None


def parse_pair(text: str) -> tuple[Language, Language] | None:
    """`en-de`, or with scripts and regions, `en-zh-Hant` and `pt_BR-en`."""
    for cut in (index for index, character in enumerate(text[:80]) if character in "-_"):
        if text[cut + 1 : cut + 3].islower() or text.count("-") + text.count("_") == 1:
            source, target = find_language(text[:cut]), find_language(text[cut + 1 :])
            if source and target:
                return source, target
    return None


@cache
def locale_of(language: Language) -> str:
    """One name for the ways to write a locale: `de` and `de-DE`, but not `pt` and `pt-BR`.

    The memory's keys are made from it.
    """
    region = language.region
    if region and language.code not in _SEVERAL_NORMS:
        usual = langcodes.Language.make(language.code, script=language.writing).maximize()
        region = None if region == usual.territory else region
    return Language(language.code, language.writing, region).tag


def closest(wanted: Language, present: Sequence[Language]) -> Language | None:
    """That locale itself, or else its only variety whose script and region do not conflict."""
    if same := [each for each in present if locale_of(each) == locale_of(wanted)]:
        return wanted if wanted in same else same[0]
    near = [
        each
        for each in present
        if each.code == wanted.code
        and (each.writing == wanted.writing or not (each.script or each.region))
        and not (each.region and wanted.region)
    ]
    return near[0] if len(near) == 1 else None


@lru_cache(maxsize=1024)
def _parse(text: str) -> Language | None:
    if language := _from_tag(_as_bcp47(text)):
        return language
    name = " ".join(text.casefold().split())
    tag = _COMMON_NAMES.get(name) or _english_names().get(name) or _native_names().get(name)
    return _from_tag(tag) if tag else None


def _as_bcp47(text: str) -> str:
    """POSIX's `sr_RS.UTF-8@latin` and Android's `pt-rBR`, in the standard form."""
    locale, _, modifier = text.partition("@")
    modifier = modifier.lower()
    code, *rest = re.split("[-_]", locale.partition(".")[0])
    script = [POSIX_SCRIPTS[modifier]] if modifier in POSIX_SCRIPTS else []
    return "-".join([code, *script, *(re.sub("^r(?=[A-Z]{2}$)", "", part) for part in rest)])


def _from_tag(text: str) -> Language | None:
    try:
        parsed = langcodes.Language.get(text).prefer_macrolanguage()
    except ValueError:
        return None
    code = parsed.language
    if not code or code in _NOT_LANGUAGES or parsed.extlangs or not parsed.is_valid():
        return None
    if parsed.territory and _PRIVATE_REGION.fullmatch(parsed.territory):
        return None
    # Nearly any three letters are some ISO 639-3 code, so a typo would pass as one.
    if len(code) > 2 and code not in _english_table():
        return None
    return Language(code, parsed.script, parsed.territory)


@cache
def _usual_script(tag: str) -> str:
    return langcodes.Language.get(tag).maximize().script or "Latn"


@cache
def _english_table() -> dict[str, str]:
    from babel import Locale

    return dict(Locale("en").languages)


@cache
def _english_name(language: Language) -> str:
    from babel import Locale

    english = Locale("en")
    script = language.writing if language.code == "zh" else language.script
    details = [
        english.scripts.get(script, script) if script else None,
        english.territories.get(language.region, language.region) if language.region else None,
    ]
    name = _english_table().get(language.code, language.code)
    detail = ", ".join(filter(None, details))
    return f"{name} ({detail})" if detail else name


@cache
def _english_names() -> dict[str, str]:
    from babel.localedata import locale_identifiers

    names = {name.casefold(): tag for tag, name in _english_table().items()}
    for script, word in (("Hans", "simplified"), ("Hant", "traditional")):
        names[f"chinese ({word})"] = names[f"chinese {word}"] = f"zh-{script}"
    for identifier in locale_identifiers():
        if "_" in identifier and (language := _from_tag(identifier)):
            names.setdefault(language.name.casefold(), identifier)
    return names


@cache
def _native_names() -> dict[str, str]:
    from babel import Locale
    from babel.localedata import locale_identifiers

    codes = [code for code in locale_identifiers() if len(code) == 2]
    return {(Locale(code).language_name or code).casefold(): code for code in codes}
