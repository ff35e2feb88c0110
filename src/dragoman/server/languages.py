"""The languages that the server offers, and which of them a text is in."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import regex

from dragoman.detection import (
    DoubtfulLanguageError,
    detect_language,
    family,
    language_shares,
)
from dragoman.engines.base import Engine
from dragoman.judge.checks.language import script_pattern
from dragoman.languages import ENGLISH, Language, parse_language
from dragoman.protection.scripts import in_target_script
from dragoman.segment import Segment
from dragoman.translator import prose_sample

SIMPLIFIED, TRADITIONAL = Language("zh", "Hans"), Language("zh", "Hant")
# Listed for an engine that cannot say what it covers, such as an LLM. Others may be asked for.
_COMMON = (
    "ar bg bn ca cs da de el en es et eu fa fi fil fr ga gl he hi hr hu id is it ja ko lt lv ms nb "
    "nl pl pt pt-BR ro ru sk sl sq sr sv sw ta th tr uk ur vi zh"
)
# The identifier takes all languages to be equally common, which misleads it on a few words.
_ODDS = {"en": 4} | dict.fromkeys(("ar", "de", "es", "fr", "it", "pt", "ru", "zh"), 2)
_NEIGHBOURS_ODDS = 4
# The least share that English, and the language of a text's neighbours, are taken to have.
_FLOOR = 0.04
_LABEL = 40
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_OTHER_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{2}|[^\P{L}\p{Latin}]{2,}")
_FEWEST_COMMON_WORDS = 3

Pairs = Mapping[Language, list[Language]]


@dataclass(frozen=True)
class Detected:
    language: Language
    #: From 0 to 1.
    confidence: float


def offered(engine: Engine, named: Iterable[Language] = ()) -> Pairs:
    """Every language, with its targets, by the engine that drafts. `named` are the owner's."""
    pairs = engine.pairs()
    if pairs is None:
        pairs = list(permutations({*_common(), *named}, 2))
    targets: dict[Language, set[Language]] = {}
    for source, target in pairs:
        for written in _scripts(target):
            targets.setdefault(written, set())
        for read in _scripts(source):
            targets.setdefault(read, set()).update(_scripts(target))
    return {each: sorted(targets[each] - {each}, key=str) for each in sorted(targets, key=str)}


def _scripts(language: Language) -> tuple[Language, ...]:
    """Either Chinese script is converted to the other."""
    return (SIMPLIFIED, TRADITIONAL) if language.code == "zh" else (language,)


def detect(
    segments: Iterable[Segment], among: Collection[Language], like: Language | None = None
) -> list[Detected]:
    """The likeliest languages, best first.

    Text that is too short to tell is in one of `among`, or is `like` the texts that came with it.
    """
    sample = _in_its_own_script(prose_sample(segments).strip())
    if not sample:
        usual = ENGLISH if ENGLISH in among else next(iter(among), ENGLISH)
        return [Detected(like or usual, 0.0)]
    among = [like, *among] if like else among
    shares = language_shares(sample)
    try:
        sure = detect_language(sample)
    except DoubtfulLanguageError:
        sure = None
    is_expected = sure and any(each.code == sure.code for each in (*among, *_common()))
    if sure and (is_expected or len(sample) > _LABEL):
        likeliest = [sure]
    else:
        likeliest = _guesses(sample, shares, among, like) or _guesses(sample, shares, _common())
    best, *others = (
        Detected(_with_script(each, sample), shares.get(family(each), 0.0))
        for each in likeliest[:3] or [sure or ENGLISH]
    )
    return [best, *(each for each in others if 0.01 <= each.confidence <= best.confidence)]


def _guesses(
    sample: str,
    shares: Mapping[str, float],
    among: Iterable[Language],
    like: Language | None = None,
) -> list[Language]:
    def weight(language: Language) -> float:
        is_like = like is not None and like.code == language.code
        odds = _ODDS.get(language.code, 1) * (_NEIGHBOURS_ODDS if is_like else 1)
        least = _FLOOR if is_like or language == ENGLISH else 0.0
        return odds * max(least, shares.get(family(language), 0.0))

    bare = dict.fromkeys(Language(each.code) for each in among)
    possible = (each for each in bare if script_pattern(each.writing).search(sample))
    return sorted(possible, key=weight, reverse=True)


@cache
def _common() -> list[Language]:
    return list(map(parse_language, _COMMON.split()))


def _in_its_own_script(sample: str) -> str:
    """Without the names that it has in another script, which can outweigh a sentence."""
    latin, other = _LATIN_WORD.search(sample), _OTHER_WORD.search(sample)
    if not (latin and other):
        return sample
    common = sum(map(str.islower, _LATIN_WORD.findall(sample)))
    if other.start() < latin.start():
        return sample if common else _LATIN_WORD.sub("", sample)
    is_latin = common >= _FEWEST_COMMON_WORDS and common > len(_OTHER_WORD.findall(sample))
    return _OTHER_WORD.sub("", sample) if is_latin else sample


def _with_script(language: Language, sample: str) -> Language:
    if language.code != "zh":
        return language

    def changes(script: Language) -> int:
        return sum(map(str.__ne__, sample, in_target_script(sample, script)))

    return min(SIMPLIFIED, TRADITIONAL, key=changes)


def likely_languages(pairs: Pairs) -> list[Language]:
    """Those that a client's short text may be in, when no target narrows them down."""
    return [*pairs, *_common()]
