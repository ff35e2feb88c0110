"""Teaching a network to carry masks such as X1, which stand for placeholders when it translates.

Few corpora have any. So in some pairs a word and its translation both become a mask.
"""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import product

import regex

from dragoman.corpus.reading import TextPair
from dragoman.models.decoding import MASK
from dragoman.segment import Span, replace_spans
from dragoman.unspaced import UNSPACED

Link = tuple[Span, Span]
MASKS = tuple(f"X{number}" for number in range(1, 13))
_UNSPACED_RUN = regex.compile(rf"[{UNSPACED}]+")
_SPACED_WORD = regex.compile(rf"[^\W{UNSPACED}]+")
_WORD_BEFORE = regex.compile(r"(\w+) $", regex.REVERSE)
# This bounds the time that the lexicon takes.
_MOST_WORD_PAIRS = 1_000_000
_LEAST_DICE = 0.35
_LEAST_MEETINGS = 3
# Articles and the like are in more of the sentences than this. No placeholder stands for one.
_COMMONEST = 0.12


class Masker:
    def __init__(self, sample: Sequence[TextPair]) -> None:
        self._lexicon = _lexicon(sample)
        self._small_words = [_small_words([pair[side] for pair in sample]) for side in (0, 1)]

    def __call__(self, pair: TextPair, chance: random.Random) -> TextPair:
        source, target = pair
        if MASK.search(source):
            return pair
        links = self._links(source, target)
        wanted = chance.choice((1, 1, 2, 2, 3, 4, 6))
        links = sorted(chance.sample(links, min(wanted, len(links))), key=lambda at: at[0].start)
        for number, link in enumerate(links):
            wider = self._widened(pair, link)
            others = (other for other in links if other is not link)
            if chance.random() < 0.6 and not any(_meet(wider, other) for other in others):
                links[number] = wider
        # The later masks are rare in use, but must be learnt too.
        first = chance.randrange(len(MASKS) - len(links)) if chance.random() < 0.4 else 0
        # Tags, icons and counters often stand at an edge, outside the sentence.
        edge = chance.choice(("start", "end")) if not links or chance.random() < 0.1 else None
        names = list(MASKS[first : first + len(links) + bool(edge)])
        before = f"{names.pop(0)} " if edge == "start" else ""
        after = f" {names.pop()}" if edge == "end" else ""
        source, target = (
            before + _masked(text, [link[side] for link in links], names) + after
            for side, text in enumerate(pair)
        )
        return source, target

    def _widened(self, pair: TextPair, link: Link) -> Link:
        """With the article before it on both sides: a placeholder is often a whole phrase."""
        spans = []
        for text, span, small_words in zip(pair, link, self._small_words, strict=True):
            before = _WORD_BEFORE.search(text, endpos=span.start)
            if not before or before[1].lower() not in small_words:
                return link
            spans.append(Span(before.start(), span.end))
        return spans[0], spans[1]

    def _links(self, source: str, target: str) -> list[Link]:
        """Words that surely translate each other, and do not overlap."""
        links: list[Link] = []
        targets = _words(target)
        for word, spans in _words(source).items():
            is_name = word[0].isupper() or word[0].isdigit()
            others = targets.get(self._lexicon.get(word, word if is_name else ""), [])
            if len(spans) == len(others) == 1:
                link = spans[0], others[0]
                links += [] if any(_meet(link, other) for other in links) else [link]
        return links


def _masked(text: str, spans: list[Span], names: list[str]) -> str:
    return replace_spans(text, sorted(zip(spans, names, strict=True), key=lambda at: at[0].start))


def _meet(first: Link, second: Link) -> bool:
    return any(a.start <= b.end and b.start <= a.end for a, b in zip(first, second, strict=True))


def _words(text: str) -> dict[str, list[Span]]:
    """Where words are not spaced, any one or two characters may be one."""
    spans = [Span(*word.span()) for word in _SPACED_WORD.finditer(text)]
    for run in _UNSPACED_RUN.finditer(text):
        spans += [
            Span(start, start + size)
            for size in (2, 1)
            for start in range(run.start(), run.end() - size + 1)
        ]
    words: dict[str, list[Span]] = {}
    for span in spans:
        words.setdefault(text[span.start : span.end], []).append(span)
    return words


def _small_words(texts: Sequence[str]) -> set[str]:
    """Short and common ones, such as articles."""
    counts = Counter(word for text in texts for word in set(_SPACED_WORD.findall(text.lower())))
    return {word for word, count in counts.items() if len(word) <= 5 and count > 0.04 * len(texts)}


def _lexicon(sample: Sequence[TextPair]) -> dict[str, str]:
    """Words that share their sentences more with each other than with any other word."""
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    meetings: Counter[TextPair] = Counter()
    work = sentences = 0
    for pair in sample:
        read, written = (list(_words(text[:500])) for text in pair)
        sources.update(read)
        targets.update(written)
        meetings.update(product(read, written))
        sentences += 1
        if (work := work + len(read) * len(written)) > _MOST_WORD_PAIRS:
            break
    scored = [
        (dice, len(source) + len(target), source, target)
        for (source, target), count in meetings.items()
        if count >= _LEAST_MEETINGS
        and (dice := 2 * count / (sources[source] + targets[target])) >= _LEAST_DICE
    ]
    lexicon: dict[str, str] = {}
    taken = set()
    for _, _, source, target in sorted(scored, reverse=True):
        if source not in lexicon and target not in taken:
            lexicon[source] = target if sources[source] <= _COMMONEST * sentences else ""
            taken.add(target)
    return lexicon
