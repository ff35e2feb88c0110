"""The languages that catalogues name, and how each kind of file spells them."""

import re
from pathlib import PurePath

import langcodes

from dragoman.languages import POSIX_SCRIPTS, Language, find_language

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?")
# Most three-letter codes are also everyday keys and folder names, such as "new", "app" and "src".
_LONG_CODES = {"ast", "ceb", "chr", "ckb", "dsb", "fil", "gsw", "haw", "hsb", "kab", "kok", "yue"}
_ALSO_WORDS = {"am", "an", "as", "be", "hi", "id", "io", "is", "my", "or", "os", "so", "to"}
# Languages whose codes are more often the names of other things in a source tree.
_ALSO_NAMES = {
    "ab", "ad", "ci", "cv", "in", "md", "ml", "pr", "ps", "qa", "rm", "rn", "sh", "st", "ts", "ui",
}  # fmt: skip


def tag_language(word: str) -> Language | None:
    """The language that a value or a file name is the tag of, if it is one."""
    match = _TAG.fullmatch(word)
    if not match or (len(match[1]) == 3 and match[1] not in _LONG_CODES):
        return None
    return find_language(word)


def key_language(key: str, expected: Language | None, path: PurePath) -> Language | None:
    """The language that a root key names. One that is also a word needs a second sign."""
    language = find_language(key) if _TAG.fullmatch(key) else None
    if language and expected and language.code == expected.code:
        return language
    is_doubtful = key in _ALSO_WORDS and key not in (*path.stem.split("."), path.parent.name)
    return None if is_doubtful else tag_language(key)


def language_in_path(path: PurePath) -> Language | None:
    """From `de/LC_MESSAGES/shop.po`, `de.po` or `messages.de.xlf`."""
    if path.parent.name == "LC_MESSAGES":
        return find_language(path.parent.parent.name)
    return tag_language(path.stem.rpartition(".")[2])


def folder_or_file_language(path: PurePath) -> Language | None:
    """From `en.json`, `shop.en.yml`, `app_en.arb`, `en/shop.json` or `en.lproj/Main.strings`."""
    names = [path.stem.rpartition(".")[2], path.parent.name.removesuffix(".lproj")]
    if path.suffix.lower() == ".arb":
        names.append(path.stem.partition("_")[2])
    found = (tag_language(name) for name in names if name not in _ALSO_WORDS | _ALSO_NAMES)
    return next(filter(None, found), None)


def serves(held: Language, target: Language) -> bool:
    """Whether text in `held` is what someone asking for `target` wants: de-DE for de, not de-CH."""
    if held.code != target.code or held.writing != target.writing:
        return False
    if target.region is None or held.region == target.region:
        return True
    # Catalogues use a bare "pt" for Portugal, though most of its speakers are in Brazil.
    home = "PT" if held.code == "pt" else langcodes.Language.get(held.tag).maximize().territory
    return held.region is None and target.region == home


def underscored(language: Language) -> str:
    return language.tag.replace("-", "_")


def gettext_name(language: Language) -> str:
    """Such as `pt_BR` or `sr@latin`."""
    modifier = next((m for m, code in POSIX_SCRIPTS.items() if code == language.script), None)
    if modifier is None:
        return underscored(language)
    return f"{underscored(Language(language.code, None, language.region))}@{modifier}"
