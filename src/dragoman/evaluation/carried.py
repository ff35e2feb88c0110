"""How many of the numbers, dates, names and links reach a translation."""

import re
from collections.abc import Sequence
from functools import cache

import regex

from dragoman.evaluation.metrics import References, as_streams
from dragoman.evaluation.scored import Scored, rate
from dragoman.languages import Language, parse_language
from dragoman.quantities import Kind, find_losses, find_quantities
from dragoman.terminology.words import folded

_LINK = re.compile(
    r"(?:https?://|www\.)[!#-;=?-~]*[A-Za-z0-9/]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.ASCII
)
_CASED_WORD = regex.compile(r"[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]+")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:…。！？\"“„«‘¿¡])\W*$")
_CAPITALISE_NOUNS = ("de", "lb", "gsw", "nds")


class Carried:
    """What each segment must carry over. It is read once, for any number of systems.

    Numbers, dates and links are the source's, or the first reference's where there is no source.
    Names are a reference's, since only a reference shows how a name is written in its language.
    """

    def __init__(
        self,
        target: Language | str,
        references: References = (),
        sources: Sequence[str] | None = None,
        source: Language | str | None = None,
    ) -> None:
        self._target = parse_language(target)
        streams = as_streams(references)
        self._language = parse_language(source) if sources and source else self._target
        originals = sources or streams[0]
        self._links = [_LINK.findall(text) for text in originals]
        self._originals = [_LINK.sub(" ", text) for text in originals]
        self._quantities = [
            [each for each in find_quantities(text, self._language) if each.required]
            for text in self._originals
        ]
        self._names = self._find_names(streams, sources) if streams else [[] for _ in originals]

    def score(self, outputs: Sequence[str]) -> dict[str, Scored]:
        """The percentage kept of each kind that occurs: `numbers`, `dates`, `names`, `links`."""
        found: dict[str, list[list[bool]]] = {"numbers": [], "dates": [], "names": [], "links": []}
        for output, original, quantities, names, links in zip(
            outputs, self._originals, self._quantities, self._names, self._links, strict=True
        ):
            losses = (
                find_losses(original, output, self._language, self._target) if quantities else []
            )
            lost = {loss.quantity.span for loss in losses}
            for kind, is_date in (("numbers", False), ("dates", True)):
                ours = (q for q in quantities if (q.kind in (Kind.DATE, Kind.TIME)) == is_date)
                found[kind].append([quantity.span not in lost for quantity in ours])
            present = set(_CASED_WORD.findall(folded(output))) if names else set()
            found["names"].append([name in present for name in names])
            written = _LINK.findall(output) if links else []
            found["links"].append([link in written for link in links])
        return {
            kind: rate([(sum(kept), len(kept)) for kept in segments])
            for kind, segments in found.items()
            if any(segments)
        }

    def _find_names(
        self, references: Sequence[Sequence[str]], sources: Sequence[str] | None
    ) -> list[list[str]]:
        """Capitalised words that all references have, and that none ever has in lower case."""
        lines = [_LINK.sub(" ", line) for line in references[0]]
        ordinary = _calendar_words(self._target.code) | {
            folded(word) for line in lines for word in _CASED_WORD.findall(line) if word.islower()
        }
        names = []
        for index, line in enumerate(lines):
            in_source = set(_CASED_WORD.findall(sources[index])) if sources else set()
            found = [
                folded(word[0])
                for word in _CASED_WORD.finditer(line)
                if word[0][0].isupper()
                and (word[0] in in_source or self._is_marked(line, word.start()))
                and all(word[0] in other[index] for other in references if other[index].strip())
            ]
            names.append([name for name in dict.fromkeys(found) if name not in ordinary])
        return names

    def _is_marked(self, line: str, start: int) -> bool:
        """Whether a capital letter here says that the word is a name."""
        if self._target.code in _CAPITALISE_NOUNS:
            return False
        return not _OPENS_SENTENCE.search(line, max(0, start - 8), start)


@cache
def _calendar_words(code: str) -> frozenset[str]:
    """Months and days, which English capitalises."""
    if code != "en":
        return frozenset()
    from babel import Locale

    english = Locale("en")
    tables = [*english.months["format"].values(), *english.days["format"].values()]
    return frozenset(folded(name) for table in tables for name in table.values())
