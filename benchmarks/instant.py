"""An engine that takes no time and has the local engine's traits, and text to give it.

With it, a measurement is of Dragoman's own work: protection, checks, the memory and the lock.
"""

import random
import re
import zlib
from collections.abc import Iterator, Sequence

from dragoman.engines.base import Engine, Request, Result, Search

_WORD = re.compile(r"(?<![\w<>/{%&.@#-])[A-Za-z][a-z]+(?![\w>}=])")
# Different words can become the same one, which would look like a loop.
_DOUBLED = re.compile(r"\b(\w+) \1\b", re.IGNORECASE)
_GERMAN = (
    "aber alle auch bald beim bereits bitte bringt damit dann dieser doch durch eine etwas für "
    "ganz gegen genau gern gestern gibt große haben heute hinter immer jetzt kaum keine kleine "
    "kommt können leider liegt macht mehr morgen müssen nach neben neue nicht noch oder ohne "
    "schon sehr seit sich sind später über unsere unter vielleicht weil wenn werden wieder wird "
    "zurück zusammen zwischen"
)
GERMAN = _GERMAN.split()
_PARTS = (
    "Our|The|Your|This|Their|Every",
    "new|old|small|local|second|careful|busy|friendly|northern|usual|quiet|famous",
    "driver|teacher|customer|council|library|manager|doctor|bakery|neighbour|company|student|team",
    "has ordered|will deliver|wants to return|did not receive|is painting|has counted|may borrow",
    "{}",
    "green|heavy|wooden|cheap|broken|useful|empty|spare|narrow|expensive|clean|folding",
    "chairs|boxes|lamps|tickets|bicycles|blankets|ladders|bottles|windows|tables|baskets|maps",
    "for the market|from the harbour|after the meeting|before the winter|without any help",
    "again.|this week.|as promised.|because of the rain.|and nobody knows why.|at short notice.",
)
_CHOICES = [part.split("|") for part in _PARTS]


def sentences(count: int, start: int = 0) -> Iterator[str]:
    """English sentences of about 15 words, each with a number of its own. Always the same ones."""
    draw = random.Random(start).choice
    for number in range(start + 2, start + 2 + count):
        yield " ".join(map(draw, _CHOICES)).format(number)


def german(text: str) -> str:
    """Nonsense that passes the checks: a German word for each word, and all else as it was."""
    return _DOUBLED.sub(r"\1 so \1", _WORD.sub(_german_word, text))


def _german_word(match: re.Match[str]) -> str:
    word = GERMAN[zlib.crc32(match[0].encode()) % len(GERMAN)]
    return word.capitalize() if match[0][0].isupper() else word


class InstantEngine(Engine):
    batch_size = 64
    concurrency = 2
    one_sentence_at_a_time = True
    keeps_codes = False
    free = True
    searches = {"beam": Search(beam=4)}  # noqa: RUF012

    def translate(self, requests: Sequence[Request]) -> Sequence[Result]:
        return [Result(german(request.text), log_probability=-0.2) for request in requests]
